"""What families have in common: all of them, exponential ones, and those of location and scale."""
