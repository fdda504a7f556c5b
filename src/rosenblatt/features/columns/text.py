"""Free text: each term becomes a TF-IDF feature. `tokenize.py` says what a term is."""

from __future__ import annotations

import dataclasses
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import msgspec
import numpy as np
from msgspec.structs import replace

from rosenblatt.base.arrays import Array
from rosenblatt.base.lazy import pl, sparse
from rosenblatt.base.limits import MAX_WEIGHTS
from rosenblatt.base.text import quoted
from rosenblatt.base.values import Notation
from rosenblatt.features.cells import commonest
from rosenblatt.features.columns.base import (
    EMPTY_CELL,
    CellEncoder,
    Column,
    Entries,
    Positive,
    RowFeatures,
    Transform,
    require_distinct,
)
from rosenblatt.features.exact import ExactColumn
from rosenblatt.features.row_cells import RowMarks, cell_text
from rosenblatt.features.term_counts import TermCounter, TokenizedTexts
from rosenblatt.features.tokenize import FRAGMENT, text_terms, word_fragments

if TYPE_CHECKING:
    from rosenblatt.features.drift import Drift
    from rosenblatt.features.sample import Sample, TrainingRows
    from rosenblatt.read.table import Batch

MAX_TERMS = 200_000
MAX_ONLINE_TERMS = 2 * MAX_TERMS  # A full vocabulary must still have room for corrections.
# From this many rows up, a term must occur in two rows, because one that occurs once can only be memorised.
MIN_ROWS_FOR_REPEATS = 200
# A word has several fragments, which at full weight would drown out the words and pairs.
FRAGMENT_WEIGHT = 0.7


class Text(Column, tag="text", frozen=True):
    """Text as TF-IDF: (1 + log count) · idf for each term, with each row scaled to length 1."""

    by_characters: bool
    terms: Annotated[list[str], msgspec.Meta(min_length=1)]
    idf: list[Positive] = msgspec.field(name="rarities")  # a fragment's is times FRAGMENT_WEIGHT

    description: ClassVar[str] = "Text, as terms"

    def __post_init__(self) -> None:
        require_distinct(self.terms, self.idf)

    @classmethod
    def fit(cls, name: str, notation: Notation, training: TrainingRows) -> Self | str:
        counts = _document_frequencies(name, training).sort("term")
        if not len(counts):
            return "having no repeated words"
        idf = _idf(counts, len(training.sample.labels))
        return cls(name, notation.by_characters, counts["term"].to_list(), idf)

    def grow(self, notation: Notation, training: TrainingRows, rows_before: int) -> Self:
        """A new term's idf is among all the rows so far, since the earlier ones lacked it, or nearly."""
        counts = _document_frequencies(self.name, training, known=self.terms).sort("term")
        idf = _idf(counts, rows_before + len(training.sample.labels))
        return replace(self, terms=self.terms + counts["term"].to_list(), idf=self.idf + idf)

    def extended(self, added: dict[Any, float]) -> Self:
        return replace(self, terms=[*self.terms, *added], idf=[*self.idf, *added.values()])

    def transformer(self, notation: Notation, tokenized: TokenizedTexts | None) -> Transform:
        return partial(_transform, TermCounter(self.terms, notation, tokenized), np.array(self.idf))

    @classmethod
    def hashes(cls, batch: Batch, name: str, notation: Notation) -> Array:
        return batch.cells[name].cast(pl.String).str.to_lowercase().hash().to_numpy()

    @classmethod
    def exact(cls, name: str, notation: Notation, rows: Sample) -> ExactColumn:
        """Pairs and fragments are left out, since with them almost any labels would be separable."""
        counted = TokenizedTexts(rows.text(name), dataclasses.replace(notation, ngrams=False))
        found = counted.counts.tocoo()
        return ExactColumn.of_indicators(
            "text", partial(_feature_name, name), found.row, counted.terms.gather(found.col), len(rows.labels)
        )

    def features(self) -> list[str]:
        return [_feature_name(self.name, term) for term in self.terms]

    def width(self) -> int:
        return len(self.terms)

    def fragments(self) -> list[int]:
        """The indices of the terms that are fragments of words."""
        return [index for index, term in enumerate(self.terms) if term.startswith(FRAGMENT)]

    def readable_weights(self, weights: Array) -> Array:
        """These weights (neurons × terms), with each fragment's moved to the words that have it."""
        if not (indices := {self.terms[index]: index for index in self.fragments()}):
            return weights
        links = [
            (indices[fragment], index)
            for index, term in enumerate(self.terms)
            if " " not in term and term not in indices
            for fragment in word_fragments(term)
            if fragment in indices
        ]
        (fragments, words), idf = np.array(links, np.intp).reshape(-1, 2).T, np.array(self.idf)
        # Where a word has a value of 1, each of its fragments has the ratio of their idfs.
        values = sparse.csr_array((idf[fragments] / idf[words], (fragments, words)), shape=(len(idf),) * 2)
        readable = np.asarray(weights + weights @ values)
        readable[:, list(indices.values())] = 0
        return readable

    def frequencies(self) -> Array:
        """They follow from the idf, which is 1 − log(frequency)."""
        idf = np.array(self.idf)
        idf[self.fragments()] /= FRAGMENT_WEIGHT
        return np.asarray(np.exp(1 - idf))

    def mean_squares(self) -> Array:
        """They add up to 1, the squared length of a row."""
        unscaled = self.frequencies() * np.square(self.idf)
        return np.asarray(unscaled / unscaled.sum())

    def drift_warnings(self, drift: Drift, new_table: bool) -> list[str]:
        if 2 * drift.known >= drift.filled:
            return []
        return [f"{drift.filled - drift.known:,} of {drift.filled:,} texts had no word that the model knows"]

    def why_unusable(self, drift: Drift) -> str:
        return f"no word of {quoted([self.name])} is one that the model knows"


def _feature_name(column: str, term: str) -> str:
    return f"{column} has '{term}'"


def _document_frequencies(name: str, training: TrainingRows, known: Sequence[str] = ()) -> pl.DataFrame:
    """The new terms that are worth a feature, with the number of rows that have each. Commonest first."""
    texts = training.sample.text(name)
    least = 2 if len(texts) >= MIN_ROWS_FOR_REPEATS else 1
    is_new = ~pl.col("term").is_in(pl.Series(known, dtype=pl.String).implode())
    counts = training.tokenized[name].frequencies(texts).filter(is_new, pl.col("count") >= least)
    return commonest(counts, "term", max(0, _most_terms(training) - len(known)))


def _most_terms(training: TrainingRows) -> int:
    """With very many classes, the texts share half of the limit on weights."""
    classes = int(training.sample.labels.max(initial=0)) + 1
    return min(MAX_TERMS, MAX_WEIGHTS // (2 * classes * len(training.tokenized)))


def _idf(counts: pl.DataFrame, rows: int) -> list[float]:
    """The smoothed inverse document frequency of each counted term."""
    idf = 1 + np.log((1 + rows) / (1 + counts["count"].to_numpy()))
    idf[counts["term"].str.starts_with(FRAGMENT).to_numpy()] *= FRAGMENT_WEIGHT
    return list(idf.round(4).tolist())


def _transform(
    count_terms: TermCounter, idf: Array, batch: Batch, source: str, drift: Drift
) -> list[Entries]:
    counts = count_terms(batch.cells[source]).tocoo()
    values = (1 + np.log(counts.data, dtype=np.float64)) * idf[counts.col]
    lengths = np.sqrt(np.bincount(counts.row, values**2))
    drift.filled += batch.cells[source].count()
    drift.known += int(np.count_nonzero(lengths))
    return [Entries(counts.row, counts.col, values / lengths[counts.row])]


class TextCell(CellEncoder):
    """The one-row form of `Text`."""

    def __init__(self, column: Mapping[str, Any], notation: Notation) -> None:
        super().__init__(column, notation)
        # Each term has its feature's index and its idf.
        self.terms = dict(zip(column["terms"], enumerate(column["rarities"], self.start), strict=True))

    def add(self, value: Any, features: RowFeatures, marks: RowMarks) -> None:
        if (cell := self.cell(value)) is None:
            self.warn(EMPTY_CELL)
            return
        found = list(filter(None, map(self.terms.get, text_terms(cell_text(cell), self.notation))))
        weights: RowFeatures = dict(found)
        if len(weights) < len(found):
            for index, times in Counter(map(itemgetter(0), found)).items():
                if times > 1:
                    weights[index] *= 1 + math.log(times)
        if not (length := math.hypot(*weights.values())):
            self.warn("a text had no word that the model knows")
        for index, weight in weights.items():
            features[index] = weight / length

    def new_keys(self, value: Any) -> list[Any]:
        terms = [] if (cell := self.cell(value)) is None else text_terms(cell_text(cell), self.notation)
        new = [term for term in dict.fromkeys(terms) if term not in self.terms]
        return new[: max(0, MAX_ONLINE_TERMS - len(self.terms))]

    def add_key(self, key: Any, index: int, rows: int) -> float:
        idf = round((1 + math.log((1 + rows) / 2)) * (FRAGMENT_WEIGHT if key.startswith(FRAGMENT) else 1), 4)
        self.terms[key] = index, idf
        return idf
