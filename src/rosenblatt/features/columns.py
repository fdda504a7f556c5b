"""The features that each kind of column becomes. These are plain data, saved as they are in a model file."""

from typing import Annotated

import msgspec
import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.limits import HIGHEST_FEATURE_INDEX

WEEKDAYS = ["Thursday", "Friday", "Saturday", "Sunday", "Monday", "Tuesday", "Wednesday"]  # from 1970-01-01
UNITS = {"number": "", "date": " (days since 1970)", "time": " (seconds)"}  # as a feature's name shows them
Positive = Annotated[float, msgspec.Meta(gt=0)]
Share = Annotated[float, msgspec.Meta(gt=0, le=1)]


class _Column(msgspec.Struct, tag_field="kind", frozen=True):
    name: str

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    def features(self) -> list[str]:
        """The names of its features."""
        raise NotImplementedError

    def units(self) -> tuple[Array, Array]:
        """The center and scale of each feature x: its value in the data's units is center + scale · x."""
        width = len(self.features())
        return np.zeros(width), np.ones(width)

    def one_hot_shares(self) -> Array:
        """For features of which a row sets one, the share of the training rows that set each; otherwise 0."""
        return np.zeros(len(self.features()))

    def frequencies(self) -> Array:
        """About what share of the training rows have each feature. It is 1 where that is not known."""
        shares = self.one_hot_shares()
        return np.where(shares > 0, shares, 1.0)


class Number(_Column, tag="number", frozen=True):
    """A standardised number. A gap gets the mean; common gaps and words, like "unknown", get a flag too."""

    center: float
    scale: Positive
    flags: list[str]
    range: tuple[float, float] | None = None  # of the training data, if it is known

    def features(self) -> list[str]:
        return [
            self.name + UNITS[self.kind],
            *(f"{self.name} = {flag or '(missing)'}" for flag in self.flags),
        ]

    def units(self) -> tuple[Array, Array]:
        center, scale = super().units()
        center[0], scale[0] = self.center, self.scale
        return center, scale

    def __post_init__(self) -> None:
        _require_distinct(self.flags)


class Date(Number, tag="date", frozen=True):
    """A standardised number of days, and if `weekly`, the day of the week."""

    weekly: bool = False

    def features(self) -> list[str]:
        weekdays = [f"{self.name} = {day}" for day in WEEKDAYS if self.weekly]
        return [*super().features(), *weekdays]

    def one_hot_shares(self) -> Array:
        shares = super().one_hot_shares()
        shares[1 + len(self.flags) :] = 1 / len(WEEKDAYS)
        return shares


class Time(Number, tag="time", frozen=True):
    """A standardised number of seconds: a time of day, or a duration."""


class Category(_Column, tag="category", frozen=True):
    """A one-hot category. A value that was not seen in training sets nothing."""

    values: Annotated[list[str], msgspec.Meta(min_length=1)]
    shares: list[Share] | None = None  # of the training rows; format 1 has none, so they count as equal

    def features(self) -> list[str]:
        return [f"{self.name} = {value or '(missing)'}" for value in self.values]

    def one_hot_shares(self) -> Array:
        return np.array(self.shares or [1 / len(self.values)] * len(self.values))

    def __post_init__(self) -> None:
        _require_distinct(self.values, *([] if self.shares is None else [self.shares]))


class FreeText(_Column, tag="text", frozen=True):
    """Text as TF-IDF: (1 + log count) · idf for each term, with each row scaled to length 1."""

    by_characters: bool
    terms: Annotated[list[str], msgspec.Meta(min_length=1)]
    idf: list[Positive] = msgspec.field(name="rarities")

    def features(self) -> list[str]:
        return [f"{self.name} has '{term}'" for term in self.terms]

    def frequencies(self) -> Array:
        return np.asarray(np.exp(1 - np.array(self.idf)))  # since idf = 1 − log(that share)

    def __post_init__(self) -> None:
        _require_distinct(self.terms, self.idf)


class Indexed(_Column, tag="libsvm", frozen=True):
    """The features of a libsvm file. Only the indices that training saw take up room."""

    indices: Annotated[
        list[Annotated[int, msgspec.Meta(ge=0, le=HIGHEST_FEATURE_INDEX)]], msgspec.Meta(min_length=1)
    ]
    centers: list[float]  # all 0 unless the file is dense, since centring fills in the zeros
    scales: list[Positive]

    def features(self) -> list[str]:
        return [f"feature {index}" for index in self.indices]

    def units(self) -> tuple[Array, Array]:
        return np.array(self.centers), np.array(self.scales)

    def __post_init__(self) -> None:
        _require_distinct(self.indices, self.centers, self.scales)


Column = Number | Date | Time | Category | FreeText | Indexed


def _require_distinct(keys: list[str] | list[int], *beside: list[float]) -> None:
    if any(len(values) != len(set(keys)) for values in (keys, *beside)):
        raise ValueError("the column's keys must all differ, and its lists be of one length")
