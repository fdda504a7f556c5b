"""The readers of the file formats. Each returns a `Table`, and `read/open.py` chooses between them."""
