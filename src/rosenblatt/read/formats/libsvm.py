"""The libsvm format: a label, then `index:value` for each feature that is not 0."""

import re
from collections.abc import Collection, Iterator

import numpy as np
import polars as pl

from rosenblatt.base.limits import HIGHEST_FEATURE_INDEX
from rosenblatt.base.text import quoted
from rosenblatt.read.options import ReadOptions
from rosenblatt.read.source import Text, runs
from rosenblatt.read.table import Batch, Origin, Table

LABEL, PAIRS = "label", "pairs"  # the pairs stay beside the matrix as text, for exact proofs
_PAIR = r"[0-9]+:[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
_SEVERAL_LABELS = r"[+-]?[0-9]+(,[+-]?[0-9]+)+"
_TIME = r"[0-9]{1,2}:[0-5][0-9]"


def is_libsvm(start: str, options: ReadOptions) -> bool:
    texts = [text for line in start.splitlines()[:50] if (text := line.partition("#")[0].strip())]
    lines = [text.split() for text in texts]
    features = [word for words in lines for word in words[1:20] if not word.startswith("qid:")]
    pairs = [word for word in features if re.fullmatch(r'-?\d+:[^:,;|"]+', word)]
    # A time of day looks like a pair too, but then a delimiter or a date may come before it.
    labels = [words[0] for words in lines if not re.fullmatch(_SEVERAL_LABELS, words[0])]
    tabular = sum(bool(re.search(r'[,;|"]|\d[-/]\d', label)) for label in labels)
    if 2 * len(pairs) <= len(features) or 2 * tabular >= len(lines):
        return False
    tabs_only = all(text.split("\t") == text.split() for text in texts[1:] or texts)
    header = len(lines[0]) > 1 and ":" not in texts[0]
    if not all(re.fullmatch(_TIME, pair) for pair in pairs):
        return not (header and tabs_only)
    # Every pair could be a time, so anything that is unusual in libsvm makes this a table.
    numbered = all(word.startswith(f"{n}:") for words in lines for n, word in enumerate(words[1:], 1))
    return not (
        len(pairs) < len(features)
        or (tabs_only and not numbered)
        or any(re.match(r"0\d|\d+:0", pair) for pair in pairs)
        or not all(re.fullmatch(r"[-+\d.]+", label) for label in labels)
    )


def read_libsvm(text: Text, options: ReadOptions) -> Table:
    def batches(numeric: Collection[str]) -> Iterator[Batch]:
        return (_parse(run, first, text.origin) for first, run in runs(text, options))

    return Table(text.origin, f"libsvm, {text.encoding}", [LABEL], batches, sparse=True)


def _parse(run: str, first: int, origin: Origin) -> Batch:
    import scipy.sparse

    lines = pl.Series(run.replace("\t", " ").split("\n"))
    if "#" in run or "qid:" in run:
        lines = lines.str.replace_all(r"#.*| qid:\S+", "")
    lines = lines.str.strip_chars()
    numbers = first + np.flatnonzero(lines != "")
    labels, rests = lines.filter(lines != "").str.splitn(" ", 2).struct.unnest().iter_columns()
    if (several := labels.str.contains(",", literal=True)).any():
        cause = "this is multi-label libsvm, which is not read. Keep one label a line."
        raise origin.error(cause, int(numbers[several.arg_true()[0]]))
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
