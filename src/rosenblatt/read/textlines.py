"""Walking through a text file from its start, for the formats that have one row a line."""

from collections.abc import Iterator

from rosenblatt.read.options import ReadOptions
from rosenblatt.read.source import Text, with_plain_line_ends


def runs(text: Text, options: ReadOptions) -> Iterator[tuple[int, str]]:
    """Runs of whole lines that are a batch long, each with the number of its first line."""
    text.rewind()
    while True:
        first = text.line + 1
        if not (run := text.read(options.sizes.batch_bytes)):
            return
        yield first, with_plain_line_ends(run)


def filled_lines(run: str, first: int) -> Iterator[tuple[int, str]]:
    """The lines of a run that are not blank, with their numbers."""
    return ((number, line) for number, line in enumerate(run.split("\n"), first) if line.strip())


def numbered_lines(text: Text, options: ReadOptions) -> Iterator[tuple[int, str]]:
    for first, run in runs(text, options):
        yield from filled_lines(run, first)
