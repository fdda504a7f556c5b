"""Tagging sequences: parts of speech, names, chunks and word boundaries."""
