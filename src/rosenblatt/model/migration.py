"""What a format 1 model file leaves unsaid: how its columns were read."""

from rosenblatt.features.values import Notation

_NOTATIONS = {
    "number": Notation("number", truths=False, format_1=True),
    "date": Notation("date", first_year=1969, format_1=True),
    "category": Notation("category", truths=False, format_1=True),
    "text": Notation("text", format_1=True),
}


def format_1_notation(kind: str, textbook: bool) -> Notation:
    """The notation under which a column of this kind reads as it did. Only the neuron read TRUE as 1."""
    return Notation("number", format_1=True) if textbook and kind == "number" else _NOTATIONS[kind]
