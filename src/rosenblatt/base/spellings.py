"""How people and spreadsheets spell missing values and column names."""

from unicodedata import normalize

# In any letter case.
MISSING = ["na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "--", ".", "<na>"]
# What a failed formula shows, and so what an exported sheet holds. The last line has German and French names.
ERROR_TEXTS = [
    "#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!",
    "#SPILL!", "#CALC!", "#FIELD!", "#GETTING_DATA", "#ERROR!",
    "#NV", "#ZAHL!", "#BEZUG!", "#WERT!", "#NOM?", "#NOMBRE!", "#VALEUR!",
]  # fmt: skip


def name_key(name: object) -> str:
    """What the spellings of a column's name have in common."""
    return " ".join(normalize("NFKC", str(name)).casefold().split())
