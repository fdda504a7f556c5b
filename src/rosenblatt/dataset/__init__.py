"""From tables to labelled rows, and from those to blocks of features."""
