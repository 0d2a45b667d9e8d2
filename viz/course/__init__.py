"""Courses: a folder of Markdown files, read as lessons and shown as the Learn page."""
