"""Labels of any type as class numbers."""

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError

NARROW_RANGE = 1 << 16


def number_labels(y: Array) -> tuple[Array, Array]:
    """The sorted classes, and for each row the int32 number of its class."""
    whole = _as_whole_numbers(y)
    if whole is not None and int(whole.max()) - (low := int(whole.min())) < NARROW_RANGE:
        # Counting is many times faster than sorting.
        offsets = whole.astype(np.int64, copy=False) - low if low else whole
        present = np.bincount(offsets) > 0
        places = np.cumsum(present, dtype=np.int32) - 1
        numbers = offsets.astype(np.int32) if present.all() else places[offsets]
        return (np.flatnonzero(present) + low).astype(y.dtype), numbers
    try:
        found = np.fromiter(set(y.tolist()), dtype=object) if y.dtype == object else np.unique(y)
        if any(label is None or label != label for label in found):
            raise InputError("Input y contains NaN or None: every row needs a label.")
        classes = np.sort(found)
    except TypeError as error:
        raise InputError(f"The labels must all be of one kind, with none missing: {error}.") from error
    if any(isinstance(label, float | np.floating) and not label.is_integer() for label in classes):
        raise InputError("Unknown label type: continuous. A classifier needs classes; give these as text.")
    return classes, class_numbers(y, classes)


def class_numbers(y: Array, classes: Array) -> Array:
    """For each row, the place of its label among known classes."""
    if y.dtype != object and y.dtype.kind == classes.dtype.kind:
        numbers = np.minimum(classes.searchsorted(y), len(classes) - 1).astype(np.int32)
        if (classes[numbers] == y).all():
            return numbers
    places = {label: place for place, label in enumerate(classes.tolist())}
    try:
        return np.fromiter(map(places.__getitem__, y.tolist()), np.int32, len(y))
    except KeyError as error:
        raise InputError(
            f"The label {error.args[0]!r} is not among the classes {classes.tolist()}."
        ) from None


def _as_whole_numbers(y: Array) -> Array | None:
    if y.dtype.kind in "bi" or (y.dtype.kind == "u" and y.dtype.itemsize < 8):
        return y
    if y.dtype.kind == "f" and np.abs(y).max() < 2**31:
        whole = y.astype(np.int32)
        return whole if np.array_equal(whole, y) else None
    return None
