"""The libsvm format: a label, then `index:value` for each feature that is not 0."""

import re
from collections.abc import Collection, Iterator

import numpy as np
import polars as pl

from rosenblatt.base.limits import HIGHEST_FEATURE_INDEX
from rosenblatt.base.text import quoted
from rosenblatt.read.options import ReadOptions
from rosenblatt.read.source import Text, with_plain_line_ends
from rosenblatt.read.table import Batch, Origin, Table

LABEL, PAIRS = "label", "pairs"  # the pairs stay beside the matrix as text, for exact proofs
_PAIR = r"[0-9]+:[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"


def is_libsvm(sample: str) -> bool:
    lines = [words for line in sample.splitlines()[:50] if (words := line.partition("#")[0].split())]
    features = [word for words in lines for word in words[1:20] if not word.startswith("qid:")]
    pairs = sum(bool(re.fullmatch(r'-?\d+:[^:,;|"]+', word)) for word in features)
    # A time of day looks like a pair too, but then a delimiter or a date comes before it.
    tabular = sum(bool(re.search(r'[,;|"]|\d[-/]\d', words[0])) for words in lines)
    return 2 * pairs > len(features) and 2 * tabular < len(lines)


def read_libsvm(text: Text, options: ReadOptions) -> Table:
    def batches(numeric: Collection[str]) -> Iterator[Batch]:
        text.rewind()
        while True:
            first = text.line + 1
            if not (run := text.read(options.sizes.batch_bytes)):
                return
            yield _parse(run, first, text.origin)

    return Table(text.origin, f"libsvm, {text.encoding}", [LABEL], batches, sparse=True)


def _parse(run: str, first: int, origin: Origin) -> Batch:
    import scipy.sparse

    lines = pl.Series(with_plain_line_ends(run).replace("\t", " ").split("\n"))
    if "#" in run or "qid:" in run:
        lines = lines.str.replace_all(r"#.*| qid:\S+", "")
    lines = lines.str.strip_chars()
    numbers = first + np.flatnonzero(lines != "")
    labels, rests = lines.filter(lines != "").str.splitn(" ", 2).struct.unnest().iter_columns()
    rests = rests.fill_null("").str.strip_chars()
    if "  " in run or "\t" in run:
        rests = rests.str.replace_all("  +", " ")
    counts = rests.str.count_matches(":", literal=True).to_numpy()

    # With each pair on a line of its own, Polars parses them all at once.
    data = " ".join(rests.filter(rests != "").to_list()).encode().replace(b" ", b"\n")
    schema = {"index": pl.Int64, "value": pl.Float64}
    try:
        pairs = (
            pl.read_csv(data, has_header=False, separator=":", quote_char=None, schema=schema)
            if data
            else None
        )
    except pl.exceptions.PolarsError:
        raise _blame(labels, rests, numbers, origin) from None
    indices, values = (
        column.to_numpy() for column in (pl.DataFrame(schema=schema) if pairs is None else pairs)
    )
    in_range = (indices >= 0) & (indices <= HIGHEST_FEATURE_INDEX)
    if (
        len(values) != counts.sum()
        or not (in_range & np.isfinite(values)).all()
        or labels.str.contains(":").any()
    ):
        raise _blame(labels, rests, numbers, origin)

    starts = np.append(0, np.cumsum(counts, dtype=np.int64))
    matrix = scipy.sparse.csr_array(
        (values.copy(), indices.copy(), starts), (len(labels), HIGHEST_FEATURE_INDEX + 1)
    )
    matrix.sum_duplicates()
    if matrix.nnz != len(values):
        row = np.argmax(np.diff(matrix.indptr) != counts)
        raise origin.error("the same feature index is given twice.", int(numbers[row]))
    return Batch(pl.DataFrame({LABEL: labels, PAIRS: rests}), numbers, origin, matrix)


def _blame(labels: pl.Series, rests: pl.Series, numbers: Collection[int], origin: Origin) -> Exception:
    for line, label, rest in zip(numbers, labels, rests, strict=True):
        if ":" in label:
            return origin.error("the line must start with a label.", line)
        for pair in rest.split():
            index, _, value = pair.partition(":")
            if not re.fullmatch(_PAIR, pair) or not np.isfinite(float(value)):
                return origin.error(f"{quoted([pair])} is not index:value with a finite value.", line)
            if len(index) > 18 or int(index) > HIGHEST_FEATURE_INDEX:
                return origin.error(
                    f"the feature index {index[:20]} is past the limit, {HIGHEST_FEATURE_INDEX:,}.", line
                )
    return origin.error("this is not a well-formed libsvm file.")
