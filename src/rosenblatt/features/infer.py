"""Deciding what each column of a table holds: quantities, categories, text, or nothing to learn from."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array
from rosenblatt.base.values import Notation
from rosenblatt.features.cells import category_keys, is_missing, quantities
from rosenblatt.features.marks import settle_marks
from rosenblatt.features.notation import find_notation
from rosenblatt.features.sample import Sample
from rosenblatt.features.tokenize import UNSPACED
from rosenblatt.read.table import Batch, unnamed

IDENTIFIER = "identifier"
CATEGORY, TEXT = Notation("category"), Notation("text")
# From this many rows up, values that all differ are too unlikely by chance to need a name that says so.
MANY_ROWS = 100
ALL_DIFFERENT = 0.95  # real tables have a few rows twice
YEARS = range(1500, 2101)

PADDED = r"^0[0-9]+$"
CODE = r"^[A-Za-z0-9_#./:-]*[0-9][A-Za-z0-9_#./:-]*$"
ID_NAME = re.compile(
    r"(?i:(.*[\s_.-])?(id|uuid|guid)|id[\s_.-].*|row[\s_.]?(number|num|no|names?)|unnamed: 0"
    r"|__index_level_\d+__|番号|通し番号|連番|(学籍|出席|顧客|会員|受付|社員|管理|整理|注文|伝票)番号)|.*[a-z]I[dD]|.*[^\x00-\x7f]ID"
)
CODE_NAME = re.compile(r"(?i:(.*[\s_.-]|zip|post|postal)?code|zip)|.*[a-z]Code|.*コード|郵便番号")
# These may be measurements too (NO is a gas, and "prepaid" ends in id), so their values must number the rows.
COUNTER_NAME = re.compile(
    r"(.*[\s_./])?(index|idx|no|nr|num|number|serial|seq|obs|row|#|№)\.?|.{4,}id|.*番号|項番", re.IGNORECASE
)


@dataclass(frozen=True)
class KindFinder:
    """Judges from a sample, and counts in the whole table whatever a sample would get wrong."""

    sample: Sample
    every_batch: Callable[[], Iterable[Batch]]
    rows: int  # in the whole table
    one_file: bool = False

    def find(
        self, names: Sequence[str], categorical: Collection[str], keep_identifiers: bool
    ) -> tuple[dict[str, Notation], dict[str, str]]:
        """The notation of each column that is used, and the reason for each that is left out."""
        found = {
            name: CATEGORY if name in categorical else self._quantity_or_code(name, keep_identifiers)
            for name in names
        }
        with_marks = {name: one for name, one in found.items() if one and one.is_quantity}
        found |= settle_marks(self.every_batch(), with_marks, self.one_file)
        notations, left_out = {}, {}
        for name, notation in found.items():
            notations[name] = notation or self._words(name)
            if (
                not keep_identifiers
                and name not in categorical
                and self._is_identifier(name, notations[name])
            ):
                left_out[name] = IDENTIFIER
        # With nothing else to learn from, only a name is evidence enough.
        if all(name in left_out or self.sample.keys(name).n_unique() == 1 for name in names):
            left_out = {name: reason for name, reason in left_out.items() if ID_NAME.fullmatch(name)}
        return {name: one for name, one in notations.items() if name not in left_out}, left_out

    def _quantity_or_code(self, name: str, keep_identifiers: bool) -> Notation | None:
        """None if the column holds words."""
        notation = find_notation(self.sample.batches, name)
        return (
            CATEGORY
            if notation and notation.kind == "number" and self._is_code(name, keep_identifiers)
            else notation
        )

    def _is_code(self, name: str, keep_identifiers: bool) -> bool:
        """Whether the numbers only name things: by the column's name, or by their leading zeros."""
        named = ID_NAME.fullmatch(name) or CODE_NAME.fullmatch(name)
        if keep_identifiers and ID_NAME.fullmatch(name) and self._distinct_share(name) > 0.5:
            return False  # as categories, they could tell nothing of a new row
        if not named and all(batch.cells[name].dtype != pl.String for batch in self.sample.batches):
            return False
        cells = self.sample.text(name).str.replace(r"\.0$", "")
        digits = cells.filter(cells.str.contains("^[0-9]+$"))
        if len(digits) < 0.9 * int(cells.str.contains("[0-9]").sum()) or not len(digits):
            return False
        # Months, days and minutes are padded to two digits.
        widths = digits.str.len_bytes()
        padded = int((digits.str.contains(PADDED) & (widths > 2)).sum())
        return bool(named) or padded > len(digits) / 10 or (padded > 1 and widths.n_unique() == 1)

    def _words(self, name: str) -> Notation:
        """Text if the cells are long or seldom repeat, and otherwise a category."""
        filled = self._filled_keys(name)
        # The openings of long texts are enough to show that they are long.
        if (length := _mean_words(filled.str.head(100))) >= 4 or (length := _mean_words(filled)) >= 4:
            is_text = filled.n_unique() > min(30, len(filled) / 5)
        else:  # phrases that seldom repeat would tell nothing as categories, however few they are
            is_text = filled.n_unique() > (5 if length >= 1.5 else 30) and self._distinct_share(name) > 0.5
        return Notation("text", by_characters=length < 2) if is_text else CATEGORY

    def _is_identifier(self, name: str, notation: Notation) -> bool:
        if notation.is_quantity:
            return notation.kind == "number" and not notation.unit and self._numbers_the_rows(name, notation)
        if ID_NAME.fullmatch(name):
            return self._distinct_share(name) > 0.5
        named = CODE_NAME.fullmatch(name) or COUNTER_NAME.fullmatch(name) or self._has_blank_name(name)
        filled = self._filled_keys(name)
        if not (named or self.rows >= MANY_ROWS) or 2 * len(filled) < len(self.sample.labels):
            return False
        return (
            filled.str.contains(CODE).sum() >= 0.9 * len(filled)
            and self._distinct_share(name) >= ALL_DIFFERENT
        )

    def _numbers_the_rows(self, name: str, notation: Notation) -> bool:
        """Whether, in each file, they are whole numbers that all differ and nearly fill their range.

        Differing alone proves nothing, since prices do too.
        """
        named = bool(COUNTER_NAME.fullmatch(name)) or self._has_blank_name(name)
        if not named and self.rows < MANY_ROWS:
            return False
        files = [list(same) for _, same in groupby(self.sample.batches, lambda batch: id(batch.origin))]
        for batches in files:
            if not _whole_and_distinct(quantities(batches[0], name, notation)[:200]):  # most columns end here
                return False
            values = np.concatenate([quantities(batch, name, notation) for batch in batches])
            known, rows = values[~np.isnan(values)], len(values) * self.rows / len(self.sample.labels)
            if not _whole_and_distinct(known) or len(known) < 0.9 * len(values):
                return False
            # R and pandas leave the name of their row numbers blank, and those may be a few of many.
            fills = np.ptp(known) < 2 * rows and (
                named or not (known.min() in YEARS and known.max() in YEARS)
            )
            if not (fills or self._has_blank_name(name) or self._are_serial_numbers(name, values)):
                return False
        return self._distinct_share(name) * len(files) >= ALL_DIFFERENT

    def _has_blank_name(self, name: str) -> bool:
        return name == unnamed(0) and unnamed(1) not in self.sample.batches[0].cells.columns

    def _are_serial_numbers(self, name: str, values: Array) -> bool:
        """Whether these are long numbers that open a table with no header, beside many measurements."""
        first, labels = self.sample.batches[0], self.sample.labels
        if name != unnamed(0) or len(values) != len(labels) or not np.median(values) >= 100_000:
            return False
        others = [first.cells[other].cast(pl.Float64, strict=False) for other in first.cells.columns[1:40]]
        if sum(bool((column != column.round()).any()) for column in others) < max(8, len(others) - 1):
            return False
        # They say nothing of the class, so within a class their ranks look random.
        ranks, sizes = values.argsort().argsort() / len(values) - 0.5, np.bincount(labels).clip(1)
        return all(
            np.abs(np.bincount(labels, part) / sizes).max() < 0.1 for part in (ranks, np.abs(ranks) - 0.25)
        )

    def _filled_keys(self, name: str) -> pl.Series:
        keys = self.sample.keys(name)
        distinct = keys.unique()
        gaps = distinct.filter(is_missing(distinct) | (distinct == ""))
        return keys.filter(~keys.is_in(gaps.implode())) if len(gaps) else keys

    def _distinct_share(self, name: str) -> float:
        """The number of different values for each filled cell of the whole table.

        Values repeat less in a sample than in the whole, so the sample's values are counted there.
        """
        filled = self._filled_keys(name).rename("key")
        share = filled.n_unique() / max(1, len(filled))
        if self.rows == len(self.sample.labels) or share < 0.5:
            return share
        values, totals = filled.unique().to_frame(), np.zeros(filled.n_unique())
        for batch in self.every_batch():
            counts = category_keys(batch, name).rename("key").value_counts()
            totals += (
                values.join(counts, "key", "left", maintain_order="left")["count"].fill_null(0).to_numpy()
            )
        return float((1 / filled.replace_strict(values["key"], totals).to_numpy()).mean())


def _mean_words(texts: pl.Series) -> float:
    """Three characters of a script without spaces count as a word. Each distinct text is searched once."""
    distinct, times = texts.rename("text").value_counts()
    spaces, unspaced = (
        int((distinct.str.count_matches(pattern).cast(pl.Int64) * times).sum())
        for pattern in (r"\s+", f"[{UNSPACED}]")
    )
    return (len(texts) + spaces + unspaced / 3) / max(1, len(texts))


def _whole_and_distinct(values: Array) -> bool:
    known = values[~np.isnan(values)]
    return np.array_equal(known, np.rint(known)) and len(np.unique(known)) >= ALL_DIFFERENT * len(known) > 0
