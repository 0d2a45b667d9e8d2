"""Elliptical distributions and their estimators.

Samples have shape (..., n, m). The leading axes, shared with the `Estimate`, hold independent
runs or a mixture's components.
"""
