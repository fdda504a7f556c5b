"""Random numbers that depend only on a key, and keys that depend only on a row."""

import numpy as np

from rosenblatt.base.arrays import Array, Matrix


def _scrambled(keys: Array) -> Array:
    """The SplitMix64 scrambler."""
    bits = keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(bits ^ (bits >> np.uint64(31)))


def uniform(keys: Array, seed: int) -> Array:
    """A random number in [0, 1) for each whole-number key."""
    salt = np.uint64(np.random.default_rng(seed).integers(2**63))
    return np.asarray((_scrambled(keys.astype(np.uint64) + salt) >> np.uint64(11)) / 2**53)


def row_hashes(X: Matrix) -> Array:
    """A number for each row that is the same for equal rows, and almost never for others."""
    if isinstance(X, np.ndarray):
        bits = np.ascontiguousarray(X).view(f"u{X.itemsize}")
        return np.asarray(np.einsum("ij,j->i", bits ^ (bits >> 16), _scrambled(np.arange(1, X.shape[1] + 1))))
    terms = _scrambled(X.data.view(f"u{X.data.itemsize}")) * (_scrambled(X.indices + 1) | np.uint64(1))
    return np.asarray(np.diff(np.append(np.uint64(0), np.cumsum(terms))[X.indptr]))
