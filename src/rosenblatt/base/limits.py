"""Limits on input size. Larger input is refused before it can exhaust memory or disk."""

from dataclasses import dataclass

MAX_COLUMNS = 100_000
MAX_CLASSES = 1_000
MAX_CATEGORIES = 20_000  # values of one column that get a feature
MAX_WEIGHTS = 100_000_000  # classes × features
MAX_TAGS, MAX_SENTENCE_TOKENS, MAX_TOKEN_COLUMNS = 500, 100_000, 20
MAX_TAG_WEIGHTS = 400_000_000  # tags × features; training takes up to 12 bytes for each
HIGHEST_FEATURE_INDEX = 2**31 - 1
LONGEST_LINE = 64 << 20
# A compressed file may unpack to the larger of this size and this multiple of its own.
UNPACKED_BYTES, UNPACKED_RATIO = 512 << 20, 200
MAX_SHEET_CELLS = 50_000_000
# An empty cell costs nothing in a workbook or in JSON, but as much memory as any other once it is read.
MAX_MOSTLY_EMPTY_CELLS, CELLS_A_VALUE = 5_000_000, 50
MOSTLY_EMPTY = f"The limit is {MAX_MOSTLY_EMPTY_CELLS:,} cells where under 1 in {CELLS_A_VALUE} has a value."


def mostly_empty(cells: int, values: int) -> bool:
    """Whether a grid is both too large and too sparsely filled to be loaded."""
    return cells > max(MAX_MOSTLY_EMPTY_CELLS, CELLS_A_VALUE * values)


@dataclass(frozen=True)
class Sizes:
    """How much of a table is handled at once. Tests put small sizes in `SIZES`, to get many batches."""

    batch_bytes: int = 8 << 20  # How much of a text file is parsed at once.
    large_file: int = 4 << 20  # From this size up, parsing numbers while reading saves time and memory.
    sample_rows: int = 100_000  # The encoder is fitted on this many rows.
    block_bytes: int = 192 << 10  # The size of a block of encoded rows on disk.
    blocks_in_buffer: int = 256


SIZES = Sizes()
