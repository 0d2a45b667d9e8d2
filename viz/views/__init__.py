"""A package for each topic, with a module for each view. A page is the list of a topic's views."""
