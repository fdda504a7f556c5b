"""Settling each column's decimal mark or date order, by a vote of the cells in its file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import chain, groupby

import numpy as np
import polars as pl

from rosenblatt.base.errors import InputError
from rosenblatt.base.reporter import option
from rosenblatt.base.spool import Spool
from rosenblatt.base.text import quoted
from rosenblatt.base.values import DOTTED_DATE, Notation, readings
from rosenblatt.read.table import Batch, Origin

CLEAR_LEAD = 100  # in cells; no more are counted after it
FIRST_CELLS = 300  # which are usually enough for a clear lead
CELLS_PER_ODD_ONE = 9
MAX_HELD_ROWS = 1_000_000  # of a pipe, which may never end
MONTH_ENDS, MANY_YEARS = {1, 28, 29, 30, 31}, 10

# The marks that can read a cell, grouped by the value that they give.
Ballot = frozenset[frozenset[str]]
ONLY_A_POINT: Ballot = frozenset([frozenset(".")])


def settle_marks(
    batches: Iterable[Batch], notations: Mapping[str, Notation], one_file: bool = False
) -> dict[str, Notation]:
    """The notations with the first file's marks. Any later file is read as a new file would be.

    If the batches are known to be of `one_file`, those after the last mark is settled are not read.
    """
    settled = dict(notations)
    for place, (_, same_file) in enumerate(groupby(batches, lambda batch: id(batch.origin))):
        first = next(same_file)
        votes = FileVotes(first.origin, settled)
        for batch in chain([first], same_file):
            votes.count(batch)
            if not votes.unsettled():
                break
        marks = votes.settle()
        if place == 0:
            with_mark = cache(replace)  # Thousands of columns may share a few notations.
            settled |= {name: with_mark(settled[name], mark=mark) for name, mark in marks.items()}
        if one_file:
            break
    return settled


def with_marks_settled(batches: Iterable[Batch], notations: Mapping[str, Notation]) -> Iterator[Batch]:
    """The same batches, each held back until the marks that its cells depend on are in `origin.marks`.

    A pipe's are held only until it pauses.
    The keys of `notations` are the batches' own names for the columns.
    """
    for _, same_file in groupby(batches, lambda batch: id(batch.origin)):
        first = next(same_file)
        votes, rest = FileVotes(first.origin, notations), chain([first], same_file)  # noqa: B031
        for batch in rest:
            votes.count(batch)
            if votes.is_open():
                yield from _after_the_vote(batch, rest, votes)
            else:
                votes.check_answered()
                yield batch


def _after_the_vote(first: Batch, rest: Iterator[Batch], votes: "FileVotes") -> Iterator[Batch]:
    with ExitStack() as stack:
        held: Spool[Batch] | None = None
        rows = len(first)
        while votes.is_open():
            if (is_paused := first.origin.is_paused) and (rows > MAX_HELD_ROWS or is_paused()):
                votes.settle_for_now()
                break
            if (batch := next(rest, None)) is None:
                votes.settle()
                break
            if held is None:
                held = stack.enter_context(closing(Spool()))
            held.append(replace(batch, origin=Origin("")))  # The origin is shared, so it is not copied.
            votes.count(batch)
            rows += len(batch)
        votes.check_answered()
        yield first
        yield from (replace(batch, origin=first.origin) for batch in held or ())


@dataclass
class Vote:
    """The cells of one column that do not read alike under every mark."""

    notation: Notation
    ballots: Counter[Ballot] = field(default_factory=Counter)
    examples: dict[Ballot, tuple[int, str]] = field(default_factory=dict)  # the first line and cell of each
    forms: set[str] = field(default_factory=set)  # of the cells that have two values
    has_whole_numbers: bool = False

    def count(self, batch: Batch, column: str) -> None:
        cells = batch.cells[column]
        if cells.dtype == pl.String:
            for start, length in (0, FIRST_CELLS), (FIRST_CELLS, len(cells)):
                if start < len(cells) and not self.clear_winner():
                    self._count(cells.slice(start, length), batch, start)
        elif cells.dtype.is_float() and batch.origin.dialect.delimiter and self.notation.kind == "number":
            # The reader has already parsed this text, by its points.
            values = cells.to_numpy()
            if points := int(np.count_nonzero(values > np.floor(values))):
                self.ballots[ONLY_A_POINT] += points

    def _count(self, cells: pl.Series, batch: Batch, start: int) -> None:
        """Cells that must vote alike are given one form, which is read once."""
        if self.notation.kind == "number":
            votes = cells.str.contains("[.,．，]")
            self.has_whole_numbers |= bool((~votes & cells.str.contains(r"\d")).any())
        else:
            votes = ~cells.str.contains("^[0-9]{4}")
        if not len(rows := votes.arg_true()):
            return
        if self.notation.kind == "number":
            forms = cells[rows].str.replace_many(list("23456789"), ["1"] * 8)
        else:
            forms = cells[rows].str.replace(r"[ T][0-9]{1,2}:[0-9]{2}[0-9:.]*", " 0:00")
        table = pl.DataFrame({"form": forms, "row": rows})
        for form, times, row in table.group_by("form").agg(pl.len(), pl.min("row")).sort("row").iter_rows():
            if ballot := _ballot(form, self.notation):
                self.ballots[ballot] += times
                self.examples.setdefault(ballot, (int(batch.lines[start + row]), cells[row]))
                if len(ballot) > 1:
                    self.forms.add(form)

    def scores(self) -> dict[str, int]:
        """How many cells each mark can read."""
        marks = self.notation.marks
        return {mark: sum(n for ballot, n in self.ballots.items() if _reads(ballot, mark)) for mark in marks}

    def leaders(self) -> list[str]:
        scores = self.scores()
        return [mark for mark, score in scores.items() if score == max(scores.values())]

    def clear_winner(self) -> str | None:
        scores = self.scores()
        first, second, *_ = sorted(scores, key=lambda mark: -scores[mark])
        return first if scores[first] - scores[second] >= CLEAR_LEAD else None

    def contrary(self, mark: str, usual: str) -> int:
        """How many cells `mark` can read and `usual` cannot."""
        return sum(
            n for ballot, n in self.ballots.items() if _reads(ballot, mark) and not _reads(ballot, usual)
        )

    def left_open(self, marks: list[str]) -> Counter[Ballot]:
        """The cells to which these marks give different values."""
        return Counter(
            {
                ballot: n
                for ballot, n in self.ballots.items()
                if sum(not way.isdisjoint(marks) for way in ballot) > 1
            }
        )


@lru_cache(maxsize=1 << 14)
def _ballot(form: str, notation: Notation) -> Ballot:
    """Empty if the cell is unreadable, or the same under every mark."""
    values = readings(form, notation.for_voting())
    ballot = frozenset(frozenset(mark for mark in values if values[mark] == one) for one in values.values())
    return ballot - {frozenset(notation.marks)}


def _reads(ballot: Ballot, mark: str) -> bool:
    return any(mark in way for way in ballot)


class FileVotes:
    """The votes of one file's columns. Each result goes into `origin.marks`."""

    def __init__(self, origin: Origin, notations: Mapping[str, Notation]) -> None:
        self.origin = origin
        self.default_mark = "." if origin.dialect.decimal_point else None
        self.votes: dict[str, Vote] = {}
        self.marks: dict[str, str] = {}
        self.answered: dict[str, tuple[str, Vote]] = {}  # the mark that a pipe's cells were read by
        for name, notation in notations.items():
            self.add(name, notation)

    def add(self, name: str, notation: Notation) -> None:
        """Give a column a vote, if it is of a kind that has marks. The user's own mark settles it."""
        if notation.marks:
            self.votes[name], origin = Vote(notation), self.origin
            given = {"number": origin.decimal, "date": origin.dates}
            if mark := given[notation.kind]:
                self.marks[name] = origin.marks[name] = mark

    def count(self, batch: Batch) -> None:
        present = set(batch.cells.columns)
        for name, vote in self.unsettled().items():
            if name in present:
                vote.count(batch, name)
                if mark := vote.clear_winner():
                    self.marks[name] = self.origin.marks[name] = mark

    def is_open(self) -> bool:
        """Whether a cell seen so far depends on a mark that is not yet settled."""
        return any(vote.examples for vote in self.unsettled().values())

    def settle_for_now(self) -> None:
        """Settle as if the file ended here, and go on counting."""
        final = dict(self.marks)
        self.settle()
        self.check_answered()
        self.marks = final
        for name, vote in self.unsettled().items():
            if mark := self.origin.marks.get(name):
                self.answered[name] = mark, replace(vote, ballots=vote.ballots.copy())

    def check_answered(self) -> None:
        """Refuse to go on if later lines show that a row which is already answered was misread."""
        for name, (mark, vote) in self.answered.items():
            if misread := vote.left_open([mark, now := self.origin.marks[name]]):
                line, cell = min(vote.examples[ballot] for ballot in misread)
                remedy = option("decimal" if vote.notation.kind == "number" else "dates", now)
                cause = f"later lines show that {quoted([cell])} was misread, so its answer is wrong."
                raise self.origin.error(f"{cause} Give {remedy}", line, name)

    def settle(self) -> dict[str, str]:
        """At the end of the file, the mark of every column that has or needs one.

        A column that stays in doubt raises an error that names the option to give.
        """
        # Columns that the schema writes differently say nothing of each other.
        totals: dict[tuple[str, str | None], Vote] = {}
        for vote in self.votes.values():
            for mark in {None, vote.notation.mark}:
                if (key := (vote.notation.kind, mark)) not in totals:
                    totals[key] = Vote(vote.notation)
                totals[key].ballots += vote.ballots
        for name, vote in self.unsettled().items():
            if mark := self._decide(name, vote, totals[vote.notation.kind, vote.notation.mark]):
                self.marks[name] = self.origin.marks[name] = mark
        return self.marks

    def unsettled(self) -> dict[str, Vote]:
        return {name: vote for name, vote in self.votes.items() if name not in self.marks}

    def _decide(self, name: str, vote: Vote, total: Vote) -> str | None:
        """Narrow the marks down: by the file's cells, then by the schema, then by default."""
        marks = self._shown(vote, total)
        if len(marks) == 1:
            return marks[0]
        if self._are_stored_numbers(vote):
            return "."
        if vote.notation.mark in marks:
            return vote.notation.mark
        if "ymd" in marks and _cannot_be_year_first(vote.forms):
            marks.remove("ymd")
        if unclear := vote.left_open(marks):
            if default := self._default(vote, marks):
                return default
            raise self._question(name, marks, *min(vote.examples[ballot] for ballot in unclear))
        if vote.ballots:  # any of them will do for this file, but the schema learns nothing
            self.origin.marks[name] = marks[0]
        return marks[0] if len(marks) == 1 else None

    def _shown(self, vote: Vote, total: Vote) -> list[str]:
        """The marks that read the most cells of the column, and of those, the most of the other columns."""
        notation, marks = vote.notation, vote.leaders()
        is_number = notation.kind == "number"
        if is_number and notation.votes_alone and (len(marks) == 1 or self._default(vote, marks)):
            return marks
        usual = notation.mark or (self.default_mark if is_number else None)
        # A single outlier cannot change the other cells. A format's default is weaker than a schema.
        allowed = 0 if notation.mark else CELLS_PER_ODD_ONE
        if usual and usual not in marks and _is_outlier(vote, marks[0], usual, vote, allowed):
            marks = [usual, *marks]
        else:  # In a file of one row, a cell of another column is no outlier.
            allowed = max(1, allowed)
        scores = total.scores()
        best = [mark for mark in marks if scores[mark] == max(scores[mark] for mark in marks)]
        if (
            usual
            and usual in marks
            and usual not in best
            and _is_outlier(total, best[0], usual, vote, allowed)
        ):
            return marks
        return best

    def _are_stored_numbers(self, vote: Vote) -> bool:
        """Whether the unclear cells may be a workbook's or JSON's numbers, which reach us as text."""
        if (
            self.origin.dialect.delimiter
            or self.origin.dialect.typed
            or not self.default_mark
            or not vote.forms
        ):
            return False
        return all(re.fullmatch(r"-?\d+\.\d\d1", form) for form in vote.forms)  # they never end in 0

    def _default(self, vote: Vote, marks: list[str]) -> str | None:
        if vote.notation.kind == "date":
            dotted = all(re.match(DOTTED_DATE, form) for form in vote.forms)
            return "dmy" if dotted and "dmy" in marks else None
        if (
            self.default_mark
            or self.origin.dialect.delimiter == ";"
            or any("," in form for form in vote.forms)
        ):
            return self.default_mark
        # Amounts with thousands separators would have some below a thousand, with no point.
        return "." if vote.notation.votes_alone or not vote.has_whole_numbers else None

    def _question(self, name: str, marks: list[str], line: int, cell: str) -> InputError:
        if "." in marks:
            options = " or ".join(option("decimal", mark) for mark in marks)
            doubt = f"a decimal mark or a thousands separator. Give {options}"
        else:
            parts = {"dmy": "the day", "mdy": "the month", "ymd": "the year"}
            options = " or ".join(option("dates", mark) for mark in marks)
            doubt = f"{' or '.join(parts[mark] for mark in marks)} first. Give {options}."
        return self.origin.error(f"{quoted([cell])} could have {doubt}", line, name)


def _is_outlier(evidence: Vote, mark: str, usual: str, column: Vote, allowed: int) -> bool:
    """Whether the only evidence for `mark` is one cell, and it would change over `allowed` others."""
    return evidence.contrary(mark, usual) < 2 and column.left_open([mark, usual]).total() > allowed


def _cannot_be_year_first(forms: set[str]) -> bool:
    """Whether the dates would then span many years, yet keep to a few days in the midst of the month."""
    numbers = [[int(part) for part in re.findall(r"\d+", form)[:3]] for form in forms]
    years, days = {one[0] for one in numbers}, {one[2] for one in numbers}
    if days <= MONTH_ENDS:
        return False
    return max(years) - min(years) > max(MANY_YEARS, 2 * (max(days) - min(days)))
