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

EITHER = 2  # in a term, an input must be 0, must be 1, or may be either


@dataclass(frozen=True)
class Part:
    """A function that one neuron can learn."""

    meaning: str
    outputs: Array
    at_least: tuple[int, str] | None = None  # k and the inputs' names, if it means "at least k of" them


def hidden_parts(table: TruthTable) -> list[Part]:
    """The hidden neurons' functions, by the shortest of a few plans. Empty if one neuron is enough."""
    if isinstance(decide(Problem.of(table.rows, table.outputs), Deadline(None)), Plane):
        return []
    # After a cover of the ones the output neuron is an OR, and after a cover of the zeros, a NOR.
    plans = [_counters(table), _cover(table, 1), _cover(table, 0)]
    return min(filter(None, plans), key=len)


def _counters(table: TruthTable) -> list[Part] | None:
    """If only the number of ones matters: "at least k ones", for each k at which the output changes."""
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


def _cover(table: TruthTable, output: int) -> list[Part]:
    """Terms such as `a ∧ ¬c` that together hold on just the rows with this output, chosen greedily."""
    rows, wanted = table.rows, table.outputs == output
    sizes = _per_term(np.ones(len(rows), int), np.add)
    allowed = _per_term(wanted, np.logical_and)
    parts, left = [], wanted
    while left.any():
        gains = _per_term(left.astype(int), np.add)
        merit = allowed * (gains * (len(rows) + 1) + sizes)  # the most new rows, and then the fewest inputs
        term = np.array(np.unravel_index(merit.argmax(), merit.shape))
        fixed = term != EITHER
        needs = itertools.compress(zip(table.names, term, strict=True), fixed)
        meaning = " ∧ ".join(name if value else f"¬{name}" for name, value in needs)
        parts.append(Part(meaning, (rows == term)[:, fixed].all(axis=1)))
        left = left & ~parts[-1].outputs
    return _without_redundant(parts)


def _per_term(per_row: Array, combine: Callable[[Array, Array], Array]) -> Array:
    """For each of the 3ⁿ terms, the values of its rows combined."""
    values = per_row.reshape((2,) * (len(per_row).bit_length() - 1))
    for axis in range(values.ndim):
        values = np.concatenate([values, combine(*np.split(values, 2, axis))], axis)
    return values


def _without_redundant(parts: list[Part]) -> list[Part]:
    """Drop each term whose rows the others cover between them."""
    times_covered, kept = np.sum([part.outputs for part in parts], axis=0), []
    for part in parts:
        if (times_covered[part.outputs] > 1).all():
            times_covered -= part.outputs
        else:
            kept.append(part)
    return kept
