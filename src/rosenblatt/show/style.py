"""The colour and shape of each class, in pictures and pages alike."""

# Okabe and Ito's colours, which colour-blind readers can tell apart. With seven shapes, 56 classes differ.
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b8a800", "#555555"]
SHAPES = ["o", "^", "s", "D", "v", "P", "X"]
INK, FAINT, GOOD = "#1a1a1a", "#777777", "#00694d"
REGION_STRENGTH = 0.16


def colour(k: int) -> str:
    return COLOURS[k % len(COLOURS)]


def shape(k: int) -> str:
    return SHAPES[k % len(SHAPES)]


def tint(k: int) -> str:
    """A pale version of the class's colour, for its region."""
    channels = bytes.fromhex(colour(k)[1:])
    return "#" + bytes(round(255 - (255 - value) * REGION_STRENGTH) for value in channels).hex()
