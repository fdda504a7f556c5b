"""Hashes of rows, and reproducible random numbers that are hashes of integer keys."""

import numpy as np

from rosenblatt.base.arrays import Array, Matrix


def _splitmix64(keys: Array) -> Array:
    """The mixing function of the SplitMix64 generator."""
    bits = keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(bits ^ (bits >> np.uint64(31)))


def uniform(keys: Array, seed: int) -> Array:
    """A random number in [0, 1) for each whole-number key."""
    salt = np.uint64(np.random.default_rng(seed).integers(2**63))
    return np.asarray((_splitmix64(keys.astype(np.uint64) + salt) >> np.uint64(11)) / 2**53)


def row_hashes(X: Matrix) -> Array:
    """A 64-bit hash of each row: the sum of its values' bits, each times a multiplier for its column."""
    if isinstance(X, np.ndarray):
        bits = np.ascontiguousarray(X).view(f"u{X.itemsize}")
        multipliers = _splitmix64(np.arange(1, X.shape[1] + 1))
        return np.asarray(np.einsum("ij,j->i", bits ^ (bits >> 16), multipliers))
    multipliers = _splitmix64(X.indices + 1) | np.uint64(1)
    terms = _splitmix64(X.data.view(f"u{X.data.itemsize}")) * multipliers
    # A row's sum is the difference between the running totals at its two ends.
    running_totals = np.append(np.uint64(0), np.cumsum(terms))
    return np.asarray(np.diff(running_totals[X.indptr]))
