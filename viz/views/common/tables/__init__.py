"""Parts for taking in a user's table, which several pages share."""
