"""The label column: which classes there are, and which one each row names."""

import math
import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

import polars as pl

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.base.limits import MAX_CLASSES
from rosenblatt.base.reporter import option, warn
from rosenblatt.base.spellings import MISSING
from rosenblatt.base.text import count, listing, quoted, spreadsheet_safe
from rosenblatt.features.label_keys import PADDED, class_key, label_value, loose_key
from rosenblatt.features.schema import Label, LabelRules, Merging, OtherLabels, Schema
from rosenblatt.read.table import Batch, Origin

NO_LABEL, UNSEEN, NOT_PICKED = -1, -2, -3
THE_REST = "the rest"
MANY_CLASSES = 20
_NO_LABEL_WORDS = tuple(word for word in MISSING if word != "none")  # "none" is a grade, beside 1 and 2
_PLAIN_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")


def count_labels(
    batches: Iterable[Batch], column: str, counts: Counter[Label] | None = None
) -> Counter[Label]:
    """How often each label occurs, as it is written. Refuses as soon as there are too many."""
    counts = Counter() if counts is None else counts
    for batch in batches:
        counts.update(dict(batch.cells[column].drop_nulls().rename("label").value_counts().iter_rows()))
        if len(counts) > MAX_CLASSES + len(MISSING):
            _checked_classes(counts, column, batch.origin, as_typed=False)
    return counts


def find_classes(
    written: Counter[Label], column: str, origin: Origin, as_typed: bool = False
) -> dict[Label, int]:
    """The classes and their sizes, in order of value if they are numbers. Each has its commonest spelling.

    With `as_typed`, the user has declared that every spelling is a class.
    """
    sizes = _checked_classes(written, column, origin, as_typed)
    if not as_typed and (doubt := _like_tags(sizes) or _like_amounts(sizes)):
        warn(f"{doubt} If they are classes, give {option('categorical', column)}.")
    if all(_PLAIN_WHOLE.fullmatch(str(label)) for label in sizes):
        return {int(label): size for label, size in sizes.items()}
    if any(isinstance(label, float) and math.isinf(label) for label in sizes):
        # JSON has no infinity, so these labels are text, as they would be from a CSV file.
        return {str(label): size for label, size in sizes.items()}
    return sizes


def rules_for(classes: Collection[Label], as_typed: bool) -> LabelRules:
    """The rules by which `find_classes` found these, for a model to keep."""
    if as_typed:
        return LabelRules("none", ())
    names = {str(label).lower() for label in classes}
    return LabelRules("sure", tuple(word for word in _NO_LABEL_WORDS if word not in names))


def _checked_classes(
    written: Counter[Label], column: str, origin: Origin, as_typed: bool
) -> dict[Label, int]:
    counts = _by_commonest_spelling(written, "none" if as_typed else "sure")
    numeric = {label: value for label in counts if (value := label_value(label)) is not None}
    # Among numbers, NA means that the label is missing. Among words or codes it may be North America.
    codes = any(PADDED.fullmatch(str(label)) for label in numeric)
    missing = () if as_typed else _NO_LABEL_WORDS
    words = {str(word).lower() for word in counts.keys() - numeric}
    if len(numeric) > 1 and not codes and words.issubset(missing):
        classes = sorted(numeric, key=lambda label: (numeric[label], str(label)))
    else:
        classes = sorted(counts, key=str)
    if cause := _why_not_classes(classes, [] if as_typed else list(numeric.values()), counts):
        raise origin.error(f"{cause} Name the column of classes with {option('label')}.", column=column)
    return {label: counts[label] for label in classes}


def _by_commonest_spelling(written: Counter[Label], merging: Merging) -> Counter[Label]:
    spellings, counts = dict[Hashable, Label](), Counter[Label]()
    for label in sorted(written, key=lambda label: (-written[label], len(str(label)), str(label))):
        counts[spellings.setdefault(class_key(label, merging), label)] += written[label]
    return counts


def _why_not_classes(classes: list[Label], numbers: list[Decimal], counts: Counter[Label]) -> str | None:
    rows, fractional = counts.total(), any(value != value.to_integral_value() for value in numbers)
    scattered = len(classes) > max(4 if fractional else MANY_CLASSES, rows / (2 if fractional else 4))
    most = MANY_CLASSES if fractional else MAX_CLASSES
    if 2 * len(numbers) > len(counts) and (scattered or len(classes) > most):
        limit = f" The limit is {MAX_CLASSES:,} classes." if len(classes) > MAX_CLASSES else ""
        return (
            f"the label looks continuous: {len(classes):,} different numbers in {count(rows, 'row')}.{limit}"
        )
    if len(classes) > MAX_CLASSES:
        return f"it has more than the limit of {MAX_CLASSES:,} classes. {_like_tags(classes)}".strip()
    if len(classes) > max(MANY_CLASSES, rows / 2):
        return f"most rows have a label of their own, so these are not classes. {_like_tags(classes)}".strip()
    if len(classes) < 2:
        found = f"only one class, {quoted(classes)}" if classes else "no labels"
        return f"it has {found}, and at least two classes are needed."
    return None


def _like_tags(classes: Collection[Label]) -> str:
    """What to say if some labels are lists of others, as bug;login is beside bug and login."""
    for separator in ";,|、 ":
        parts = {
            label: {part.strip(" []'\"") for part in str(label).split(separator)} - {""} for label in classes
        }
        alone = {tag for tags in parts.values() if len(tags) == 1 for tag in tags}
        lists = [label for label, tags in parts.items() if len(tags) > 1 and tags <= alone]
        if lists := [label for label in lists if label_value(label) is None]:  # 1,5 has a decimal comma
            return (
                f"The labels look like lists of tags, such as {quoted(lists[:1])}. Each combination "
                "counts as a class. To predict tags, train a model for each, on a column of yes and no."
            )
    return ""


def _like_amounts(classes: Collection[Label]) -> str:
    """What to say if the labels are many numbers, unless those are codes or number the classes."""
    values = sorted(value for label in classes if (value := label_value(label)) is not None)
    if len(values) <= max(MANY_CLASSES, len(classes) / 2):
        return ""
    is_numbering = values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1
    if is_numbering or any(PADDED.fullmatch(str(label)) for label in classes):
        return ""
    return (
        f"The labels look like amounts: {len(values):,} different numbers, from {values[0]} to {values[-1]}. "
        "Each counts as a class, so a near miss is as wrong as any other. Group them into a few ranges."
    )


@dataclass
class LabelReader:
    """Turns labels into class numbers, and remembers what it must tell the user."""

    classes: Sequence[Label]
    others: OtherLabels = "unseen"
    rules: LabelRules = field(default_factory=LabelRules)
    learning: bool = False  # whether a label that may differ from every class can become a new one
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
        # `predict` writes a class that looks like a formula with a leading apostrophe.
        self._places = {spreadsheet_safe(name): place for name, place in self._places.items()} | self._places
        self._same, self._alike = dict[Hashable, list[int]](), dict[Hashable, list[int]]()
        for place, label in enumerate(self.classes):
            self._same.setdefault(class_key(label, self.rules.merging), []).append(place)
            self._alike.setdefault(loose_key(label), []).append(place)

    def _may_match_loosely(self, label: Label) -> bool:
        """Whether a label that is not surely any class may be taken for the only one that it resembles."""
        merging = self.rules.merging
        if merging != "loose" and (not isinstance(label, str) or isinstance(self.classes[0], float)):
            return True  # A number in a frame has no spelling.
        return self.others == "unseen" and (merging == "loose" or (merging == "sure" and not self.learning))

    def number(self, label: Label, times: int) -> int:
        """The class that this label names, however it is spelt, so long as that leaves no doubt."""
        if str(label) in self._places:
            return self._places[str(label)]
        places = self._same.get(class_key(label, self.rules.merging), [])
        if not places and self._may_match_loosely(label):
            places = self._alike.get(loose_key(label), [])
        if len(places) == 1:
            self.respelt[label] = self.classes[places[0]]
            return places[0]
        if str(label).lower() in self.rules.missing:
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
        self.report_spellings()
        if self.unseen:
            rows = count(self.unseen.total(), "row")
            labels = quoted(sorted(self.unseen, key=str))
            warn(f"The model never saw the labels {labels}: {rows} scored as wrong.")

    def report_spellings(self) -> None:
        if self.respelt:
            typed = sorted(self.respelt, key=str)
            taken = quoted(self.respelt[label] for label in typed)
            warn(f"The labels {quoted(typed)} were read as {taken}.")


def grow_classes(schema: Schema, written: Counter[Label], origin: Origin) -> dict[Label, int]:
    """A model's classes and then the new ones among these labels, each with its number of rows here."""
    reader = LabelReader(schema.classes, schema.other_labels, schema.label_rules, learning=True)
    sizes, merging = Counter[int](), schema.label_rules.merging
    for label, times in written.items():
        sizes[reader.number(label, times)] += times
    counts = {label: sizes[place] for place, label in enumerate(schema.classes)}
    if new := _by_commonest_spelling(reader.unseen, merging):
        counts |= {
            label: new[label] for label in sorted(new, key=lambda one: (label_value(one) or 0, str(one)))
        }
        numbers = [value for label in new if (value := label_value(label)) is not None]
        cause = _why_not_classes(list(new), numbers, new) if len(new) > 1 else None
        if cause or len(counts) > MAX_CLASSES:
            cause = cause or f"with the model's, it has more than the limit of {MAX_CLASSES:,} classes."
            raise origin.error(cause, column=schema.label)
        added = list(counts)[len(schema.classes) :]
        counts = dict(zip(_of_one_type(schema.classes, added, merging), counts.values(), strict=True))
    if not any(counts.values()):
        raise origin.error(f"no row has a label to learn, such as {quoted(counts)}.", column=schema.label)
    return counts


def _of_one_type(old: list[Label], new: list[Label], merging: Merging) -> list[Label]:
    """The old classes and the new. Numbers stay numbers, unless a new label can only be text."""
    numbers: list[Label] = []
    for label in new:
        if (value := label_value(label)) is not None and abs(value) < 10**18:
            number = int(value) if type(old[0]) is int and value == int(value) else float(value)
            if not isinstance(label, str) or class_key(number, merging) == class_key(label, merging):
                numbers.append(number)
    if len(numbers) == len(new) and all(type(label) in (int, float) for label in old):
        return [*old, *numbers]
    return [str(label) for label in (*old, *new)]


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
