"""`ReadOptions`: what the user, or a model, says about how to read a file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from rosenblatt.base import limits
from rosenblatt.base.checks import BOOL, Allowed, one_of
from rosenblatt.base.errors import InputError
from rosenblatt.base.limits import Sizes
from rosenblatt.base.text import quoted

# A path, "-" for standard input, a sample's name, a pandas or Polars frame, a dict of columns, or rows.
Data = Any

TEXT = Allowed("text", lambda value: isinstance(value, str))
LINE = Allowed("a line number from 1", lambda value: type(value) is int and value >= 1)
# The keywords that say how to read a file.
KEYWORDS = {
    "encoding": TEXT,
    "delimiter": TEXT,
    "header": BOOL,
    "header_line": LINE,
    "decimal": one_of(".", ","),
    "dates": one_of("dmy", "mdy", "ymd"),
    "sheet": TEXT,
}


@dataclass(frozen=True)
class CellRules:
    """How a format's own types become cells. A model keeps the rules that it was trained under."""

    arff_first_year: int | None = None  # of the century for two-digit years; None is Java's moving window
    bytes_as_text: bool = True  # or else as Python prints them
    long_times: bool = True  # whether a workbook's 26:24 under h:mm is a duration, or else a date


@dataclass(frozen=True)
class Dialect:
    """How a table is written. Sniffing settles it once, and a model remembers that of its training file."""

    columns: list[str] = field(default_factory=list)
    named: bool = True  # False if it has no header
    delimiter: str | None = None  # None unless it is delimited text
    encoding: str | None = None  # None unless it is text
    header_lines: list[list[str]] = field(default_factory=list)  # units and further names, below the names
    cell_rules: CellRules = CellRules()
    decimal_point: bool = False  # whether the format's custom is a point, for a column that shows no mark
    typed: bool = False  # whether its numbers reach us as numbers, so that its text was written as text


@dataclass(frozen=True)
class ReadOptions:
    """None means that the file must show it."""

    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    header_line: int | None = None
    decimal: str | None = None
    dates: str | None = None
    sheet: str | None = None
    expected: Sequence[str] = ()  # names that the user gave, whose presence marks a row as the header
    label: str | int | None = None  # as the user gave it
    trained: Dialect | None = None  # settles whatever the file leaves open
    needed: Sequence[str] = ()  # the columns that the model reads
    quantities: Sequence[str] = ()  # those of them that hold numbers, dates or times
    prose: bool = False  # whether the model reads nothing but one column of text
    live: bool = False  # whether to give a pipe's rows as they come, and account for each of its lines
    every_column: bool = False  # whether the caller wants all the columns, not only the needed ones
    kept: bool = False  # whether the caller keeps every row in memory, so that more can be read at once
    sizes: Sizes = field(default_factory=lambda: limits.SIZES)

    @property
    def known_names(self) -> list[str]:
        """The names that a header is likely to hold."""
        return [*self.expected, *(self.trained.columns if self.trained and self.trained.named else ())]

    @classmethod
    def of(cls, keywords: dict[str, Any]) -> Self:
        """The options among a caller's keywords, which must hold nothing else."""
        if unknown := sorted(keywords.keys() - KEYWORDS.keys()):
            raise InputError(f"There is no option {quoted(unknown)}.")
        for name, allowed in KEYWORDS.items():
            if keywords.get(name) is not None:
                allowed.check(**{name: keywords[name]})
        return cls(**keywords)
