"""fastText's labelled lines: one text a line, in which the word that starts with `__label__` is the label."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise

from rosenblatt.base.text import quoted
from rosenblatt.read.options import ReadOptions
from rosenblatt.read.source import Text, blank_lines, chunks, nonblank_lines
from rosenblatt.read.table import Batch, Origin, Table, from_rows

COLUMNS = ["text", "label"]
_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*", re.ASCII)  # fastText splits words only at ASCII spaces.
_HEADER = re.compile(r'(^|[,;|\t])[ "]*text[ "]*([,;|\t]|$)', re.IGNORECASE)


def is_fasttext(start: str, options: ReadOptions) -> bool:
    """Whether most lines have a label, and are not a delimited table with such labels in one column."""
    lines, trained = re.findall(".+", start), options.trained
    # A model that was trained on such lines takes them without labels too.
    if trained and trained.columns == COLUMNS and trained.encoding and not trained.delimiter:
        return not _has_header(lines)
    labels = [found[1] for line in lines if (found := _LABEL.search(line))]
    # A label that contains a delimiter is really part of a row of a table.
    with_delimiter = sum(bool(re.search('[,;|"]', label)) for label in labels)
    tabs = {line.count("\t") for line in lines}
    tabular = len(tabs) == 1 and (min(tabs) > 1 or (min(tabs) == 1 and not _LABEL.search(lines[0])))
    mostly_labelled = 2 * (len(labels) - with_delimiter) >= len(lines)
    return bool(lines) and mostly_labelled and not tabular


def _has_header(lines: list[str]) -> bool:
    """Whether an early line names a column `text`, and the next has at least as many cells."""
    for line, following in list(pairwise([*lines, *lines[-1:]]))[:5]:
        if found := _HEADER.search(line):
            delimiter = found[1] or found[2]
            return following.count(delimiter) >= line.count(delimiter) if delimiter else line == lines[0]
    return False


def read_fasttext(text: Text, options: ReadOptions) -> Table:
    def batches(numeric: Collection[str]) -> Iterator[Batch]:
        for first, chunk in chunks(text, options):
            rows = {number: _row(line, text.origin, number) for number, line in nonblank_lines(chunk, first)}
            batch = from_rows(list(rows.values()), list(rows), COLUMNS, text.origin)
            yield replace(batch, skipped=blank_lines(chunk, first))

    return Table(text.origin, f"fastText, {text.encoding}", list(COLUMNS), batches)


def _row(line: str, origin: Origin, number: int) -> list[str | None]:
    labels = list(dict.fromkeys(_LABEL.findall(line)))
    if len(labels) > 1:
        cause = f"this is multi-label fastText ({quoted(labels)}), which is not read. Keep one label a line."
        raise origin.error(cause, number)
    return [_LABEL.sub("", line), labels[0] if labels else None]
