"""When two spellings are the name of one column."""

from unicodedata import normalize


def name_key(name: object) -> str:
    """What the spellings of a column's name have in common."""
    return " ".join(normalize("NFKC", str(name)).casefold().split())
