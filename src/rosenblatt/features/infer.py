"""Deciding what each column of a table holds: quantities, categories, text, or nothing to learn from."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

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
CATEGORY = Notation("category")
# In a shorter table, a column may count up or never repeat by chance, so its name must agree.
MANY_ROWS = 100
HARDLY_REPEATS = 0.75  # different values for each cell; a case or an order may take a few rows
# The mean number of characters. Longer texts have words enough, and n-grams would only slow them down.
SHORT_TEXT = 400

PADDED = r"^0[0-9]+$"
CODE = r"^[A-Za-z0-9_#./:-]*[0-9][A-Za-z0-9_#./:-]*$"
# These have the characters of a code, but are measurements: 300g, 120/80, 5ft11in.
MEASUREMENT = r"^[1-9][0-9]{0,3}(\.[0-9]+)?[a-z/:-]{1,3}([0-9]{1,3}(\.[0-9]+)?[a-z]{0,3})?$"
ID_NAME = re.compile(
    r"(?i:(.*[\s_.-])?(id|uuid|guid)|id[\s_.-].*|row[\s_.]?(number|num|no|names?)|unnamed: 0"
    r"|__index_level_\d+__|番号|通し番号|連番|(学籍|出席|顧客|会員|受付|社員|管理|整理|注文|伝票)番号)|.*[a-z]I[dD]|.*[^\x00-\x7f]ID"
)
WHO = re.compile(
    r"(?i)(.*[\s_.-])?(customer|client|user|patient|subject|participant|person|speaker|author|student|member"
    r"|account|household|device|session)([\s_.-]?name)?|顧客|患者|会員|話者|被験者|利用者|ユーザー?"
)
CODE_NAME = re.compile(r"(?i:(.*[\s_.-]|zip|post|postal)?code|zip)|.*[a-z]Code|.*コード|郵便番号")
# These may name measurements too, such as the gas NO or a Reynolds number, so the values must agree.
NUMBERING_NAME = re.compile(
    r"((.*[\s_./])?(no|nr|num|number|serial|#|№)|index|idx|seq|obs|row)\.?|.*番号|項番", re.IGNORECASE
)


@dataclass(frozen=True)
class KindFinder:
    """Judges from a sample, and counts in the whole table whatever a sample would get wrong."""

    sample: Sample
    every_batch: Callable[[], Iterable[Batch]]
    rows: int  # in the whole table
    as_read: Iterable[Batch]  # also has the rows with no label, or of a class that was not picked
    one_file: bool = False

    def find(
        self,
        names: Sequence[str],
        categorical: Collection[str],
        text: Collection[str],
        keep_identifiers: bool,
    ) -> tuple[dict[str, Notation], dict[str, str]]:
        """The notation of each column that is used, and the reason for each that is left out."""
        found = {
            name: CATEGORY if name in categorical else self._quantity_or_code(name, keep_identifiers)
            for name in names
            if name not in text
        }
        with_marks = {name: one for name, one in found.items() if one and one.is_quantity}
        found |= settle_marks(self.every_batch(), with_marks, self.one_file)
        notations = {name: found.get(name) or self._words(name, name in text) for name in names}
        judged = [] if keep_identifiers else [name for name in found if name not in categorical]
        left_out = {name: IDENTIFIER for name in judged if self._is_identifier(name, notations[name])}
        # With nothing else to learn from, only a name is evidence enough.
        if all(name in left_out or self.sample.keys(name).n_unique() == 1 for name in names):
            left_out = {name: reason for name, reason in left_out.items() if ID_NAME.fullmatch(name)}
        return {name: one for name, one in notations.items() if name not in left_out}, left_out

    def _quantity_or_code(self, name: str, keep_identifiers: bool) -> Notation | None:
        """None if the column holds words."""
        notation = find_notation(self.sample.batches, name)
        is_code = notation and notation.kind == "number" and self._is_code(name, keep_identifiers)
        return CATEGORY if is_code else notation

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

    def _words(self, name: str, declared_text: bool) -> Notation:
        """Text if the cells are long or seldom repeat, and otherwise a category."""
        filled = self._filled_keys(name)
        # The openings of long texts are enough to show that they are long.
        if (length := _mean_words(filled.str.head(100))) >= 4 or (length := _mean_words(filled)) >= 4:
            is_text = filled.n_unique() > min(30, len(filled) / 5)
        else:  # phrases that seldom repeat would tell nothing as categories, however few they are
            is_text = filled.n_unique() > (5 if length >= 1.5 else 30) and self._distinct_share(name) > 0.5
        if not (is_text or declared_text):
            return CATEGORY
        is_short = filled.str.len_chars().cast(pl.Int64).sum() <= SHORT_TEXT * len(filled)
        return Notation("text", by_characters=length < 2, ngrams=is_short, one_i=True)

    def _is_identifier(self, name: str, notation: Notation) -> bool:
        """Whether its name says so, it counts the rows, or it holds codes that hardly repeat."""
        # R and pandas leave the name of their row numbers blank.
        blank = name == unnamed(0) and unnamed(1) not in self.sample.batches[0].cells.columns
        is_id = bool(ID_NAME.fullmatch(name))
        named = is_id or blank or bool(NUMBERING_NAME.fullmatch(name))
        if not notation.is_quantity:
            if is_id:
                return self._distinct_share(name) > 0.5
            judged = named or bool(CODE_NAME.fullmatch(name)) or self.rows >= MANY_ROWS
            return judged and self._holds_codes(name) and self._distinct_share(name) >= HARDLY_REPEATS
        if notation.kind != "number" or notation.unit or not (named or self.rows >= MANY_ROWS):
            return False
        opening = _known(self.sample.batches[0], name, notation)[:200]
        if (opening % 1).any() or len(set(opening)) <= len(opening) / 2:  # Most columns end here.
            return False
        if (np.diff(opening) > 0).all() and self._counts_the_rows(name, notation):
            return True
        values = np.concatenate([_known(batch, name, notation) for batch in self.sample.batches])
        if (values % 1).any() or 2 * len(values) < len(self.sample.labels):
            return False
        if is_id or blank or _are_serial_numbers(values):
            return self._distinct_share(name) >= HARDLY_REPEATS
        return named and bool(np.ptp(values) < 2 * self.rows) and self._distinct_share(name) >= 0.95

    def _counts_the_rows(self, name: str, notation: Notation) -> bool:
        """Whether it runs 0, 1, 2… or 1, 2, 3… in order. It may skip a few, and start again in each file."""
        last, origin, skips = np.nan, None, 0
        for batch in self.as_read:
            if len(values := _known(batch, name, notation)):
                if batch.origin is not origin and values[0] in (0, 1):
                    last = values[0] - 1
                steps = np.diff(values, prepend=last)
                last, origin, skips = values[-1], batch.origin, skips + int((steps != 1).sum())
                if not (steps >= 1).all() or skips > self.rows / 20:
                    return False
        return bool(last > 0)

    def _holds_codes(self, name: str) -> bool:
        filled = self._filled_keys(name)
        return (
            2 * len(filled) >= len(self.sample.labels)
            and filled.str.contains(CODE).sum() >= 0.9 * len(filled)
            and filled.str.contains(MEASUREMENT).sum() < len(filled) / 2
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
            found = values.join(counts, "key", "left", maintain_order="left")
            totals += found["count"].fill_null(0).to_numpy()
        return float((1 / filled.replace_strict(values["key"], totals).to_numpy()).mean())


def _mean_words(texts: pl.Series) -> float:
    """Three characters of a script without spaces count as a word. Each distinct text is searched once."""
    distinct, times = texts.rename("text").value_counts()
    spaces, unspaced = (
        int((distinct.str.count_matches(pattern).cast(pl.Int64) * times).sum())
        for pattern in (r"\s+", f"[{UNSPACED}]")
    )
    return (len(texts) + spaces + unspaced / 3) / max(1, len(texts))


def _known(batch: Batch, name: str, notation: Notation) -> Array:
    values = quantities(batch, name, notation)
    return values[np.isfinite(values)]


def _are_serial_numbers(values: Array) -> bool:
    """Whether numbers of several lengths begin alike, as 8670, 842302 and 84300903 do.

    An amount that spans several powers of ten passes through every first digit on its way.
    """
    powers = np.log10(values.clip(1)).astype(int)
    common_lengths = (np.bincount(powers) >= len(values) / 20).sum()
    return bool(common_lengths >= 3) and len(np.unique(values // 10.0**powers)) <= 2
