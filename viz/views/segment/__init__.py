"""The Segment page: a picture falls into its textures while an estimator runs."""
