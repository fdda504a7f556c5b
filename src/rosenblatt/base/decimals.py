"""Floats as the decimals that people typed: 0.1 stands for one tenth."""

from fractions import Fraction

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.linear import Linear, winners
from rosenblatt.base.text import ALL_DIGITS, number

LARGEST_EXACT = 2.0**53  # Every integer up to here is exactly a float64.
MAX_PLACES = 15
SURE_DIGITS = 12  # A float has 16 digits, and rounding in a long sum spoils only the last few.


def as_typed(value: float | int | np.number) -> Fraction:
    """The shortest decimal that prints this number."""
    return Fraction(str(value))


def widen(values: Array) -> Array:
    """Convert to float64, keeping the decimal value: float32's 0.1 becomes 0.1, not 0.10000000149."""
    if values.dtype.kind == "c":
        raise TypeError("complex numbers have no order")
    short = values.dtype.kind == "f" and values.dtype.itemsize < 8
    return np.ascontiguousarray(values.astype(str) if short else values, dtype=np.float64)


def without_noise(values: Array, sizes: Array | float) -> Array:
    """Round away floating-point error, so that 0.1 + 0.2 − 0.3 becomes 0.

    `sizes` are the magnitudes of the operands, which decide how many decimal places can be trusted.
    """
    places = SURE_DIGITS - np.floor(np.log10(np.clip(sizes, 1e-300, 1e300)))
    pairs = zip(values.ravel().tolist(), np.broadcast_to(places, values.shape).ravel().tolist(), strict=True)
    rounded = [round(value, int(last)) + 0.0 for value, last in pairs]  # Adding 0.0 turns −0.0 into 0.0.
    return np.array(rounded).reshape(values.shape)


def decimal_places(values: Array) -> int | None:
    """The fewest decimal places that write every value exactly, or None if that takes over 15 digits."""
    values = np.ravel(values)
    largest = np.abs(values).max(initial=0)
    for places in range(MAX_PLACES + 1):
        factor = 10.0**places
        if largest * factor >= 1e15:
            break
        # Trying the first 100 values alone rejects most candidates cheaply.
        if all(np.array_equal(np.rint(part * factor) / factor, part) for part in (values[:100], values)):
            return places
    return None


def exact_scores(X: Array, weights: Array, biases: Array) -> Array:
    """w·x + b as rows × neurons. Scores that nearly tie with 0 or with the top score are computed exactly."""
    scores = X @ weights.T + biases
    error_bound = (np.abs(X) @ np.abs(weights).T + np.abs(biases)) * (X.shape[1] + 4) * np.finfo(float).eps
    near_zero = np.abs(scores) < error_bound
    near_top = scores.max(axis=1, keepdims=True) - scores < 2 * error_bound.max(axis=1, keepdims=True)
    top_is_contested = near_top.sum(axis=1, keepdims=True) > 1
    near_tie = near_zero | (near_top & top_is_contested)
    for k, (w, b) in enumerate(zip(weights, biases, strict=True)):
        doubtful = near_tie[:, k]
        rows, inverse = np.unique(X[doubtful], axis=0, return_inverse=True)
        typed = [as_typed(value) for value in w] if len(rows) else []
        exact = [sum(as_typed(x) * v for x, v in zip(row, typed, strict=True)) + as_typed(b) for row in rows]
        scores[doubtful, k] = np.array(exact, dtype=np.float64)[inverse]
    return np.asarray(scores)


def enough_digits(X: Array, model: Linear, fires_at_zero: bool, least: int) -> int:
    """The fewest digits to print the weights to, at which every row still gets the same class."""

    def classes(digits: int) -> Array:
        printed = np.vectorize(lambda value: float(number(value, digits).replace("−", "-")))
        return winners(exact_scores(X, printed(model.weights), printed(model.biases)), fires_at_zero)

    wanted = classes(ALL_DIGITS)
    return next(digits for digits in range(least, ALL_DIGITS + 1) if np.array_equal(classes(digits), wanted))
