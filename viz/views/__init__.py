"""A package for each topic, with a module for each view. A topic's page is the list of its views."""
