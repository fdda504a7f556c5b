"""Training on Dask collections, by iterative parameter mixing (McDonald, Hall and Mann, 2010)."""

try:
    import dask as _dask  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "rosenblatt.distributed needs the extra rosenblatt[dask]. In the clone, run: pip install '.[dask]'",
        name="dask",
    ) from error

from rosenblatt.distributed.fitting import fit

__all__ = ["fit"]
