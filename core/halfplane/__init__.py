"""Normal populations as points of the Poincaré half-plane."""
