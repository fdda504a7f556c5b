"""From a file to cells. `open.py` is the entry point, and `formats/` has a reader for each format."""
