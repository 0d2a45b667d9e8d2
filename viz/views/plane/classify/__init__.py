"""The view in which classes of populations are fitted, dragged and told apart."""
