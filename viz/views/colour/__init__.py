"""The Colour page: one photograph takes the colours of another."""
