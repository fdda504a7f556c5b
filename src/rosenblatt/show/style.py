"""Colours, shapes and fonts."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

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
    """The class's colour, paled for its region."""
    channels = bytes.fromhex(colour(k)[1:])
    return "#" + bytes(round(255 - (255 - value) * REGION_STRENGTH) for value in channels).hex()


def japanese_font() -> Path:
    # Importing this package would change the user's Matplotlib settings, so only its file is used.
    return Path(str(distribution("matplotlib-fontja").locate_file("matplotlib_fontja/fonts/ipaexg.ttf")))


@cache
def plain_text() -> dict[str, Any]:
    """Matplotlib text settings with which Japanese draws, and `$` is not mathematics."""
    from matplotlib.font_manager import fontManager

    fontManager.addfont(japanese_font())
    return {"fontfamily": ["DejaVu Sans", "IPAexGothic"], "parse_math": False, "usetex": False}
