"""The Learn page: the course."""
