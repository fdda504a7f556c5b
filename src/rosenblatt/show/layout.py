"""The parts from which a report is built, and their layout as text. `page/report.py` lays them out as HTML.

Users' text may stand anywhere in a part, so each layout escapes all of it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from textwrap import wrap
from typing import Literal, NamedTuple

from rosenblatt.base.text import aligned, printable
from rosenblatt.show.words import Text, say

Medium = Literal["text", "page"]
WIDTH = 110


class Figure(NamedTuple):
    """A named number, and what it means."""

    name: Text
    value: str
    remark: Text = ""
    style: Literal["", "headline", "caution"] = ""


@dataclass(frozen=True)
class Figures:
    rows: Sequence[Figure]


class Cell(NamedTuple):
    """A table's cell that a page colours, or draws a bar behind."""

    text: str
    style: Literal["", "right", "mistake"] = ""
    bar: float | None = None  # from 0 to 1


@dataclass(frozen=True)
class Table:
    """Each row has a name and then short cells."""

    header: Sequence[Text]
    rows: Sequence[Sequence[Text | Cell]]


@dataclass(frozen=True)
class Note:
    """A sentence that helps to read the other parts. Text leaves it to the manual, to fit on a screen."""

    text: Text


@dataclass(frozen=True)
class Slider:
    """A control that chooses among tables of one shape. Text has no controls, and leaves it out."""

    stops: Sequence[tuple[Text, Table]]  # each with its caption
    start: int


Part = Text | Figures | Table | Note | Slider


@dataclass(frozen=True)
class Section:
    title: Text
    parts: Sequence[Part]
    only: Medium | None = None
    style: Literal["", "wide", "caution"] = ""  # on a page
    titled_in_text: bool = True  # False if its parts introduce themselves


def sections_for(medium: Medium, sections: Sequence[Section]) -> list[Section]:
    return [section for section in sections if section.parts and section.only in (None, medium)]


def as_text(sections: Sequence[Section]) -> str:
    """The report for a terminal, in English."""
    blocks = ("\n".join(_lines(section)) for section in sections_for("text", sections))
    return "\n\n".join(filter(None, blocks))


def _lines(section: Section) -> Iterator[str]:
    if section.titled_in_text:
        yield _english(section.title)
    for part in section.parts:
        match part:
            case Figures(rows):
                # A remark may be long, and `aligned` would cut it.
                lines = aligned([[_english(row.name), row.value, "|"] for row in rows], left=3).split("\n")
                for line, row in zip(lines, rows, strict=True):
                    yield (line.removesuffix("|") + _english(row.remark)).rstrip()
            case Table(header, rows):
                yield aligned([[_english(cell) for cell in row] for row in (header, *rows)])
            case Note() | Slider():
                pass
            case _:
                lines = wrap(_english(part), WIDTH - 2, break_long_words=False, break_on_hyphens=False)
                yield from ("  " + line for line in lines)


def _english(text: Text | Cell) -> str:
    return printable(text.text if isinstance(text, Cell) else say(text, "en"))
