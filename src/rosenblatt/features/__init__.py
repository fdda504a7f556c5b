"""From cells to values, and from values to a matrix of features."""
