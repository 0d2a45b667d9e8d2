"""The figure engine: a page describes a scene as plain data, and the live canvas draws it."""
