"""Mixtures of elliptical distributions: `fitting` has the algorithms, `estimator` wraps them."""
