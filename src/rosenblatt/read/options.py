"""`ReadOptions`: what the user, or a model, says about how to read a file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from rosenblatt.base.checks import BOOL, Allowed, one_of
from rosenblatt.base.errors import InputError
from rosenblatt.base.limits import Sizes
from rosenblatt.base.text import quoted

# A path, "-" for standard input, a sample's name, a pandas or Polars frame, a dict of columns, or rows.
Data = Any

TEXT = Allowed("text", lambda value: isinstance(value, str))
# The keywords that say how to read a file.
KEYWORDS = {
    "encoding": TEXT,
    "delimiter": TEXT,
    "header": BOOL,
    "decimal": one_of(".", ","),
    "dates": one_of("dmy", "mdy"),
    "sheet": TEXT,
}


@dataclass(frozen=True)
class ReadOptions:
    """None means that the file must show it."""

    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    decimal: str | None = None
    dates: str | None = None
    sheet: str | None = None
    expected: Sequence[str] = ()  # names whose presence marks a row as the header
    headerless: bool = False  # whether a first row that gives no sign either way is data
    prose: bool = False  # whether spaces are likelier to part words than columns
    sizes: Sizes = field(default_factory=Sizes)

    @classmethod
    def of(cls, keywords: dict[str, Any]) -> Self:
        """The options among a caller's keywords, which must hold nothing else."""
        if unknown := sorted(keywords.keys() - {*KEYWORDS, "sizes"}):
            raise InputError(f"There is no option {quoted(unknown)}.")
        for name, allowed in KEYWORDS.items():
            if keywords.get(name) is not None:
                allowed.check(**{name: keywords[name]})
        return cls(**keywords)
