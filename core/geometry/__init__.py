"""Manifolds, with their charts, their centres of mass and their Gaussian G."""
