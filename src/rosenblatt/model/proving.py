"""From a table to exact problems. Numbers stay as they were typed: nothing is standardised or filled in."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np
import polars as pl

from rosenblatt.engine.values import Array, Matrix, dense
from rosenblatt.model.dataset import Dataset
from rosenblatt.proof.problem import Problem, Row
from rosenblatt.tables.cells import category_keys, numbers, plain_numbers
from rosenblatt.tables.columns import Column, Date, FreeText, Number, refuse_infinite
from rosenblatt.tables.encode import ALWAYS_DENSE
from rosenblatt.tables.kinds import CONSTANT, ID_NAME, IDENTIFIER, Sample, learn_column
from rosenblatt.tables.libsvm import PAIRS
from rosenblatt.tables.table import Batch
from rosenblatt.tables.tokens import terms
from rosenblatt.text import count, listing

MILLISECONDS_A_DAY = 86_400_000
# Written out in full, 1e-999999999 would take a gigabyte.
LONGEST_NUMBER, HUGE_EXPONENT = 1000, r"[0-9.][eE][+-]?0*[1-9][0-9]{3}"
TOO_LONG = (
    f"is too long to work with exactly. The limits are {LONGEST_NUMBER:,} digits and an exponent of 999."
)
NUMBERS, DATES = "Numbers, as typed", "Dates, as days since 1970"
CATEGORIES, TEXT = "Categories, one-hot", "Text, as 1 or 0 for each term"


@dataclass(frozen=True)
class Block:
    """The features that one column becomes. A row is made exact only when a proof asks for it."""

    kind: str
    features: list[str]
    floats: Matrix  # NaN where a number is missing
    row: Callable[[int], Row]


@dataclass(frozen=True)
class Question:
    """Can a plane put the first side below it, and the second above?"""

    sides: tuple[str, str]
    problem: Problem
    lines: Array  # of each row of the problem, in the file


@dataclass(frozen=True)
class ExactTable:
    dataset: Dataset
    blocks: dict[str, Block]
    left_out: dict[str, str]  # columns, with the reason for each
    X: Matrix
    complete: Array  # whether each row has all of its numbers

    @classmethod
    def of(cls, dataset: Dataset, kinds: Mapping[str, Column | str]) -> Self:
        """`kinds` gives each column's kind, or why it is left out."""
        if dataset.table.sparse:
            blocks, left_out = {"features": _indexed(dataset)}, {}
        else:
            every = Sample(dataset.batches, dataset.labels)
            left_out = {name: IDENTIFIER for name, kind in kinds.items() if kind == IDENTIFIER}
            blocks = {name: _block(every, name, kind) for name, kind in kinds.items() if name not in left_out}
            constant = [name for name, block in blocks.items() if _is_constant(block)]
            if len(constant) < len(blocks):  # equal rows with different labels still deserve their proof
                left_out |= dict.fromkeys(constant, CONSTANT)
                blocks = {name: block for name, block in blocks.items() if name not in left_out}
        if not blocks:
            raise dataset.table.origin.error("only identifiers are left. To use one, name it in --features.")
        X = _side_by_side(list(blocks.values()))
        return cls(dataset, blocks, left_out, X, ~np.isnan(X @ np.zeros(X.shape[1])))

    @property
    def features(self) -> list[str]:
        return [name for block in self.blocks.values() for name in block.features]

    @property
    def classes(self) -> list[int]:
        """Those that have a complete row."""
        return [int(k) for k in np.unique(self.dataset.labels[self.complete])]

    @property
    def incomplete_lines(self) -> list[int]:
        return [int(line) for line in self.dataset.lines[~self.complete]]

    def row(self, i: int) -> Row:
        row: Row = {}
        start = 0
        for block in self.blocks.values():
            row |= {start + j: value for j, value in block.row(i).items() if value}
            start += len(block.features)
        return row

    def question(self, below: int | None, above: int) -> Question:
        """One class against another, or against the rest if `below` is None."""
        labels, names = self.dataset.labels, self.dataset.classes
        rows = np.flatnonzero(self.complete & (below is None or np.isin(labels, [below, above])))
        X = self.X if len(rows) == len(labels) else self.X[rows]
        signs = np.where(labels[rows] == above, 1, -1).astype(np.int8)
        sides = "the rest" if below is None else str(names[below]), str(names[above])
        problem = Problem.of_floats(X, signs, lambda i: self.row(int(rows[i])))
        return Question(sides, problem, self.dataset.lines[rows])

    def notes(self) -> list[str]:
        groups = defaultdict(list)
        for name, block in self.blocks.items():
            groups[block.kind].append(name)
        for name, why in self.left_out.items():
            groups[f"Left out as {why}"].append(name)
        notes = [" ".join(f"{kind}: {listing(names)}." for kind, names in groups.items())]
        if lines := self.incomplete_lines:
            where = f"{self.dataset.table.origin.unit}{'s' * (len(lines) > 1)} {listing(lines, 20)}"
            notes.append(f"Left out {count(len(lines), 'row')} with a missing number: {where}.")
        return notes


def learn_kinds(dataset: Dataset) -> dict[str, Column | str]:
    if dataset.table.sparse:
        return {}
    sample = dataset.sample(np.arange(len(dataset.labels)), np.random.default_rng(0))
    return {name: learn_column(sample, name, dataset.roles.chosen) for name in dataset.roles.features}


def doubtful_identifiers(dataset: Dataset, kinds: Mapping[str, Column | str]) -> dict[str, Column]:
    """Numbers that only look like identifiers: the name does not say so, and they do not count the rows."""
    every, doubtful = Sample(dataset.batches, dataset.labels), dict[str, Column]()
    for name, kind in kinds.items():
        if kind == IDENTIFIER and not ID_NAME.fullmatch(name):
            values = every.column(numbers, name).to_numpy()
            counts_rows = values[0] in (0, 1) and (np.diff(values) == 1).all()
            if not np.isnan(values).any() and not counts_rows:
                doubtful[name] = Number(name, 0.0, 1.0, [])
    return doubtful


def _block(rows: Sample, name: str, kind: Column | str) -> Block:
    """Only the kind is taken from the sample. Values come from every row, so that no rare one is lost."""
    if isinstance(kind, Date):
        return _dates(rows, name)
    if isinstance(kind, FreeText):
        found = terms(rows.text(name), kind.by_characters).unique()
        return _indicators(
            TEXT, f"{name} has '{{}}'", found["row"].to_numpy(), found["term"], len(rows.labels)
        )
    # What is constant in floats may differ in its twentieth digit.
    if isinstance(kind, Number) or (kind == CONSTANT and rows.column(numbers, name).is_finite().any()):
        return _numbers(rows, name)
    keys = rows.column(category_keys, name).replace("", "(missing)")
    return _indicators(CATEGORIES, f"{name} = {{}}", np.arange(len(keys)), keys, len(keys))


def _typed(batch: Batch, name: str) -> pl.Series:
    cells = batch.cells[name]
    text = plain_numbers(batch, name) if cells.dtype == pl.String else cells.cast(pl.String)
    if (absurd := text.str.contains(HUGE_EXPONENT) | (text.str.len_bytes() > LONGEST_NUMBER)).any():
        absurd &= text.cast(pl.Float64, strict=False).is_not_null()
        if absurd.any():
            raise batch.error(f"{{}} {TOO_LONG}", name, absurd)
    return text


def _numbers(rows: Sample, name: str) -> Block:
    texts = [_typed(batch, name) for batch in rows.batches]
    parts = [text.cast(pl.Float64, strict=False).to_numpy() for text in texts]
    for values, batch in zip(parts, rows.batches, strict=True):
        refuse_infinite(values, batch, name)
    text = pl.concat(texts)
    return Block(NUMBERS, [name], np.concatenate(parts)[:, None], lambda i: {0: Fraction(text[i])})


def _dates(rows: Sample, name: str) -> Block:
    # A time of day is seldom a decimal share of the day, but it is a whole number of milliseconds.
    ticks = np.rint(rows.column(Date.read, name).to_numpy() * MILLISECONDS_A_DAY)
    return Block(
        DATES,
        [f"{name} (days since 1970)"],
        ticks[:, None] / MILLISECONDS_A_DAY,
        lambda i: {0: Fraction(int(ticks[i]), MILLISECONDS_A_DAY)},
    )


def _indicators(kind: str, pattern: str, rows: Array, keys: pl.Series, height: int) -> Block:
    """A feature for each distinct key, which is 1 in the rows that have it."""
    import scipy.sparse

    before, _, after = pattern.rpartition("{}")
    names = [before + key + after for key in keys.unique().sort()]
    places = keys.rank("dense").to_numpy().astype(np.int64) - 1
    ones = scipy.sparse.csr_array((np.ones(len(rows)), (rows, places)), shape=(height, len(names)))
    return Block(
        kind,
        names,
        ones,
        lambda i: dict.fromkeys(ones.indices[ones.indptr[i] : ones.indptr[i + 1]].tolist(), 1),
    )


def _is_constant(block: Block) -> bool:
    if not isinstance(block.floats, np.ndarray):
        return bool(block.floats.nnz == np.prod(block.floats.shape))
    known = np.flatnonzero(~np.isnan(block.floats))
    if not len(known):
        return True
    first = block.row(int(known[0]))
    return np.ptp(block.floats[known]) == 0 and all(block.row(i) == first for i in known.tolist())


def _indexed(dataset: Dataset) -> Block:
    """The features of a libsvm file. Only the indices that occur take up room."""
    import scipy.sparse

    whole = scipy.sparse.vstack([batch.matrix for batch in dataset.batches], format="csr")
    indices, places = np.unique(whole.indices, return_inverse=True)
    if not len(indices):
        raise dataset.table.origin.error("no row has a feature.")
    X = scipy.sparse.csr_array((whole.data, places, whole.indptr), shape=(whole.shape[0], len(indices)))
    typed = pl.concat([_typed_pairs(batch) for batch in dataset.batches])

    def row(i: int) -> Row:
        pairs = (pair.split(":") for pair in typed[i].split())
        return {int(np.searchsorted(indices, int(index))): Fraction(value) for index, value in pairs}

    return Block(NUMBERS, [f"feature {index}" for index in indices], X, row)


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
