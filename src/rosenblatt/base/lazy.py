"""Libraries that are slow to import, and so are loaded on first use.

Loading a model and predicting one row must not wait for Polars or SciPy, although the modules that do so
also handle whole columns. Such a module needs `from __future__ import annotations`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any


class _LazyModule:
    """`importlib.util.LazyLoader` would do, but before Python 3.12 it is not safe on threads."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        value = getattr(import_module(self._name), attribute)
        setattr(self, attribute, value)  # Later uses then find it without this call.
        return value


if TYPE_CHECKING:
    import polars as pl
    from scipy import sparse
else:
    pl, sparse = _LazyModule("polars"), _LazyModule("scipy.sparse")

__all__ = ["pl", "sparse"]
