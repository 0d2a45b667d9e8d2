"""The Textures page: the published experiment, step by step and whole."""
