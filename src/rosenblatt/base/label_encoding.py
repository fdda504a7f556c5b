"""Label encoding: turning labels of any type into class numbers from 0."""

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError

NARROW_RANGE = 1 << 16  # Integer labels within this range are counted, which is much faster than sorting.


def number_labels(y: Array) -> tuple[Array, Array]:
    """The sorted classes, and for each row the int32 number of its class."""
    integers = _as_integers(y)
    if integers is not None:
        lowest = int(integers.min())
        if int(integers.max()) - lowest < NARROW_RANGE:
            classes, numbers = _encode_by_counting(integers, lowest)
            return classes.astype(y.dtype), numbers
    try:
        found = np.fromiter(set(y.tolist()), dtype=object) if y.dtype == object else np.unique(y)
        if any(label is None or label != label for label in found):  # Only NaN differs from itself.
            raise InputError("Input y contains NaN or None: every row needs a label.")
        classes = np.sort(found)
    except TypeError as error:
        raise InputError(f"The labels must all be of one kind, with none missing: {error}.") from error
    if any(isinstance(label, float | np.floating) and not label.is_integer() for label in classes):
        raise InputError("Unknown label type: continuous. A classifier needs classes; give these as text.")
    return classes, class_numbers(y, classes)


def class_numbers(y: Array, classes: Array) -> Array:
    """For each row, the index of its label among the known classes."""
    if y.dtype != object and y.dtype.kind == classes.dtype.kind:
        numbers = np.minimum(classes.searchsorted(y), len(classes) - 1).astype(np.int32)
        if (classes[numbers] == y).all():
            return numbers
    indices = {label: index for index, label in enumerate(classes.tolist())}
    try:
        return np.fromiter(map(indices.__getitem__, y.tolist()), np.int32, len(y))
    except KeyError as error:
        raise InputError(
            f"The label {error.args[0]!r} is not among the classes {classes.tolist()}."
        ) from None


def _encode_by_counting(labels: Array, lowest: int) -> tuple[Array, Array]:
    offsets = labels.astype(np.int64, copy=False) - lowest if lowest else labels
    present = np.bincount(offsets) > 0
    number_of_offset = np.cumsum(present, dtype=np.int32) - 1
    numbers = offsets.astype(np.int32) if present.all() else number_of_offset[offsets]
    return np.flatnonzero(present) + lowest, numbers


def _as_integers(y: Array) -> Array | None:
    """The labels as integers, or None if that could change any of them."""
    if y.dtype.kind in "bi" or (y.dtype.kind == "u" and y.dtype.itemsize < 8):
        return y
    if y.dtype.kind == "f" and np.abs(y).max() < 2**31:
        integers = y.astype(np.int32)
        return integers if np.array_equal(integers, y) else None
    return None
