"""Numbers and users' words as text that is easy to read and safe to show."""

import re
from collections.abc import Iterable, Sequence

# Control characters could drive a terminal, and the bidirectional ones could reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
# These start as a formula does, but have nothing to compute or to call.
_NO_FORMULA = re.compile(
    r"""
    [=@] | [-+＋－/\ ]+                                 # signs alone, as in the grades ++ and +/-
    | [-+＋－] [$£€¥]? [.,]?\d [\d.,\ \xa0\u202f]*      # or a signed number,
      ([eE][-+]?\d+)? ([%％$£€¥℃] | °?[^\W\d_]*)        # with an exponent or a unit
    """,
    re.VERBOSE,
)

ALL_DIGITS = 17  # enough for any float
FLOAT_DIGITS = 6  # for the steps of a run whose arithmetic is not exact


def printable(text: object, longest: int | None = None) -> str:
    """The text on one line, with control characters escaped, and truncated to `longest` characters."""
    line = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))
    return line if longest is None or len(line) <= longest else line[: longest - 1] + "…"


def terminal_safe(text: str) -> str:
    """The text with its control characters escaped, except for line feeds and tabs."""
    return re.sub("[^\n\t]+", lambda found: printable(found[0]), text)


def spreadsheet_safe(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    content = cell.strip()
    return "'" + cell if content.startswith(_FORMULA_STARTS) and not _NO_FORMULA.fullmatch(content) else cell


def number(value: float, digits: int = 4) -> str:
    """A number to this many significant digits. Below 1e16, the integer part is always shown in full."""
    value = float(value) + 0.0  # This turns −0.0 into 0.0.
    if digits > 15:
        # To 16 digits, 0.566 is 0.5659999999999999. Use fewer digits if they give the same float.
        digits = next((fewer for fewer in range(15, digits) if float(f"{value:.{fewer}g}") == value), digits)
    text = f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e16 else f"{value:.{digits}g}"
    return text.replace("-", "−")


def rounded_as_on_paper(value: float, digits: int) -> float:
    """Round to significant digits, with halves away from zero. Up to 12 digits of the integer part are kept.

    The live page does the same, so that it prints what `--steps` prints.
    """
    if digits == ALL_DIGITS:
        return float(value)
    digits = max(digits, min(12, len(str(int(abs(value))))))
    return float(f"{value * (1 + 1e-14):.{digits}g}")  # In binary, a half may lie just below the half.


def percent(share: float | None) -> str:
    """A share as a percentage. Only a perfect score reads 100%."""
    if share is None:
        return "–"
    return "100%" if share == 1 else f"{min(share, 0.999):.1%}"


def aligned(rows: Sequence[Sequence[object]], left: int = 1) -> str:
    """A table as text, with the first `left` columns aligned left, and the rest right."""
    from rich.cells import cell_len

    cells = [[printable(cell, 200) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        padding = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = [cell + padding[j] if j < left else padding[j] + cell for j, cell in enumerate(row)]
        lines.append("  " + "  ".join(padded).rstrip())
    return "\n".join(lines)


def vector(values: Iterable[float], digits: int = 4) -> str:
    return "(" + ", ".join(number(value, digits) for value in values) + ")"


def weighted_sum(
    weights: Sequence[float], names: Sequence[str], bias: float | None = None, digits: int = 4
) -> str:
    """A weighted sum as it is written on paper, such as `0.2·x1 + 0.1·x2 − 0.3`."""
    terms = [(weight, f"·{name}") for weight, name in zip(weights, names, strict=True)]
    if bias is not None:
        terms.append((bias, ""))
    text = "".join(f" {'−' if w < 0 else '+'} {number(abs(w), digits)}{name}" for w, name in terms)
    # The first term drops its " + ", and its " − " becomes a plain minus sign.
    sign = "−" if text.startswith(" −") else ""
    return sign + text[len(" + ") :]


def count(amount: int, noun: str, plural: str | None = None) -> str:
    """An amount with its noun, such as "1 row" or "2,000 rows"."""
    plural = plural or noun + "s"
    return f"{amount:,} {noun if amount == 1 else plural}"


def listing(items: Sequence[object], most: int = 6) -> str:
    """The first few items, and how many more there are."""
    shown = ", ".join(printable(item, 60) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def quoted(items: Iterable[object], most: int = 6) -> str:
    return listing([f"'{printable(item, 50)}'" for item in items], most)


def input_names(inputs: int) -> list[str]:
    return [f"x{index}" for index in range(1, inputs + 1)]


def hidden_names(neurons: int, inputs: Sequence[str]) -> list[str]:
    """h1, h2, ..., with primes if an input has such a name."""
    names = [f"h{index}" for index in range(1, neurons + 1)]
    return [f"{name}′" for name in names] if set(names) & set(inputs) else names
