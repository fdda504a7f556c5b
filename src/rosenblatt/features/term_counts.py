"""Document-term counts. Tokenising is the slow part, so it is done once, on every core."""

from __future__ import annotations

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rosenblatt.base.arrays import Array, Csr
from rosenblatt.base.lazy import pl, sparse
from rosenblatt.base.values import Notation
from rosenblatt.features.tokenize import column_terms, terms_of_words

PIECE_BYTES = 1 << 19  # of text for a thread to tokenise at once; its terms take many times as much
COUNTS_AT_ONCE = 1_000_000


class Counted(NamedTuple):
    terms: pl.Series
    counts: Csr  # texts × terms


class TokenizedTexts:
    """The sample of a text column, tokenised. It serves to choose the terms, and then to encode."""

    def __init__(self, texts: pl.Series, notation: Notation) -> None:
        self.texts = texts.fill_null("").rechunk()
        pieces = _count_in_pieces(self.texts, notation)
        self.terms = pl.concat(piece.terms for piece in pieces).unique()
        self.counts = _stacked(pieces, self.terms)
        self._hashes, self._rows = np.unique(self.texts.hash().to_numpy(), return_index=True)

    def rows_of(self, texts: pl.Series) -> Array:
        """The row of `counts` for each text, or -1 if it is not in the sample."""
        texts = texts.fill_null("")
        rows = self._rows.take(np.searchsorted(self._hashes, texts.hash().to_numpy()), mode="clip")
        return np.where((self.texts.gather(rows) == texts).to_numpy(), rows, -1)

    def frequencies(self, texts: pl.Series) -> pl.DataFrame:
        """Each term of these texts of the sample, with the count of those that have it."""
        parts = np.array_split(self.rows_of(texts), 1 + self.counts.nnz // COUNTS_AT_ONCE)
        counts = sum(np.bincount(self.counts[rows].indices, minlength=len(self.terms)) for rows in parts)
        return pl.DataFrame({"term": self.terms, "count": counts}).filter(pl.col("count") > 0)


class TermCounter:
    """Counts the terms of a vocabulary. Texts that are `tokenized` already are looked up there."""

    def __init__(self, vocabulary: list[str], notation: Notation, tokenized: TokenizedTexts | None) -> None:
        self.vocabulary, self.notation, self.tokenized = pl.Series(vocabulary), notation, tokenized
        if tokenized:
            self.indices = _indices(tokenized.terms, self.vocabulary)

    def __call__(self, texts: pl.Series) -> Csr:
        """The counts, as texts × vocabulary."""
        # Polars groups terms in no fixed order, and sums must not depend on it. This is the quickest sort.
        return self._unsorted(texts.cast(pl.String)).tocsc().tocsr()

    def _unsorted(self, texts: pl.Series) -> Csr:
        if not self.tokenized:
            return self._count(texts)
        rows = self.tokenized.rows_of(texts)
        is_new = rows < 0
        old = _renumbered(self.tokenized.counts[rows[~is_new]], self.indices, len(self.vocabulary))
        if not is_new.any():
            return old
        both = sparse.vstack([old, self._count(texts.filter(is_new))])
        return both[np.argsort(np.argsort(is_new, kind="stable"))]  # back in the order of the texts

    def _count(self, texts: pl.Series) -> Csr:
        return _stacked(_count_in_pieces(texts, self.notation), self.vocabulary)


def _count_in_pieces(texts: pl.Series, notation: Notation) -> list[Counted]:
    """The counts of one run of texts after another. The runs have about equal numbers of bytes."""
    ends = np.cumsum(texts.str.len_bytes().fill_null(0).to_numpy(), dtype=np.int64)
    cuts = np.searchsorted(ends, np.linspace(0, ends[-1], 2 + ends[-1] // PIECE_BYTES)[1:-1])
    pieces = [texts[start:end] for start, end in pairwise(sorted({0, *cuts.tolist(), len(texts)}))]
    if len(pieces) == 1:
        return [_count_piece(texts, notation)]
    from concurrent.futures import ThreadPoolExecutor  # Loading a model must not wait for it.

    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        return list(pool.map(partial(_count_piece, notation=notation), pieces))


def _count_piece(texts: pl.Series, notation: Notation) -> Counted:
    words, others = (_count_occurrences(found, len(texts)) for found in column_terms(texts, notation))
    if notation.by_characters or notation.ngrams:  # texts × words, times words × their terms
        inside = _count_occurrences(terms_of_words(words.terms, notation), len(words.terms))
        words = Counted(inside.terms, words.counts @ inside.counts)
    counts = sparse.hstack([words.counts, others.counts], format="csr")
    counts.data = counts.data.astype(np.min_scalar_type(counts.data.max(initial=0)))  # usually one byte
    return Counted(pl.concat([words.terms, others.terms]), counts)


def _count_occurrences(occurrences: pl.DataFrame, height: int) -> Counted:
    """From a line (row, term) for each occurrence to a matrix with this many rows."""
    found = occurrences.group_by("term").agg("row")
    rows = found["row"].explode().drop_nulls().to_numpy().astype(np.int32)
    starts = np.append(0, found["row"].list.len().cum_sum()).astype(np.int32)
    counts = sparse.csc_array((np.ones_like(rows), rows, starts), shape=(height, len(found)))
    counts.sum_duplicates()
    return Counted(found["term"], counts.tocsr())


def _stacked(pieces: list[Counted], vocabulary: pl.Series) -> Csr:
    """All their texts × the vocabulary. The list is emptied on the way, to save memory."""
    indices, parts = _indices(pl.concat(piece.terms for piece in pieces), vocabulary), []
    while pieces:
        counts = pieces.pop(0).counts
        parts.append(_renumbered(counts, indices[: counts.shape[1]], len(vocabulary)))
        indices = indices[counts.shape[1] :]
    return sparse.vstack(parts)


def _indices(found: pl.Series, vocabulary: pl.Series) -> Array:
    """The index of each term in the vocabulary, or -1."""
    known = vocabulary.to_frame("term").with_row_index("place")
    indices = found.to_frame("term").join(known, "term", "left", maintain_order="left")["place"]
    return indices.cast(pl.Int32).fill_null(-1).to_numpy()


def _renumbered(counts: Csr, indices: Array, width: int) -> Csr:
    """With each term's counts moved to its index, or left out if it has none."""
    moved = indices[counts.indices]
    kept = np.flatnonzero(moved >= 0)
    starts = np.searchsorted(kept, counts.indptr).astype(np.int32)
    return sparse.csr_array((counts.data[kept], moved[kept], starts), shape=(counts.shape[0], width))
