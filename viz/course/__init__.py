"""Lessons: Markdown, with places for the figures and readouts of views."""
