"""Pictures and pages. `geometry` computes a `Scene`, and `draw` and `page` render it."""
