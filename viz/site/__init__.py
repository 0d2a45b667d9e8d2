"""The published site: a course and the simulated pages, as plain files."""
