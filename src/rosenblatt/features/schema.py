"""`Schema`: how a table is read. It is learnt once, from the training data, and saved with the model."""

from dataclasses import dataclass
from typing import Literal

from rosenblatt.base.values import Notation
from rosenblatt.read.options import TableFormat

Label = str | int | float | bool
# What a label that is none of the classes means, once the user has picked some. The rest is the first class.
OtherLabels = Literal["unseen", "left out", "the rest"]


@dataclass(frozen=True)
class Schema:
    label: str
    classes: list[Label]
    format: TableFormat  # of the training file
    notations: dict[str, Notation]  # for each column in use, what it holds and how that is written
    left_out: dict[str, str]  # the other columns, with the reason for each
    other_labels: OtherLabels = "unseen"
