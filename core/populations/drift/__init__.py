"""Populations in time order: when their distribution changed, and which ones left a baseline."""
