"""Stricter tests, for tables whose rows are not independent.

A random split flatters a model if a customer has rows on both sides, or if neighbours in time are alike.
So the model is cross-validated once with shuffled rows, and again in each way that keeps such rows apart.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Literal

import numpy as np

from rosenblatt.base.arrays import Array, Block, stack
from rosenblatt.base.hashing import uniform
from rosenblatt.base.reporter import option, warn
from rosenblatt.base.text import percent, quoted
from rosenblatt.dataset.dataset import Rows
from rosenblatt.dataset.encoded import EncodedRows
from rosenblatt.dataset.row_roles import ages, group_hashes
from rosenblatt.dataset.sampling import as_sample
from rosenblatt.dataset.split import Split
from rosenblatt.features.batch import BatchEncoder
from rosenblatt.features.infer import CODE, CODE_NAME, ID_NAME, NUMBERING_NAME, WHO
from rosenblatt.model.kinds import KINDS
from rosenblatt.show.words import Phrase, translatable
from rosenblatt.training.fitting import Fitter
from rosenblatt.training.prepare import Prepared
from rosenblatt.training.validation import FOLDS, Parts, dealt_parts, shuffled_parts

CLEAR_GAP, STANDARD_ERRORS = 0.05, 3  # A test is clearly lower if it passes both.
MIN_GROUPS, MAX_COLUMNS, LATEST_SHARE = 10, 2, 0.2
# These bound the time: the rows, their values times the neurons, and the rows shown in one fit.
MAX_ROWS, MAX_NONLINEAR_ROWS, MIN_ROWS, MAX_WORK, MAX_STEPS = 5000, 1500, 1000, 1_500_000, 30_000
RUN_LENGTH = 250  # A sample of a large table takes runs of neighbouring rows.


@dataclass(frozen=True)
class StrictTest:
    """The accuracy on rows that were kept apart from the training rows by their order, group or time."""

    by: Literal["order", "group", "time"]
    column: str | None
    accuracy: float
    is_lower: bool  # whether it is clearly below that of a random split

    @property
    def where(self) -> Phrase:
        if self.by == "order":
            return Phrase("otherStretches")
        name = quoted([self.column])
        return Phrase("unseenGroups", name) if self.by == "group" else Phrase("latestRows", name)

    @property
    def remedy(self) -> Phrase:
        """How to make this test the headline."""
        if self.by == "order":
            return Phrase("nameGroupOrTime", option("group"), option("time"))
        return Phrase("giveOption", option(self.by, self.column))

    def warning(self, headline: float) -> str:
        where = Phrase("otherPeople", self.where) if self.by == "order" else self.where
        return translatable(
            Phrase("mayNotHold", percent(headline), where, percent(self.accuracy), self.remedy)
        )


def strict_tests(
    data: Prepared, fitter: Fitter, split: Split, sides: Sequence[EncodedRows], headline: float
) -> list[StrictTest]:
    """Each stricter test that the table allows, the lowest first.

    `sides` are the training rows and the held-out rows of the `split`, and `headline` is the test accuracy.
    """
    share = _sample_share(data, fitter)
    if fitter.kind == "perceptron" and share < 1:
        epochs = fitter.options.epochs or max(1, round(MAX_STEPS / (share * len(data.dataset))))
        fitter = replace(fitter, options=replace(fitter.options, epochs=epochs))

    @cache
    def sample(group: str | None) -> tuple[list[Rows], Block, Array]:
        rows = list(_sampled_rows(data, share, group, fitter.options.seed))
        block = _encoded(data, fitter, rows) if share < 1 else _in_file_order(data, split, sides, rows)
        return rows, block, _right_answers(fitter, block, shuffled_parts(block, fitter.options.seed))

    tests = []
    for by, column, parts_of in _splits(data):
        rows, block, shuffled = sample(column if by == "group" and share < 1 else None)
        strict = _right_answers(fitter, block, parts_of(rows))
        if min(np.isfinite(strict).sum(), np.isfinite(shuffled).sum()) < 2 * FOLDS:
            continue
        (low, low_error), (high, high_error) = (
            _mean_and_error(strict, block),
            _mean_and_error(shuffled, block),
        )
        gap = min(high, headline) - low
        is_lower = gap > CLEAR_GAP and high - low > STANDARD_ERRORS * np.hypot(low_error, high_error)
        if share < 1 and not is_lower:  # A sample teaches less than the table, so only its gap carries over.
            low = float(np.clip(headline - (high - low), 0, 1))
        tests.append(StrictTest(by, column, low, bool(is_lower)))
    return sorted(tests, key=lambda test: test.accuracy)


def clearly_lower(tests: list[StrictTest]) -> list[StrictTest]:
    """A test that names a column says more than the one in file order, so it takes that one's place."""
    lower = [test for test in tests if test.is_lower]
    return [test for test in lower if test.column] or lower


def warn_of_strict_tests(tests: list[StrictTest], headline: float) -> None:
    for test in clearly_lower(tests):
        warn(test.warning(headline))


def _splits(
    data: Prepared,
) -> Iterator[tuple[Literal["order", "group", "time"], str | None, Callable[[list[Rows]], Parts]]]:
    yield "order", None, lambda rows: ordered_parts(as_sample(rows).labels)
    for name in _repeating_identifiers(data)[:MAX_COLUMNS]:
        yield "group", name, partial(_group_parts, name)
    dates = [name for name, notation in data.schema.notations.items() if notation.kind == "date"]
    for name in dates[:MAX_COLUMNS]:
        yield "time", name, partial(_latest_part, data, name)


def ordered_parts(labels: Array) -> Parts:
    """Each class is cut into stretches of the file, and each fold holds out one stretch of every class."""
    by_class, fold_of = np.argsort(labels, kind="stable"), np.empty(len(labels), int)
    turns = np.arange(len(labels)) % FOLDS
    fold_of[by_class] = turns[np.lexsort((turns, labels[by_class]))]
    return [(np.flatnonzero(fold_of != number), np.flatnonzero(fold_of == number)) for number in range(FOLDS)]


def _group_parts(name: str, rows: list[Rows]) -> Parts:
    return dealt_parts(np.concatenate([group_hashes(part.batch, name) for part in rows]))


def _latest_part(data: Prepared, name: str, rows: list[Rows]) -> Parts:
    keys = np.concatenate([ages(part.batch, name, data.schema.notations[name]) for part in rows])
    is_latest = keys < np.sort(keys)[round(LATEST_SHARE * len(keys))]
    return [(np.flatnonzero(~is_latest), np.flatnonzero(is_latest))]


def _repeating_identifiers(data: Prepared) -> list[str]:
    """The columns that name who or what a row is about, by their own name or by holding codes."""
    sample, found = as_sample(data.sample), []
    for name in data.dataset.roles.features:
        notation = data.schema.notations.get(name)
        is_named = any(pattern.fullmatch(name) for pattern in (ID_NAME, WHO))
        if not is_named and (CODE_NAME.fullmatch(name) or (notation and notation.kind != "category")):
            continue
        values = sample.keys(name).unique()
        holds_codes = NUMBERING_NAME.fullmatch(name) or values.str.contains(f"^[A-Za-z]{CODE[1:]}").all()
        if (is_named or holds_codes) and MIN_GROUPS <= len(values) <= 0.9 * len(sample.labels):
            found.append((not is_named, name))
    return [name for _, name in sorted(found)]


def _sample_share(data: Prepared, fitter: Fitter) -> float:
    values_a_row: float = fitter.encoder.width
    if fitter.encoder.sparse:
        values_a_row = sum(column.frequencies().sum() for column in fitter.encoder.columns)
    most = MAX_ROWS if KINDS[fitter.kind].linear else MAX_NONLINEAR_ROWS
    rows = np.clip(MAX_WORK / (values_a_row * fitter.classes), MIN_ROWS, most)
    return float(min(1, rows / len(data.dataset)))


def _sampled_rows(data: Prepared, share: float, group: str | None, seed: int) -> Iterator[Rows]:
    """Whole groups or runs of rows, since a thin sample would hide how alike they are."""
    total = len(data.dataset)
    runs = max(1, round(share * total / RUN_LENGTH))
    few_groups = group and len(as_sample(data.sample).keys(group).unique()) * share < 2 * MIN_GROUPS
    for rows in data.dataset.rows("Testing"):
        if group:  # A few large groups keep many rows each in a thin sample.
            chosen = uniform(rows.numbers if few_groups else group_hashes(rows.batch, group), seed) < share
        else:
            chosen = rows.numbers * runs / total % 1 < share
        if chosen.any():
            yield rows.take(chosen)


def _encoded(data: Prepared, fitter: Fitter, rows: list[Rows]) -> Block:
    encode = BatchEncoder(fitter.encoder, data.schema.notations, tokenized=data.tokenized)
    return Block.concatenated([data.dataset.block(part, encode(part.batch)) for part in rows])


def _in_file_order(data: Prepared, split: Split, sides: Sequence[EncodedRows], rows: list[Rows]) -> Block:
    """Every row of the table. The two sides are put back together, which spares encoding them again."""
    is_held = np.concatenate([split.held(part) for part in rows])
    X = stack([block.X for side in sides for block in side.in_order()])
    in_order = X[np.argsort(np.argsort(is_held, kind="stable"))]
    return Block.concatenated([data.dataset.block(part, None) for part in rows], in_order)


def _right_answers(fitter: Fitter, block: Block, parts: Parts) -> Array:
    """For each row, 1 if the fold that held it out was right, 0 if it was wrong, and NaN if none did."""
    right = np.full(len(block.labels), np.nan)
    for kept, held in parts:
        if len(kept) and len(held):
            right[held] = fitter.fit_fold(block.take(kept)).class_numbers(block.X[held]) == block.labels[held]
    return right


def _mean_and_error(right: Array, block: Block) -> tuple[float, float]:
    """The accuracy of the rows that were tested, and its standard error."""
    tested = np.isfinite(right)
    weights = np.ones(tested.sum()) if block.weights is None else block.weights[tested]
    accuracy = float(np.average(right[tested], weights=weights))
    return accuracy, float(np.sqrt(accuracy * (1 - accuracy) * (weights @ weights)) / weights.sum())
