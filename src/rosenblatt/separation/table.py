"""From a table to exact problems. Values stay as they were typed: nothing is standardised or filled in."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import accumulate
from typing import Self

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array, Matrix, dense
from rosenblatt.base.reporter import note, option, warn
from rosenblatt.base.text import count, listing
from rosenblatt.dataset.dataset import Rows
from rosenblatt.dataset.schema import as_sample
from rosenblatt.features.cells import exact_quantities, quantities, refuse_infinite
from rosenblatt.features.columns import UNITS
from rosenblatt.features.encoder import ALWAYS_DENSE, describe_left_out
from rosenblatt.features.kinds import CONSTANT, Sample
from rosenblatt.features.learn import commonest_spellings, count_values
from rosenblatt.features.schema import Schema
from rosenblatt.features.tokens import terms
from rosenblatt.features.values import HUGE_EXPONENT, LONGEST_NUMBER, TOO_LONG, Notation
from rosenblatt.proof.problem import Exact, Problem, Row, exactly
from rosenblatt.read.formats.libsvm import PAIRS
from rosenblatt.read.table import Batch, Origin

DESCRIPTIONS = {
    "number": "Numbers, as typed",
    "date": "Dates, as days since 1970",
    "time": "Times, as seconds",
    "category": "Categories, one-hot",
    "text": "Text, as 1 or 0 for each term",
}
GAP = "(missing)"  # the level of a category's gaps
SHORT_DECIMAL = re.compile(r"-?[0-9.]{1,15}")  # so short that its float gives it back exactly


@dataclass(frozen=True)
class Block:
    """The features that one column becomes. A row is made exact only when a proof asks for it."""

    kind: str
    features: list[str]
    floats: Matrix  # NaN where a number is missing
    row: Callable[[int], Row]
    levels: list[str] = field(default_factory=list)  # of a category, or the terms of a text
    typed: Callable[[], pl.Series] | None = None  # the cells of a number, date or time

    @cached_property
    def as_printed(self) -> bool:
        """Whether each value is the shortest decimal of its float, as any of up to 15 digits is."""
        if self.typed is None:
            return self.kind in ("category", "text")
        known = self.typed().filter(~np.isnan(self.floats[:, 0]))
        return self.kind == "number" and known.str.contains(r"^\s*[-+]?[0-9.,]{1,15}\s*$").all()

    def cell(self, row: int) -> str:
        """A number, date or time as it was typed."""
        assert self.typed
        return str(self.typed()[int(row)])

    def by_value(self, rows: Array) -> dict[Exact, list[int]]:
        """Places in `rows`, grouped by their exact value. Each spelling is read only once."""
        assert self.typed
        cells = pl.DataFrame({"cell": self.typed()[rows], "float": self.floats[rows, 0]}).with_row_index()
        groups = defaultdict[Exact, list[int]](list)
        for places in cells.group_by("cell", "float", maintain_order=True).agg("index")["index"].to_list():
            groups[self.row(int(rows[places[0]]))[0]] += places
        return groups


@dataclass(frozen=True)
class Question:
    """Can a plane put the first side below it, and the second above?"""

    sides: tuple[str, str]
    problem: Problem
    lines: Array  # of each row of the problem, in the file
    rows: Array  # and in the table
    against_rest: bool


@dataclass(frozen=True)
class ExactTable:
    """Some rows of a table, with their values exactly as they were typed."""

    origin: Origin
    label: str
    class_names: list[str]
    labels: Array
    lines: Array  # of each row, in the file
    blocks: dict[str, Block]
    left_out: dict[str, str]  # columns, with the reason for each
    X: Matrix
    complete: Array  # whether each row has all of its numbers
    dropped_lines: list[int] = field(default_factory=list)  # of rows that `of_complete_cases` took out

    @classmethod
    def of(cls, rows: list[Rows], schema: Schema, origin: Origin, several_files: bool = False) -> Self:
        every, left_out = as_sample(rows), schema.left_out
        if every.batches[0].matrix is not None:
            blocks = {"features": _indexed(every.batches)}
        else:
            blocks = {name: _block(every, name, notation) for name, notation in schema.notations.items()}
            constant = [name for name, block in blocks.items() if _is_constant(block)]
            if len(constant) < len(blocks):  # equal rows with different labels still deserve their proof
                left_out = left_out | dict.fromkeys(constant, CONSTANT)
                blocks = {name: block for name, block in blocks.items() if name not in left_out}
        if not blocks:
            raise origin.error(f"only identifiers are left. To use one, name it in {option('features')}.")
        names, lines = (
            list(map(str, schema.classes)),
            np.concatenate([batch.lines for batch in every.batches]),
        )
        if several_files:  # each has a line 2, so the rows are counted through them all
            origin, lines = replace(origin, unit="row"), np.concatenate([part.numbers for part in rows]) + 1
        X = _side_by_side(list(blocks.values()))
        complete = ~np.isnan(X @ np.zeros(X.shape[1]))
        return cls(origin, schema.label, names, every.labels, lines, blocks, left_out, X, complete)

    @classmethod
    def of_complete_cases(cls, rows: list[Rows], schema: Schema, origin: Origin, several_files: bool) -> Self:
        """Without the rows that have a gap in any column used, and so without a level for gaps."""
        table = cls.of(rows, schema, origin, several_files)
        kept = table.complete.copy()
        for name, block in table.blocks.items():
            if block.kind in ("category", "text"):
                kept &= (as_sample(rows).keys(name) != "").to_numpy()
        if kept.all() or not kept.any():
            return replace(table, complete=kept)
        parts = np.split(kept, list(accumulate(len(part.labels) for part in rows[:-1])))
        rows = [part.take(wanted) for part, wanted in zip(rows, parts, strict=True) if wanted.any()]
        return replace(cls.of(rows, schema, origin, several_files), dropped_lines=table.lines[~kept].tolist())

    def columns(self) -> Iterator[tuple[str, Block, int]]:
        """Each column's name and block, and the number of its first feature."""
        starts = accumulate((len(block.features) for block in self.blocks.values()), initial=0)
        return zip(self.blocks, self.blocks.values(), starts, strict=False)

    @property
    def features(self) -> list[str]:
        return [name for block in self.blocks.values() for name in block.features]

    @property
    def classes(self) -> list[int]:
        """Those that have a complete row."""
        return [int(k) for k in np.unique(self.labels[self.complete])]

    @property
    def incomplete_lines(self) -> list[int]:
        return self.dropped_lines + [int(line) for line in self.lines[~self.complete]]

    def row(self, i: int) -> Row:
        return {
            start + j: value
            for _, block, start in self.columns()
            for j, value in block.row(i).items()
            if value
        }

    def problem(self, rows: Array, above: int = 0) -> Problem:
        """On these complete rows, one class against the others."""
        X = self.X if len(rows) == len(self.labels) else self.X[rows]
        signs = np.where(self.labels[rows] == above, 1, -1).astype(np.int8)
        as_printed = np.array([block.as_printed for block in self.blocks.values() for _ in block.features])
        return Problem.of_floats(X, signs, lambda i: self.row(int(rows[i])), as_printed)

    def question(self, below: int | None, above: int) -> Question:
        """One class against another, or against the rest if `below` is None."""
        rows = np.flatnonzero(self.complete & (below is None or np.isin(self.labels, [below, above])))
        sides = "the rest" if below is None else self.class_names[below], self.class_names[above]
        return Question(sides, self.problem(rows, above), self.lines[rows], rows, below is None)

    def report(self) -> None:
        """Say what each column became, and warn of what was left out."""
        groups = defaultdict(list)
        for name, block in self.blocks.items():
            groups[DESCRIPTIONS[block.kind]].append(name)
        note(" ".join(f"{kind}: {listing(names)}." for kind, names in groups.items()))
        for sentence in describe_left_out(self.left_out):
            warn(sentence)
        if lines := self.incomplete_lines:
            where = f"{self.origin.unit}{'s' * (len(lines) > 1)} {listing(lines, 20)}"
            gap = "a gap" if self.dropped_lines else "a missing number"
            warn(f"Left out {count(len(lines), 'row')} with {gap}: {where}.")


def _block(rows: Sample, name: str, notation: Notation) -> Block:
    if notation.is_quantity:
        return _quantities(rows.batches, name, notation)
    if notation.kind == "text":
        found = terms(rows.text(name), notation.by_characters).unique()
        return _indicators(
            "text", f"{name} has '{{}}'", found["row"].to_numpy(), found["term"], len(rows.labels)
        )
    written = count_values(rows.batches, [name], most=len(rows.labels))[name]["key"]
    keys = rows.keys(name).replace(written, commonest_spellings(written)).replace("", GAP)
    return _indicators("category", f"{name} = {{}}", np.arange(len(keys)), keys, len(keys))


def _quantities(batches: Sequence[Batch], name: str, notation: Notation) -> Block:
    exact = [exact_quantities(batch, name, notation) for batch in batches]
    floats = [quantities(batch, name, notation) for batch in batches]
    for values, batch in zip(floats, batches, strict=True):
        refuse_infinite(values, batch, name)
    starts = list(accumulate(map(len, batches), initial=0))

    cells = [batch.cells[name] for batch in batches]

    def row(i: int) -> Row:
        place = bisect(starts, i) - 1
        i = int(i) - starts[place]
        # A proof may need every row, and the full rules of reading are ten times as slow.
        if notation.kind == "number" and SHORT_DECIMAL.fullmatch(str(cells[place][i])):
            return {0: exactly(floats[place].item(i))}
        return {0: exact[place](i)}

    @cache
    def typed() -> pl.Series:
        return pl.concat([part.cast(pl.String) for part in cells])

    features = [name + UNITS[notation.kind]]
    return Block(notation.kind, features, np.concatenate(floats)[:, None], row, typed=typed)


def _indicators(kind: str, pattern: str, rows: Array, keys: pl.Series, height: int) -> Block:
    """A feature for each distinct key, which is 1 in the rows that have it."""
    import scipy.sparse

    before, _, after = pattern.rpartition("{}")
    levels = keys.unique().sort().to_list()
    names = [before + level + after for level in levels]
    places = keys.rank("dense").to_numpy().astype(np.int64) - 1
    ones = scipy.sparse.csr_array((np.ones(len(rows)), (rows, places)), shape=(height, len(names)))
    return Block(
        kind,
        names,
        ones,
        lambda i: dict.fromkeys(ones.indices[ones.indptr[i] : ones.indptr[i + 1]].tolist(), 1),
        levels,
    )


def _is_constant(block: Block) -> bool:
    if not isinstance(block.floats, np.ndarray):
        return bool(block.floats.nnz == np.prod(block.floats.shape))
    known = np.flatnonzero(~np.isnan(block.floats))
    if not len(known):
        return True
    first = block.row(int(known[0]))
    return np.ptp(block.floats[known]) == 0 and all(block.row(i) == first for i in known.tolist())


def _indexed(batches: Sequence[Batch]) -> Block:
    """The features of a libsvm file. Only the indices that occur take up room."""
    import scipy.sparse

    whole = scipy.sparse.vstack([batch.matrix for batch in batches], format="csr")
    indices, places = np.unique(whole.indices, return_inverse=True)
    if not len(indices):
        raise batches[0].origin.error("no row has a feature.")
    X = scipy.sparse.csr_array((whole.data, places, whole.indptr), shape=(whole.shape[0], len(indices)))
    typed = pl.concat([_typed_pairs(batch) for batch in batches])

    def row(i: int) -> Row:
        pairs = (pair.split(":") for pair in typed[i].split())
        return {int(np.searchsorted(indices, int(index))): Fraction(value) for index, value in pairs}

    return Block("number", [f"feature {index}" for index in indices], X, row)


def _typed_pairs(batch: Batch) -> pl.Series:
    pairs = batch.cells[PAIRS]
    longest = pairs.str.extract_all(r"\S{100,}").list.eval(pl.element().str.len_bytes()).list.max()
    absurd = pairs.str.contains(f":[-+0-9.]*{HUGE_EXPONENT}") | (longest.fill_null(0) > LONGEST_NUMBER)
    if absurd.any():
        raise batch.origin.error(f"a number {TOO_LONG}", int(batch.lines[absurd.arg_true()[0]]))
    return pairs


def _side_by_side(blocks: Sequence[Block]) -> Matrix:
    width = sum(len(block.features) for block in blocks)
    if width <= max(ALWAYS_DENSE, 4 * len(blocks)):
        return np.ascontiguousarray(np.vstack([dense(block.floats).T for block in blocks]).T)
    import scipy.sparse

    return scipy.sparse.hstack([scipy.sparse.csr_array(block.floats) for block in blocks], format="csr")
