"""Upgrades a page that was stored in format 1. Each page has a module, with an `upgrade`."""
