"""Mixtures of elliptical laws. `algorithms` has the estimators, and `fitting` makes a whole fit."""
