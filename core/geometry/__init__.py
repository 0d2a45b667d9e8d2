"""The manifold of normal distributions: its charts, its centres of mass and its Gaussian G."""
