"""The positive class: the second of two, which scores, thresholds and reasons are about."""

from collections.abc import Sequence

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.base.reporter import option
from rosenblatt.base.spellings import name_key
from rosenblatt.base.text import quoted
from rosenblatt.features.label_keys import class_key
from rosenblatt.features.labels import LabelReader
from rosenblatt.features.schema import Label

CLEARLY_RARER = 0.4  # the greatest share of the rows
_YES = {1, "yes", "positive", "はい", "あり", "有り", "有", "真", "陽性", "○", "〇"}  # The key of true is 1.
# These mean yes only beside their opposite: y may be an axis, and ja a language.
_YES_BESIDE = {
    "y": "n", "t": "f", "pos": "neg", "ja": "nein", "oui": "non", "si": "no", "sí": "no",
    "да": "нет", "是": "否",
}  # fmt: skip


def default_positive(classes: Sequence[Label], sizes: Array) -> int:
    """Of two classes, the number of the one that means yes, or else of the clearly rarer, or else 1."""
    first, second = classes
    if _means_yes(first, second) != _means_yes(second, first):
        return int(_means_yes(second, first))
    return 0 if sizes[0] / sizes.sum() <= CLEARLY_RARER else 1


def _means_yes(label: Label, other: Label) -> bool:
    return class_key(label, "loose") in _YES or _YES_BESIDE.get(name_key(label)) == name_key(other)


def find_positive(classes: Sequence[Label], wanted: Label, against_rest: bool = False) -> int:
    """The number of the class that the user names as positive."""
    positive, number = option("positive"), LabelReader(classes).number(wanted, 1)
    if len(classes) > 2:
        raise InputError(
            f"{positive} needs two classes, and there are {len(classes):,}. "
            f"Pick two with {option('classes')}, or one against the rest."
        )
    if against_rest and number != 1:
        raise InputError(f"{positive}: against the rest, the positive class is {quoted(classes[1:])}.")
    if number < 0:
        raise InputError(f"{positive}: there is no class {quoted([wanted])}. There are {quoted(classes)}.")
    return number
