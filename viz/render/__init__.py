"""The two renderers of a scene: the canvas in the browser, and HoloViews."""
