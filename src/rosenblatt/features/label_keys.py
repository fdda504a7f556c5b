"""The spellings of a label: keys that are equal for labels that are one class, or that look alike."""

import re
from collections.abc import Hashable
from decimal import Decimal
from unicodedata import normalize

from rosenblatt.base.spellings import name_key
from rosenblatt.features.schema import Label, Merging

_SHORT_WORDS = {"no", "ok", "ng", "on", "up", "ja", "si", "sí", "да"}
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|\.[0-9]+)(e[+-]?[0-9]{1,3})?")
PADDED = re.compile(r"0[0-9]+")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")  # 1,000 may not be 1


def label_value(label: Label) -> Decimal | None:
    """The number that the label spells, if any."""
    text = name_key(str(label)).replace("−", "-")
    return Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def loose_key(label: Label) -> Hashable:
    """The label without its letter case, a final full stop, or the way in which its number is written."""
    text, value = name_key(str(label)), label_value(label)
    return {"true": 1, "false": 0}.get(text, text.removesuffix(".") or text) if value is None else value


def class_key(label: Label, merging: Merging) -> Hashable:
    """What all spellings of a label share. Aa is not aa, 01 is not 1, and 3.10 is not 3.1."""
    text, value = str(label), label_value(label)
    if merging == "none" or PADDED.fullmatch(text) or _MAYBE_THOUSANDS.fullmatch(text):
        return "as typed", text
    if merging == "loose":
        is_letter = text.isalpha() and len(text) == 1 and text.lower() != text.upper()
        return ("as typed", text) if is_letter else loose_key(label)
    if value is not None:
        return value if value == value.to_integral_value() else value.as_tuple()
    text = " ".join(normalize("NFKC", text).split()).removesuffix(".")
    return ("as typed", text) if _is_short_code(text) else loose_key(label)


def _is_short_code(text: str) -> bool:
    """Whether its letter case may carry meaning, as in the genotypes Aa and AABB, or in mAb."""
    letters = "".join(letter for letter in text if letter.lower() != letter.upper())
    if len(letters) <= 2:
        return bool(letters) and text.lower() not in _SHORT_WORDS
    is_cased_as_a_word = text.islower() or text.isupper() or text.istitle()
    is_in_pairs = letters.lower()[::2] == letters.lower()[1::2]
    return is_in_pairs or (len(text) <= 4 and not is_cased_as_a_word)
