"""What the views of several topics share."""
