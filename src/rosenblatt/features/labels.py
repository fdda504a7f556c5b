"""The label column: which classes there are, and which one each row names."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array
from rosenblatt.base.limits import MAX_CLASSES
from rosenblatt.base.report import option, warn
from rosenblatt.base.text import count, listing, quoted
from rosenblatt.features.kinds import LEADING_ZERO
from rosenblatt.features.schema import Label
from rosenblatt.read.cells import MISSING
from rosenblatt.read.table import Batch, Origin, name_key

NO_LABEL, UNSEEN = -1, -2


def _value(label: Label) -> float | None:
    try:
        value = float(str(label).replace(",", "."))
    except ValueError:
        return None
    return value if np.isfinite(value) else None


def count_labels(
    batches: Iterable[Batch], column: str, counts: Counter[Label] | None = None
) -> Counter[Label]:
    """Refuses as soon as there are too many."""
    counts = Counter() if counts is None else counts
    for batch in batches:
        counts.update(dict(batch.cells[column].drop_nulls().rename("label").value_counts().iter_rows()))
        if len(counts) > MAX_CLASSES + len(MISSING):
            find_classes(counts, column, batch.origin)
    return counts


def find_classes(counts: Counter[Label], column: str, origin: Origin) -> list[Label]:
    """The classes as typed, in order of value if they are numbers."""
    values = {label: _value(label) for label in counts}
    numeric = {label: value for label, value in values.items() if value is not None}
    words = [label for label in counts if label not in numeric]
    # Among numbers, NA means that the label is missing. Among words or codes it may be North America.
    codes = any(re.fullmatch(LEADING_ZERO, str(label)) for label in numeric)
    if len(numeric) > 1 and not codes and all(str(word).lower() in MISSING for word in words):
        classes = sorted(numeric, key=lambda label: (numeric[label], str(label)))
    else:
        classes = sorted(counts, key=str)
    rows, advice = counts.total(), f"Name the column of classes with {option('label')}."
    fractional = any(not value.is_integer() for value in numeric.values())
    scattered = len(classes) > max(4 if fractional else 20, rows / (2 if fractional else 4))
    if 2 * len(numeric) > len(counts) and (scattered or len(classes) > (20 if fractional else MAX_CLASSES)):
        cause = f"the label looks continuous: {len(classes):,} different numbers in {count(rows, 'row')}."
        limit = f" The limit is {MAX_CLASSES:,} classes." if len(classes) > MAX_CLASSES else ""
        raise origin.error(f"{cause}{limit} {advice}", column=column)
    if len(classes) > MAX_CLASSES:
        raise origin.error(f"it has more than the limit of {MAX_CLASSES:,} classes. {advice}", column=column)
    if len(classes) > max(20, rows / 2):
        raise origin.error(
            f"most rows have a label of their own, so these are not classes. {advice}", column=column
        )
    if len(classes) < 2:
        found = f"only one class, {quoted(classes)}" if classes else "no labels"
        raise origin.error(f"it has {found}, and at least two classes are needed. {advice}", column=column)
    return classes


def _loosely(label: Label) -> Any:
    value = _value(label)
    return name_key(str(label)).rstrip(".") if value is None else value


def respellings(labels: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """The labels that are only another way to write a known one, as 1.0 is of 1."""
    reader = LabelReader(list(known))
    for label in labels:
        reader.number(label, 1)
    return {str(typed): str(taken) for typed, taken in reader.respelt.items()}


@dataclass
class LabelReader:
    """Turns labels into class numbers, and remembers what it must tell the user."""

    classes: Sequence[Label]
    respelt: dict[Label, Label] = field(default_factory=dict)
    unseen: Counter[Label] = field(default_factory=Counter)
    unlabelled: int = 0
    unlabelled_lines: list[int] = field(default_factory=list)
    unlabelled_in: Origin | None = None  # the first file that has any, which those lines are in

    def read(self, batch: Batch, column: str) -> Array:
        cells = batch.cells[column]
        found = cells.drop_nulls().rename("label").value_counts()
        known = [self.number(label, times) for label, times in found.iter_rows()]
        numbers = cells.replace_strict(
            found["label"], known, default=NO_LABEL, return_dtype=pl.Int32
        ).to_numpy()
        lines = batch.lines[numbers == NO_LABEL]
        self.unlabelled += len(lines)
        if len(lines) and (self.unlabelled_in or batch.origin) is batch.origin:
            self.unlabelled_in = batch.origin
            self.unlabelled_lines = [*self.unlabelled_lines, *lines[:6].tolist()][:6]
        return numbers

    def __post_init__(self) -> None:
        self._places = {str(label): place for place, label in enumerate(self.classes)}
        self._alike: dict[Any, list[int]] = {}
        for place, label in enumerate(self.classes):
            self._alike.setdefault(_loosely(label), []).append(place)

    def number(self, label: Label, times: int) -> int:
        if str(label) in self._places:
            return self._places[str(label)]
        if len(alike := self._alike.get(_loosely(label), [])) == 1:
            self.respelt[label] = self.classes[alike[0]]
            return alike[0]
        if str(label).lower() in MISSING:
            return NO_LABEL
        self.unseen[label] += times
        return UNSEEN

    def report(self, origin: Origin) -> None:
        """Warn of the labels that were missing, respelt or unseen."""
        if source := self.unlabelled_in:
            more = ", …" if self.unlabelled > len(self.unlabelled_lines) else ""
            place = f"{source.unit} {listing(self.unlabelled_lines)}{more}"
            place = place if source is origin else f"{source.name}, {place}"
            warn(f"Left out {count(self.unlabelled, 'row')} with no label ({place}).")
        if self.respelt:
            typed = sorted(self.respelt, key=str)
            taken = quoted(self.respelt[label] for label in typed)
            warn(f"The model never saw the labels {quoted(typed)}; they were read as {taken}.")
        if self.unseen:
            rows = count(self.unseen.total(), "row")
            labels = quoted(sorted(self.unseen, key=str))
            warn(f"The model never saw the labels {labels}: {rows} scored as wrong.")
