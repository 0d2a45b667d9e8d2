"""Parts for taking in and showing pictures, which several pages share."""
