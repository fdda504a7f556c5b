"""Floats as the decimals that people typed: 0.1 stands for one tenth."""

from fractions import Fraction

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.linear import Linear, winners
from rosenblatt.base.text import ALL_DIGITS, number

LARGEST_EXACT = 2.0**53  # every whole number up to here is a float
MAX_PLACES = 15
SURE_DIGITS = 12  # of a float's 16, rounding in a long sum spoils no more than the last few


def as_typed(value: float | int | np.number) -> Fraction:
    """The shortest decimal that prints this number."""
    return Fraction(str(value))


def widen(values: Array) -> Array:
    """To float64, keeping the decimal: float32's 0.1 becomes 0.1, not 0.10000000149."""
    if values.dtype.kind == "c":
        raise TypeError("complex numbers have no order")
    short = values.dtype.kind == "f" and values.dtype.itemsize < 8
    return np.ascontiguousarray(values.astype(str) if short else values, dtype=np.float64)


def without_noise(values: Array, sizes: Array | float) -> Array:
    """Results of float arithmetic on numbers of these sizes, as on paper: 0.1 + 0.2 − 0.3 becomes 0."""
    places = SURE_DIGITS - np.floor(np.log10(np.clip(sizes, 1e-300, 1e300)))
    pairs = zip(values.ravel().tolist(), np.broadcast_to(places, values.shape).ravel().tolist(), strict=True)
    return np.array([round(value, int(last)) + 0.0 for value, last in pairs]).reshape(values.shape)


def decimal_places(values: Array) -> int | None:
    """The fewest places that write all these values, if that makes whole numbers of at most 15 digits."""
    values = np.ravel(values)
    largest = np.abs(values).max(initial=0)
    for places in range(MAX_PLACES + 1):
        factor = 10.0**places
        if largest * factor >= 1e15:
            break
        if all(np.array_equal(np.rint(part * factor) / factor, part) for part in (values[:100], values)):
            return places
    return None


def exact_scores(X: Array, weights: Array, biases: Array) -> Array:
    """w·x + b as rows × neurons, with near ties, at 0 or for the lead, worked out again in exact decimals."""
    scores = X @ weights.T + biases
    doubt = (np.abs(X) @ np.abs(weights).T + np.abs(biases)) * (X.shape[1] + 4) * np.finfo(float).eps
    leads = scores.max(axis=1, keepdims=True) - scores < 2 * doubt.max(axis=1, keepdims=True)
    near_tie = (np.abs(scores) < doubt) | (leads & (leads.sum(axis=1, keepdims=True) > 1))
    for k, (w, b) in enumerate(zip(weights, biases, strict=True)):
        doubtful = near_tie[:, k]
        rows, where = np.unique(X[doubtful], axis=0, return_inverse=True)
        typed = [as_typed(value) for value in w] if len(rows) else []
        exact = [sum(as_typed(x) * v for x, v in zip(row, typed, strict=True)) + as_typed(b) for row in rows]
        scores[doubtful, k] = np.array(exact, dtype=np.float64)[where]
    return np.asarray(scores)


def enough_digits(X: Array, model: Linear, fires_at_zero: bool, least: int) -> int:
    """The fewest digits to print the weights to, at which every row still gets the same class."""

    def classes(digits: int) -> Array:
        printed = np.vectorize(lambda value: float(number(value, digits).replace("−", "-")))
        return winners(exact_scores(X, printed(model.weights), printed(model.biases)), fires_at_zero)

    wanted = classes(ALL_DIGITS)
    return next(digits for digits in range(least, ALL_DIGITS + 1) if np.array_equal(classes(digits), wanted))
