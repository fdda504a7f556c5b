"""The live page, on which students place points and follow each update."""
