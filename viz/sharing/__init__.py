"""Any view as a link, a workspace, a figure or an animation."""
