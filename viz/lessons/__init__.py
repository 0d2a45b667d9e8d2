"""The course: each lesson is a Markdown file in prose/ and a module of the same name."""

#: In the order of the course. These names are stored in links.
LESSONS = ("points", "metric", "lines", "averaging", "gaussian", "deciding", "gradient", "mixtures")
