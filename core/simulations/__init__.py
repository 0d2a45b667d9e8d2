"""What the views simulate: made-up problems, and recordings of the estimators at work on them."""
