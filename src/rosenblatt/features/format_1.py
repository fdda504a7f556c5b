"""How a model of file format 1 reads a cell. These rules are frozen, since saved weights depend on them.

85% is 85, and units, seconds and time zones are ignored. This file needs only the standard library.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any, ClassVar
from unicodedata import normalize

from rosenblatt.base.values import Notation, own_mark

_OLD_LONGEST_CELL = 400
_OLD_PLAIN = r"(?ai)[+-]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?|inf|infinity)"
_OLD_NUMBER = (
    r"(?:[+-]?\s*[$€£¥\\]\s*)?(?:[+-]?(?:[0-9.,]|(?<=[0-9])[ '’](?=[0-9]{3}))+(?:[eE][+-]?[0-9]+)?"
    r"|\([$€£¥]?[0-9.,]+\))(?:\s*[$€£¥円%])?"
)
_OLD_DIGITS = {
    ".": r"(?:[1-9][0-9]{0,2}(?:,[0-9]{2,3})*,[0-9]{3}|[0-9]+)(?:\.[0-9]*)?|\.[0-9]+",
    ",": r"(?:[1-9][0-9]{0,2}(?:\.[0-9]{3})+|[0-9]+)(?:,[0-9]*)?|,[0-9]+",
}
_OLD_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_OLD_MONTH = "|".join(_OLD_MONTHS)
_OLD_YEAR = r"(?P<y>[0-9]{4}|[0-9]{2})\b"
_OLD_ORDERED_DAYS = {
    "dmy": rf"(?P<d>[0-9]{{1,2}})[-/.](?P<m>[0-9]{{1,2}})[-/.]{_OLD_YEAR}",
    "mdy": rf"(?P<m>[0-9]{{1,2}})[-/.](?P<d>[0-9]{{1,2}})[-/.]{_OLD_YEAR}",
    "ymd": r"(?P<y>[0-9]{2})[-/.](?P<m>[0-9]{1,2})[-/.](?P<d>[0-9]{2})\b",  # only if the user asks
}
_OLD_DAYS = [
    rf"(?P<y>[0-9]{{2}})-(?P<m>[0-9]{{1,2}}|{_OLD_MONTH})-(?P<d>[0-9])",
    rf"(?P<y>[0-9]{{4}})-(?P<m>{_OLD_MONTH})-(?P<d>[0-9]{{1,2}})",
    r"(?P<y>[0-9]{4}) ?[-/.年] ?(?P<m>[0-9]{1,2}) ?[-/.月] ?(?P<d>[0-9]{1,2})日?",
    r"(?P<y>[12][0-9]{3})[-/年](?P<m>[0-9]{1,2})月?$",
    rf"(?P<d>[0-9]{{1,2}})[-. ]+(?P<m>{_OLD_MONTH})[a-z]*\.?[-, ]+{_OLD_YEAR}",
    rf"(?P<m>{_OLD_MONTH})[a-z]*\.? (?P<d>[0-9]{{1,2}}),? (?P<y>[0-9]{{4}})",
]
_OLD_CLOCK = (
    r"(?:[ t,]+(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::[0-9]{2}(?:[.,][0-9]+)?)? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|[+-][0-9:]{2,5})?)?"
)


@dataclass(frozen=True)
class Format1Notation(Notation):
    """The notation of a column in a format 1 model."""

    format_1: bool = True  # so that a model which is saved again keeps these rules

    error_texts: ClassVar[frozenset[str]] = frozenset()  # #DIV/0! is a word like any other
    date_orders: ClassVar[tuple[str, ...]] = ("dmy", "mdy")
    votes_alone: ClassVar[bool] = True
    has_vectorised_rules: ClassVar[bool] = False

    def number(self, text: str, mark: str | None) -> str | None:
        if self.truths and text.lower() in ("true", "false"):
            return "1" if text.lower() == "true" else "0"
        mark = mark or own_mark(text, self) or "."
        written = re.sub("[−–]", "-", normalize("NFKC", text))
        if len(text) < _OLD_LONGEST_CELL and re.fullmatch(_OLD_NUMBER, written):
            bare = re.sub(r"[$€£¥円%'’\\\s)]", "", written).replace("(", "-")
            if found := re.fullmatch(rf"([+-]?)({_OLD_DIGITS[mark]})([eE][+-]?[0-9]+)?", bare):
                digits = found[2].replace("," if mark == "." else ".", "").replace(",", ".")
                return found[1] + digits + (found[3] or "")
        return text if re.fullmatch(_OLD_PLAIN, text) else None

    def seconds(self, text: str, mark: str | None) -> int | None:
        order = mark or own_mark(text, self)
        forms = [*_OLD_DAYS, _OLD_ORDERED_DAYS[order]] if order in _OLD_ORDERED_DAYS else _OLD_DAYS
        for form in forms if len(text) < _OLD_LONGEST_CELL else ():
            if found := re.fullmatch(form + _OLD_CLOCK, normalize("NFKC", text).lower()):
                with suppress(ValueError):  # There is no such day.
                    return _old_moment(found.groupdict(), self.first_year)
        return None

    def for_voting(self) -> Notation:
        """These rules read 1.5 even among decimal commas, yet that cell votes for the point."""
        return Notation("number") if self.kind == "number" else self


def _old_moment(parts: Mapping[str, Any], first_year: int) -> int:
    year, hour = int(parts["y"]), int(parts["hour"] or 0)
    if year < 100:
        year = first_year + (year - first_year) % 100
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] == "pm" else 0)
    month = _OLD_MONTHS.index(parts["m"]) + 1 if parts["m"].isalpha() else int(parts["m"])
    days = (date(year, month, int(parts.get("d", 1))) - date(1970, 1, 1)).days
    return 86_400 * days + 3600 * hour + 60 * int(parts["minute"] or 0)


def format_1_notation(kind: Any, textbook: bool = False) -> Format1Notation:
    """The notation of a column of this kind. Only the textbook neuron read TRUE as 1."""
    if kind == "date":
        return Format1Notation(kind, first_year=1969)
    return Format1Notation(kind, truths=textbook or kind == "text")


def load_notation(saved: Mapping[str, Any]) -> Notation:
    """The notation that a model file describes, with the rules that the model was trained under."""
    fields = dict(saved)
    return Format1Notation(**fields) if fields.pop("format_1", False) else Notation(**fields)
