"""Parts for drawing elliptical distributions, which several pages share."""
