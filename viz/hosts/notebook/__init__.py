"""The host for notebooks and Panel dashboards. `raolab.viz` offers its public names."""
