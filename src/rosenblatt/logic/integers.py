"""The integer weights with the least sum of magnitudes that compute a truth table."""

from collections.abc import Sequence

import highspy
import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.logic.truth import TruthTable
from rosenblatt.proof.certificate import Plane
from rosenblatt.proof.linear_programs import add_constraints, new_program, require_accepted, solved
from rosenblatt.proof.problem import Deadline, Problem, UndecidedError
from rosenblatt.proof.solve import decide


def integer_weights(
    outputs: str | Sequence[int] | Array, time_limit: float | None = 60
) -> tuple[tuple[int, ...], int] | None:
    """The smallest integer (weights, threshold) of a neuron that fires when w·x ≥ threshold, or None.

    Parameters
    ----------
    outputs : str or list of 0 and 1
        The truth table in counting order, first input highest.
    time_limit : float or None
        Seconds, after which it raises TimeoutError.

    Examples
    --------
    >>> from rosenblatt import integer_weights
    >>> integer_weights([0, 0, 0, 1]), integer_weights("0110")
    (((1, 1), 2), None)
    """
    table, deadline = TruthTable.of_bits(outputs), Deadline(time_limit)
    inputs, fires = len(table.names), table.outputs
    if (unate := _signs_and_critical_rows(fires, inputs)) is None:
        return None
    signs, critical = unate
    rows = table.rows
    if not isinstance(decide(Problem.of(rows, fires), deadline), Plane):
        return None
    # The variables are the magnitudes of the weights and of the threshold. The threshold is positive unless
    # the neuron fires on the row of zeros.
    signs = np.append(signs, -1 if fires[0] else 1)
    scores = np.column_stack([rows, -np.ones(len(rows))]) * signs
    program = new_program(np.zeros(inputs + 1), np.full(inputs + 1, np.inf), np.ones(inputs + 1))
    lower, upper = np.where(fires, 0, -np.inf), np.where(fires, np.inf, -1)
    add_constraints(program, scores[critical], lower[critical], upper[critical])
    # The linear relaxation is solved first. If its solution is in integers, it is the answer.
    solution = solved(program, deadline)
    if solution and not np.allclose(solution.col_value, np.rint(solution.col_value), rtol=0):
        require_accepted(program.setOptionValue("mip_rel_gap", 0.0))
        for j in range(inputs + 1):
            require_accepted(program.changeColIntegrality(j, highspy.HighsVarType.kInteger))
        solution = solved(program, deadline)
    if solution is None or not np.array_equal(scores @ np.rint(solution.col_value) >= 0, fires):
        raise UndecidedError("A neuron computes this table, but its smallest weights were not found.")
    *weights, threshold = (np.rint(solution.col_value).astype(int) * signs).tolist()
    return tuple(weights), threshold


def _signs_and_critical_rows(fires: Array, inputs: int) -> tuple[Array, Array] | None:
    """The sign of each weight, and a mask of the rows whose constraints imply all the others.

    None if the function is not unate: if some weight would have to be both positive and negative.
    """
    signs, critical = np.zeros(inputs, int), np.ones(len(fires), bool)
    numbers = np.arange(len(fires))
    for j in range(inputs):
        bit = 1 << (inputs - 1 - j)
        effect = fires[numbers | bit] - fires[numbers & ~bit]  # of changing input j from 0 to 1
        if effect.min() < 0 < effect.max():
            return None
        signs[j] = np.sign(effect.sum())
        if signs[j]:
            # A row is implied if flipping this input moves it towards the threshold but keeps its output.
            flip_lowers_score = ((numbers & bit) > 0) == (signs[j] > 0)
            flip_nears_threshold = flip_lowers_score == (fires == 1)
            critical &= ~(flip_nears_threshold & (effect == 0))
    return signs, critical
