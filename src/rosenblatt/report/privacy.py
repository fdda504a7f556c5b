"""What a report may name. A page is made to be sent on, so it must not give away what single rows hold."""

import re
from collections.abc import Sequence

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.text import quoted
from rosenblatt.features.columns import Category, Column, Text
from rosenblatt.model.pipeline import Pipeline

MIN_ROWS = 5  # A category or a term is named only if this many rows have it.
MANY_VALUES = 10


def nameable(column: Column, pipeline: Pipeline) -> Array:
    """Whether each feature may be named.

    However common it is, a term with a digit may be a phone number, and a code may stand for one person.
    """
    rows = pipeline.resume.rows if pipeline.resume else pipeline.training.get("rows", 0)
    shares = column.frequencies()
    if isinstance(column, Text):
        # A term's share counts one row more than it has, from the smoothing of its idf.
        return np.asarray((np.rint(shares * (rows + 1)) - 1 >= MIN_ROWS) & ~_have_digits(column.terms))
    is_common = np.asarray((shares == 1) | (np.rint(shares * rows) >= MIN_ROWS))
    if not isinstance(column, Category):
        return is_common
    from rosenblatt.features.infer import ID_NAME, WHO  # This loads Polars.

    if ID_NAME.fullmatch(column.name) or WHO.fullmatch(column.name):
        return np.zeros_like(is_common)
    return is_common & ~_have_digits(column.values) if len(column.values) >= MANY_VALUES else is_common


def _have_digits(texts: Sequence[str]) -> Array:
    return np.array([any(map(str.isdigit, text)) for text in texts], bool)


def all_nameable(pipeline: Pipeline) -> bool:
    return all(nameable(column, pipeline).all() for column in pipeline.encoder.columns)


def without_cells(warning: str, pipeline: Pipeline) -> str:
    """The warning with '…' for whatever it quotes, except for the names of columns and classes."""
    if "'" not in warning:
        return warning
    schema = pipeline.schema
    names = (quoted([name]) for name in (*schema.format.columns, *schema.classes))
    known = "|".join(re.escape(name) for name in names if name in warning) or "(?!)"
    # A cell may itself hold quotation marks, so all from the first to the last of them goes.
    pieces = re.split(rf"(?<!\w)({known})(?!\w)", warning)
    pieces[::2] = [re.sub(r"(?<!\w)'.*'", "'…'", piece, flags=re.DOTALL) for piece in pieces[::2]]
    return "".join(pieces)
