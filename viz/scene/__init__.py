"""Figures, layers and controls, as plain data."""
