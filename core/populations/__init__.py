"""Statistics of populations, each of which is one point of the half-plane in every band."""
