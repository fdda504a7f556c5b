"""SciPy builds a sparse matrix without checking its indices, and compiled code trusts them."""

from typing import Any

from rosenblatt.errors import InputError


def require_well_formed(X: Any) -> None:
    """Refuse a CSR or CSC matrix that points outside itself. Anything else passes.

    SciPy's own `check_format` rewrites the user's matrix, and reads the indices twice.
    """
    layout = getattr(X, "format", None)
    if not isinstance(layout, str) or layout not in ("csr", "csc") or X.ndim != 2:
        return
    lines, width = X.shape if layout == "csr" else X.shape[::-1]
    starts, stored = X.indptr, min(len(X.indices), len(X.data))
    if len(starts) != lines + 1 or starts[0] != 0 or starts[-1] > stored or (starts[1:] < starts[:-1]).any():
        raise InputError("The sparse matrix is malformed: indptr must rise from 0 to the number of values.")
    # Read as unsigned, a negative index is huge, so one pass finds both faults.
    indices = X.indices[: starts[-1]].view(f"u{X.indices.itemsize}")
    if len(indices) and indices.max() >= width:
        found = X.indices[indices.argmax()]
        raise InputError(f"The sparse matrix is malformed: the index {found} is outside 0 to {width - 1}.")
