"""What people and spreadsheets write in a cell that has no value."""

# In any letter case.
MISSING = ["na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "--", ".", "<na>"]
# What a failed formula shows, and so what an exported sheet holds. The last line has German and French names.
ERROR_TEXTS = [
    "#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!",
    "#SPILL!", "#CALC!", "#FIELD!", "#GETTING_DATA", "#ERROR!",
    "#NV", "#ZAHL!", "#BEZUG!", "#WERT!", "#NOM?", "#NOMBRE!", "#VALEUR!",
]  # fmt: skip
