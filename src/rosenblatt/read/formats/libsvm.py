"""The libsvm format: a label, then `index:value` for each feature that is not 0."""

import re
from collections.abc import Collection, Iterator

import numpy as np
import polars as pl

from rosenblatt.base.limits import HIGHEST_FEATURE_INDEX
from rosenblatt.base.text import quoted
from rosenblatt.read.options import ReadOptions
from rosenblatt.read.source import Text, chunks
from rosenblatt.read.table import Batch, Origin, Table

LABEL, PAIRS = "label", "pairs"  # The pairs are also kept as text, for exact proofs.
_PAIR = r"[0-9]+:[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
_SEVERAL_LABELS = r"[+-]?[0-9]+(,[+-]?[0-9]+)+"
_TIME = r"[0-9]{1,2}:[0-5][0-9]"


def is_libsvm(start: str, options: ReadOptions) -> bool:
    """Whether most words are index:value pairs, and the lines are not a table with times such as 9:30."""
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
        return (_parse(chunk, first, text.origin) for first, chunk in chunks(text, options))

    return Table(text.origin, f"libsvm, {text.encoding}", [LABEL], batches, sparse=True)


def _parse(chunk: str, first: int, origin: Origin) -> Batch:
    import scipy.sparse

    lines = pl.Series(chunk.replace("\t", " ").removesuffix("\n").split("\n"))
    if "#" in chunk or "qid:" in chunk:
        lines = lines.str.replace_all(r"#.*| qid:\S+", "")
    lines = lines.str.strip_chars()
    line_numbers = first + np.flatnonzero(lines != "")
    skipped = (first + np.flatnonzero(lines == "")).tolist()
    labels, pair_texts = lines.filter(lines != "").str.splitn(" ", 2).struct.unnest().iter_columns()
    if (several := labels.str.contains(",", literal=True)).any():
        cause = "this is multi-label libsvm, which is not read. Keep one label a line."
        raise origin.error(cause, int(line_numbers[several.arg_true()[0]]))
    pair_texts = pair_texts.fill_null("").str.strip_chars()
    if "  " in chunk or "\t" in chunk:
        pair_texts = pair_texts.str.replace_all("  +", " ")
    counts = pair_texts.str.count_matches(":", literal=True).to_numpy()

    # With each pair on a line of its own, Polars parses them all at once.
    data = " ".join(pair_texts.filter(pair_texts != "").to_list()).encode().replace(b" ", b"\n")
    schema = {"index": pl.Int64, "value": pl.Float64}
    try:
        if data:
            pairs = pl.read_csv(data, has_header=False, separator=":", quote_char=None, schema=schema)
        else:
            pairs = pl.DataFrame(schema=schema)
    except pl.exceptions.PolarsError:
        raise _locate_error(labels, pair_texts, line_numbers, origin) from None
    indices, values = pairs["index"].to_numpy(), pairs["value"].to_numpy()
    in_range = (indices >= 0) & (indices <= HIGHEST_FEATURE_INDEX)
    if (
        len(values) != counts.sum()
        or not (in_range & np.isfinite(values)).all()
        or labels.str.contains(":").any()
    ):
        raise _locate_error(labels, pair_texts, line_numbers, origin)

    starts = np.append(0, np.cumsum(counts, dtype=np.int64))
    matrix = scipy.sparse.csr_array(
        (values.copy(), indices.copy(), starts), (len(labels), HIGHEST_FEATURE_INDEX + 1)
    )
    matrix.sum_duplicates()
    if matrix.nnz != len(values):
        row = np.argmax(np.diff(matrix.indptr) != counts)
        raise origin.error("the same feature index is given twice.", int(line_numbers[row]))
    return Batch(pl.DataFrame({LABEL: labels, PAIRS: pair_texts}), line_numbers, origin, matrix, skipped)


def _locate_error(
    labels: pl.Series, pair_texts: pl.Series, line_numbers: Collection[int], origin: Origin
) -> Exception:
    """The error for the first malformed line. This slow search is made only if the fast parser fails."""
    for line, label, pair_text in zip(line_numbers, labels, pair_texts, strict=True):
        if ":" in label:
            return origin.error("the line must start with a label.", line)
        for pair in pair_text.split():
            index, _, value = pair.partition(":")
            if not re.fullmatch(_PAIR, pair) or not np.isfinite(float(value)):
                return origin.error(f"{quoted([pair])} is not index:value with a finite value.", line)
            if len(index) > 18 or int(index) > HIGHEST_FEATURE_INDEX:
                return origin.error(
                    f"the feature index {index[:20]} is past the limit, {HIGHEST_FEATURE_INDEX:,}.", line
                )
    return origin.error("this is not a well-formed libsvm file.")
