"""Parts for drawing the half-plane, which several pages share."""
