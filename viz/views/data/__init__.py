"""The Data page: from a dropped table to a validated classifier."""
