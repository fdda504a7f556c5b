"""`Schema`: what a model remembers of the table that it was trained on."""

from dataclasses import dataclass

Label = str | int | float | bool


@dataclass(frozen=True)
class Schema:
    label: str
    classes: list[Label]
    columns: list[str]  # all of them, in order
    named: bool  # whether the table had a header
