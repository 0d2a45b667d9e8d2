"""What views share for showing the space of a family: its stage, its layers and its units."""
