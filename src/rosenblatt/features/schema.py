"""`Schema`: how a table is read. It is learnt once, from the training data, and saved with the model."""

from dataclasses import dataclass
from typing import Literal

from rosenblatt.base.spellings import MISSING
from rosenblatt.base.values import Notation
from rosenblatt.read.options import Dialect

Label = str | int | float | bool
# What a label that is none of the classes means, once the user has picked some. The rest is the first class.
OtherLabels = Literal["unseen", "left out", "the rest"]
# Which spellings of a label are one class: nearly all that look alike, those that surely are, or none.
Merging = Literal["loose", "sure", "none"]


@dataclass(frozen=True)
class LabelRules:
    """How labels are read. The defaults are for a model file that does not say."""

    merging: Merging = "loose"
    missing: tuple[str, ...] = tuple(MISSING)  # the words that mean no label, in lower case


@dataclass(frozen=True)
class RowRoles:
    """The columns that hold each row's group, time and weight, if the user named any."""

    group: str | None = None
    time: str | None = None
    weight: str | None = None
    counts: bool = False  # whether the weights are counts of rows

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.group, self.time, self.weight) if name is not None]


@dataclass(frozen=True)
class Schema:
    label: str
    classes: list[Label]
    format: Dialect  # of the training file
    notations: dict[str, Notation]  # for each column in use, what it holds and how that is written
    left_out: dict[str, str]  # the other columns, with the reason for each
    other_labels: OtherLabels = "unseen"
    label_rules: LabelRules = LabelRules()
    row_roles: RowRoles = RowRoles()
