"""Parameter validation. Unlike Python, it does not take True for 1, or "no" for true."""

import math
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from rosenblatt.base.errors import InputError
from rosenblatt.base.reporter import option


@dataclass(frozen=True)
class Allowed:
    """The values that a parameter may take. `a | b` allows those of either."""

    description: str
    accepts: Callable[[Any], bool]

    def __or__(self, other: "Allowed") -> "Allowed":
        # Messages leave None out: it means "not given", and cannot be typed on the command line.
        description = self.description if other is NONE else f"{self.description}, or {other.description}"
        return Allowed(description, lambda value: self.accepts(value) or other.accepts(value))

    def check(self, **parameters: object) -> None:
        """Raise InputError for the first of these parameters whose value is not allowed."""
        for name, value in parameters.items():
            if not self.accepts(value):
                raise InputError(f"{option(name)} must be {self.description}, not {value!r}.")


def is_number(value: object) -> bool:
    """Whether it is a finite number, and not a bool."""
    try:
        return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    except OverflowError:  # an integer beyond the range of floats
        return False


def is_list(value: object) -> bool:
    """Whether it holds items in order, as a list, tuple, array or column does. Text does not count."""
    sized = hasattr(value, "__len__") and getattr(value, "ndim", 1) == 1
    return sized and not isinstance(value, str | bytes | Set | Mapping)


def whole_number(least: int, most: float = math.inf) -> Allowed:
    limits = f"from {least:,} up" if most == math.inf else f"from {least:,} to {most:,}"
    return Allowed(f"a whole number {limits}", lambda value: WHOLE.accepts(value) and least <= value <= most)


def one_of(*words: str) -> Allowed:
    *others, last = map(repr, words)
    listed = f"{', '.join(others)} or {last}" if others else last
    return Allowed(listed, lambda value: isinstance(value, str) and value in words)


NONE = Allowed("None", lambda value: value is None)
BOOL = Allowed("True or False", lambda value: isinstance(value, bool | np.bool_))
WHOLE = Allowed("a whole number", lambda value: isinstance(value, Integral) and not isinstance(value, bool))
NUMBER = Allowed("a finite number", is_number)
POSITIVE = Allowed("a finite number above 0", lambda value: is_number(value) and value > 0)
NOT_NEGATIVE = Allowed("a finite number from 0 up", lambda value: is_number(value) and value >= 0)
NUMBERS = Allowed("a list of finite numbers", lambda value: is_list(value) and all(map(is_number, value)))
FUNCTION = Allowed("a function", callable)


def listed(given: Any) -> list[Any]:
    """None, one item or several, as a list."""
    if given is None:
        return []
    if np.iterable(given) and not isinstance(given, str):
        return list(given)
    return [given]
