"""What a kernel perceptron has learnt: the rows that it got wrong, and how much each one counts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse

from rosenblatt.engine.similarity import Kernel, finite_rows, rows_at_once
from rosenblatt.engine.strips import InStrips, strip_workers
from rosenblatt.engine.values import Array, Matrix

ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class KernelModel:
    """A neuron's score is the sum, over the terms, of weight · K(x, support row)."""

    kernel: Kernel
    support: Matrix
    terms: Array  # each term's row of `support`
    weights: Array  # terms × neurons
    # To vote, the terms are the mistakes in order, and the sum up to each is a perceptron with this
    # many votes (terms × neurons). The score is then the votes for, less those against, as a share.
    votes: Array | None = None

    def scores(self, X: Matrix) -> Array:
        """Rows × neurons. A row that is not finite, or that overflows, has scores that are not finite."""
        scores = np.empty((X.shape[0], self.weights.shape[1]))
        with strip_workers() as in_strips:
            for first in range(0, X.shape[0], ROWS_AT_ONCE):
                rows = X[first : first + ROWS_AT_ONCE]
                block = self.block_scores(rows, in_strips)
                scores[first : first + ROWS_AT_ONCE] = np.where(finite_rows(rows)[:, None], block, np.nan)
        return scores

    def block_scores(self, rows: Matrix, in_strips: InStrips) -> Array:
        sums = np.zeros((rows.shape[0], self.weights.shape[1]))
        tally, step = np.zeros_like(sums), rows_at_once(self.support)
        for first in range(0, len(self.terms), step):
            part = slice(first, first + step)
            others, weights = self.support[self.terms[part]], self.weights[part]
            if self.votes is None:
                sums += in_strips(self.kernel.summed(others, weights), rows)
            else:
                poll = partial(_poll, self.kernel.against(others), weights, self.votes[part])
                tally += in_strips(poll, rows, sums)
        if self.votes is None:
            return sums
        return np.where(np.isfinite(sums), tally / np.maximum(self.votes.sum(axis=0), 1), np.nan)

    def to_plain(self) -> dict[str, Any]:
        kernel, support = self.kernel, self.support
        if isinstance(support, np.ndarray):
            rows: Any = support.tolist()
        else:
            parts = {"values": support.data, "columns": support.indices, "starts": support.indptr}
            rows = {name: part.tolist() for name, part in parts.items()}
        return {
            "kernel": kernel.name,
            "degree": int(kernel.degree),
            "gamma": float(kernel.gamma),
            "coef0": float(kernel.coef0),
            "dtype": support.dtype.name,
            "support": rows,
            "terms": self.terms.tolist(),
            "weights": self.weights.tolist(),
            "votes": None if self.votes is None else self.votes.tolist(),
        }

    @classmethod
    def from_plain(cls, plain: dict[str, Any], neurons: int, features: int) -> "KernelModel":
        """Raises ValueError, KeyError or TypeError unless `plain` is a sound model of this size."""
        try:
            kernel = Kernel(plain["kernel"], plain["degree"], plain["gamma"], plain["coef0"])
        except OverflowError as error:
            raise ValueError("gamma or coef0 is too large") from error
        support = _support(plain["support"], plain["dtype"], features)
        terms = _places("terms", plain["terms"], support.shape[0])
        weights = _numbers("weights", plain["weights"], (len(terms), neurons))
        votes = None if plain["votes"] is None else _numbers("votes", plain["votes"], weights.shape)
        if votes is not None and (votes < 0).any():
            raise ValueError("votes cannot be negative")
        return cls(kernel, support, terms, weights, votes)


def _poll(
    values: Callable[[Matrix], Array], weights: Array, votes: Array, rows: Matrix, sums: Array
) -> Array:
    """The votes of the perceptrons that these terms make. Adds the terms to `sums`, in place."""
    alike, tally = values(rows), np.zeros_like(sums)
    for neuron in np.flatnonzero(weights.any(axis=0)):
        own = np.flatnonzero(weights[:, neuron])
        running = alike.take(own, axis=1) * weights[own, neuron]
        running[:, 0] += sums[:, neuron]
        np.cumsum(running, axis=1, out=running)
        sums[:, neuron] = running[:, -1]
        tally[:, neuron] = np.sign(running) @ votes[own, neuron]
    return tally


def _support(rows: Any, dtype: str, features: int) -> Matrix:
    if dtype not in ("float32", "float64"):
        raise ValueError("dtype must be float32 or float64")
    if not isinstance(rows, dict):
        return _numbers("support", rows, (len(rows), features), dtype)
    columns = _places("columns", rows["columns"], features)
    values = _numbers("values", rows["values"], columns.shape, dtype)
    starts = _places("starts", rows["starts"], len(values) + 1)
    if len(starts) < 2 or starts[0] != 0 or starts[-1] != len(values) or (np.diff(starts) < 0).any():
        raise ValueError("starts must rise from 0 to the number of values")
    return scipy.sparse.csr_matrix((values, columns, starts), shape=(len(starts) - 1, features))


def _numbers(name: str, values: Any, shape: tuple[int, ...], dtype: str = "float64") -> Array:
    array = np.asarray(values)
    if array.shape != shape or array.dtype.kind not in "if" or not (abs(array) <= np.finfo(dtype).max).all():
        raise ValueError(f"{name} must be finite numbers of shape {shape}")
    return array.astype(dtype, copy=False)


def _places(name: str, values: Any, limit: int) -> Array:
    array = np.asarray(values)
    if array.ndim != 1 or (
        array.size and (array.dtype.kind != "i" or array.min() < 0 or array.max() >= limit)
    ):
        raise ValueError(f"{name} must be a list of whole numbers from 0 to {limit - 1}")
    return array.astype(np.intp, copy=False)
