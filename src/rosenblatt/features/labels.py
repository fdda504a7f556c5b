"""The label column: which classes there are, and which one each row names."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

import polars as pl

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.base.limits import MAX_CLASSES
from rosenblatt.base.reporter import option, warn
from rosenblatt.base.spellings import MISSING, name_key
from rosenblatt.base.text import count, listing, quoted
from rosenblatt.features.schema import Label, OtherLabels, Schema
from rosenblatt.read.table import Batch, Origin

NO_LABEL, UNSEEN, NOT_PICKED = -1, -2, -3
THE_REST = "the rest"
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|\.[0-9]+)(e[+-]?[0-9]{1,3})?")
_CODE = re.compile(r"0[0-9]+")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_PLAIN_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")


def _value(label: Label) -> Decimal | None:
    text = name_key(str(label)).replace("−", "-")
    return Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _loosely(label: Label) -> Hashable:
    """The label without its letter case, a final full stop, or the way in which its number is written."""
    text, value = name_key(str(label)), _value(label)
    return {"true": 1, "false": 0}.get(text, text.removesuffix(".") or text) if value is None else value


def _meaning(label: Label) -> Hashable:
    """What all spellings of a label share. a is not A, 01 is not 1, and 1,000 may not be 1."""
    text = str(label)
    if text.isalpha() and len(text) == 1 and text.lower() != text.upper():
        return "letter", text
    return text if _CODE.fullmatch(text) or _MAYBE_THOUSANDS.fullmatch(text) else _loosely(label)


def count_labels(
    batches: Iterable[Batch], column: str, counts: Counter[Label] | None = None
) -> Counter[Label]:
    """How often each label occurs, as it is written. Refuses as soon as there are too many."""
    counts = Counter() if counts is None else counts
    for batch in batches:
        counts.update(dict(batch.cells[column].drop_nulls().rename("label").value_counts().iter_rows()))
        if len(counts) > MAX_CLASSES + len(MISSING):
            find_classes(counts, column, batch.origin)
    return counts


def find_classes(written: Counter[Label], column: str, origin: Origin) -> dict[Label, int]:
    """The classes and their sizes, in order of value if they are numbers. Each has its commonest spelling."""
    counts = _by_commonest_spelling(written)
    if len(counts) == 1 and all(str(label).isalpha() and len(str(label)) == 2 for label in written):
        counts = written  # letter case is all that tells AA, Aa and aa apart
    numeric = {label: value for label in counts if (value := _value(label)) is not None}
    # Among numbers, NA means that the label is missing. Among words or codes it may be North America.
    codes = any(_CODE.fullmatch(str(label)) for label in numeric)
    if (
        len(numeric) > 1
        and not codes
        and all(str(word).lower() in MISSING for word in counts.keys() - numeric)
    ):
        classes = sorted(numeric, key=lambda label: (numeric[label], str(label)))
    else:
        classes = sorted(counts, key=str)
    if cause := _why_not_classes(classes, list(numeric.values()), counts):
        raise origin.error(f"{cause} Name the column of classes with {option('label')}.", column=column)
    whole = all(_PLAIN_WHOLE.fullmatch(str(label)) for label in classes)
    return {int(label) if whole else label: counts[label] for label in classes}


def _by_commonest_spelling(written: Counter[Label]) -> Counter[Label]:
    spellings, counts = dict[Hashable, Label](), Counter[Label]()
    for label in sorted(written, key=lambda label: (-written[label], len(str(label)), str(label))):
        counts[spellings.setdefault(_meaning(label), label)] += written[label]
    return counts


def _why_not_classes(classes: list[Label], numbers: list[Decimal], counts: Counter[Label]) -> str | None:
    rows, fractional = counts.total(), any(value != value.to_integral_value() for value in numbers)
    scattered = len(classes) > max(4 if fractional else 20, rows / (2 if fractional else 4))
    if 2 * len(numbers) > len(counts) and (scattered or len(classes) > (20 if fractional else MAX_CLASSES)):
        limit = f" The limit is {MAX_CLASSES:,} classes." if len(classes) > MAX_CLASSES else ""
        return (
            f"the label looks continuous: {len(classes):,} different numbers in {count(rows, 'row')}.{limit}"
        )
    if len(classes) > MAX_CLASSES:
        return f"it has more than the limit of {MAX_CLASSES:,} classes."
    if len(classes) > max(20, rows / 2):
        return "most rows have a label of their own, so these are not classes."
    if len(classes) < 2:
        found = f"only one class, {quoted(classes)}" if classes else "no labels"
        return f"it has {found}, and at least two classes are needed."
    return None


@dataclass
class LabelReader:
    """Turns labels into class numbers, and remembers what it must tell the user."""

    classes: Sequence[Label]
    others: OtherLabels = "unseen"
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
        self._alike: dict[Hashable, list[int]] = {}
        for place, label in enumerate(self.classes):
            for same in (_meaning, _loosely):
                self._alike.setdefault((same.__name__, same(label)), []).append(place)

    def number(self, label: Label, times: int) -> int:
        """The class that this label names, however it is spelt, so long as that leaves no doubt."""
        if str(label) in self._places:
            return self._places[str(label)]
        for same in (_meaning, _loosely) if self.others == "unseen" else (_meaning,):
            if len(alike := self._alike.get((same.__name__, same(label)), [])) == 1:
                self.respelt[label] = self.classes[alike[0]]
                return alike[0]
        if str(label).lower() in MISSING:
            return NO_LABEL
        if self.others != "unseen":
            return 0 if self.others == THE_REST else NOT_PICKED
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
            warn(f"The labels {quoted(typed)} were read as {taken}.")
        if self.unseen:
            rows = count(self.unseen.total(), "row")
            labels = quoted(sorted(self.unseen, key=str))
            warn(f"The model never saw the labels {labels}: {rows} scored as wrong.")


def grow_classes(schema: Schema, written: Counter[Label], origin: Origin) -> dict[Label, int]:
    """A model's classes and then the new ones among these labels, each with its number of rows here."""
    reader, sizes = LabelReader(schema.classes, schema.other_labels), Counter[int]()
    for label, times in written.items():
        sizes[reader.number(label, times)] += times
    counts = {label: sizes[place] for place, label in enumerate(schema.classes)}
    if new := _by_commonest_spelling(reader.unseen):
        counts |= {label: new[label] for label in sorted(new, key=lambda one: (_value(one) or 0, str(one)))}
        numbers = [value for label in new if (value := _value(label)) is not None]
        cause = _why_not_classes(list(new), numbers, new) if len(new) > 1 else None
        if cause or len(counts) > MAX_CLASSES:
            cause = cause or f"with the model's, it has more than the limit of {MAX_CLASSES:,} classes."
            raise origin.error(cause, column=schema.label)
        were_whole = all(type(label) is int for label in schema.classes)
        whole = were_whole and all(_PLAIN_WHOLE.fullmatch(str(label)) for label in new)
        counts = {int(label) if whole else str(label): times for label, times in counts.items()}
    if not any(counts.values()):
        raise origin.error(f"no row has a label to learn, such as {quoted(counts)}.", column=schema.label)
    return counts


def pick_classes(classes: Sequence[Label], wanted: Sequence[Label]) -> list[int]:
    """The numbers of the classes that the user names. One entry may list several, with commas."""
    names, reader = list(map(str, classes)), LabelReader(classes)
    parts = [part.strip() for one in map(str, wanted) for part in ([one] if one in names else one.split(","))]
    chosen = [reader.number(part, 1) for part in parts]
    for part, number in zip(parts, chosen, strict=True):
        if number < 0:
            raise InputError(
                f"{option('classes')}: there is no class {quoted([part])}. There are {quoted(names, 12)}."
            )
    if len(set(chosen)) < len(chosen):
        raise InputError(f"{option('classes')} takes different classes, not {quoted(parts)}.")
    return sorted(chosen)
