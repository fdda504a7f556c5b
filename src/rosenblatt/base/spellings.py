"""How people and spreadsheets spell missing values and column names."""

from unicodedata import normalize

# These mean a missing value, in any letter case.
MISSING = ["na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "--", ".", "<na>"]
# A spreadsheet exports these for a formula that failed. The last line has the German and French names.
ERROR_TEXTS = [
    "#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!",
    "#SPILL!", "#CALC!", "#FIELD!", "#GETTING_DATA", "#ERROR!",
    "#NV", "#ZAHL!", "#BEZUG!", "#WERT!", "#NOM?", "#NOMBRE!", "#VALEUR!",
]  # fmt: skip


def name_key(name: object) -> str:
    """A column's name normalised for comparison, so that case, spacing and Unicode form do not matter."""
    return " ".join(normalize("NFKC", str(name)).casefold().split())
