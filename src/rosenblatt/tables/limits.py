"""The most that we accept. Past these, input is refused before it can use up the machine."""

MOST_COLUMNS = 100_000
MOST_CLASSES = 1_000
MOST_WEIGHTS = 100_000_000  # classes × features
HIGHEST_FEATURE_INDEX = 2**31 - 1
LONGEST_LINE = 64 << 20
# A compressed file may unpack to the larger of this size and this multiple of its own.
UNPACKED_BYTES, UNPACKED_RATIO = 512 << 20, 200
MOST_SHEET_CELLS = 50_000_000
