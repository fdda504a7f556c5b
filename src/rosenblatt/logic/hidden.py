"""What each hidden neuron of a circuit must learn, so that one more neuron can finish the truth table."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.logic.truth import TruthTable
from rosenblatt.proof.certificate import Plane
from rosenblatt.proof.problem import Deadline, Problem
from rosenblatt.proof.solve import decide

DONT_CARE = 2  # A product term requires each input to be 0, to be 1, or neither.


@dataclass(frozen=True)
class Part:
    """A function that one neuron can learn."""

    meaning: str
    outputs: Array
    at_least: tuple[int, str] | None = None  # k and the inputs' names, if it means "at least k of" them


def hidden_parts(table: TruthTable) -> list[Part]:
    """The hidden neurons' functions, from the smallest of three designs. Empty if one neuron is enough."""
    if isinstance(decide(Problem.of(table.rows, table.outputs), Deadline(None)), Plane):
        return []
    # If the terms cover the ones, the output neuron is an OR. If they cover the zeros, it is a NOR.
    designs = [_counting_parts(table), _greedy_cover(table, 1), _greedy_cover(table, 0)]
    return min(filter(None, designs), key=len)


def _counting_parts(table: TruthTable) -> list[Part] | None:
    """For a symmetric function, a part "at least k ones" for each k at which the output changes.

    A function is symmetric if only the number of ones matters, among the inputs it uses. Others get None.
    """
    cube = table.outputs.reshape((2,) * len(table.names))
    used = [j for j in range(cube.ndim) if np.diff(cube, axis=j).any()]
    ones = table.rows[:, used].sum(axis=1)
    by_count = np.zeros(len(used) + 1, int)
    by_count[ones] = table.outputs
    if not np.array_equal(by_count[ones], table.outputs):
        return None
    names = ", ".join(table.names[j] for j in used)
    thresholds = (np.flatnonzero(np.diff(by_count)) + 1).tolist()
    return [Part(f"at least {k} of {names}", ones >= k, (k, names)) for k in thresholds]


def _greedy_cover(table: TruthTable, output: int) -> list[Part]:
    """Product terms, such as `a ∧ ¬c`, that together cover exactly the rows with this output."""
    rows, wanted = table.rows, table.outputs == output
    sizes = _per_term(np.ones(len(rows), int), np.add)
    is_implicant = _per_term(wanted, np.logical_and)
    parts, uncovered = [], wanted
    while uncovered.any():
        gains = _per_term(uncovered.astype(int), np.add)
        # Choose the term that covers the most new rows. Break ties by the most rows, so the fewest literals.
        merit = is_implicant * (gains * (len(rows) + 1) + sizes)
        term = np.array(np.unravel_index(merit.argmax(), merit.shape))
        fixed = term != DONT_CARE
        literals = itertools.compress(zip(table.names, term, strict=True), fixed)
        meaning = " ∧ ".join(name if value else f"¬{name}" for name, value in literals)
        parts.append(Part(meaning, (rows == term)[:, fixed].all(axis=1)))
        uncovered = uncovered & ~parts[-1].outputs
    return _without_redundant(parts)


def _per_term(per_row: Array, combine: Callable[[Array, Array], Array]) -> Array:
    """For each of the 3ⁿ terms, the result of combining the values of the rows that it covers."""
    values = per_row.reshape((2,) * (len(per_row).bit_length() - 1))
    for axis in range(values.ndim):
        values = np.concatenate([values, combine(*np.split(values, 2, axis))], axis)
    return values


def _without_redundant(parts: list[Part]) -> list[Part]:
    """Drop each term whose rows are all covered by other terms."""
    times_covered, kept = np.sum([part.outputs for part in parts], axis=0), []
    for part in parts:
        if (times_covered[part.outputs] > 1).all():
            times_covered -= part.outputs
        else:
            kept.append(part)
    return kept
