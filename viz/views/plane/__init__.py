"""The Plane page: three views of the half-plane of normal distributions."""
