"""The perceptron rule on one block of rows, whose scores are kept up to date with kernel values."""

from typing import NamedTuple

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.errors import InputError
from rosenblatt.engine.jit import Compiled, inlined
from rosenblatt.engine.kernel.functions import Kernel
from rosenblatt.engine.perceptron import joint_output

# Rows that look wrong now will mostly be wrong in their turn, so this many share one matrix product.
LOOKAHEAD = 64


class Block(NamedTuple):
    """The arrays that the compiled loop reads and changes, for one block of rows."""

    labels: Array
    row_weights: Array  # each row's class weight
    scores: Array  # neurons × rows
    signs: Array  # rows × neurons: t − y
    missed: Array  # whether the answer was wrong, and not just inside the margin
    gram: Array  # rows × rows: the kernel's values, in the rows that are `known`
    known: Array


def corrections(
    kernel: Kernel, rows: Matrix, labels: Array, row_weights: Array, scores: Array, margin: float, joint: bool
) -> tuple[Array, Array]:
    """Apply the rule to the rows of a block, in order. Returns the `signs` and `missed` of `Block`."""
    count, values = len(labels), kernel.against(rows)
    signs, known = np.zeros(scores.shape, np.int8), np.zeros(count, np.bool_)
    block = Block(labels, row_weights, scores.T.copy(), signs, known.copy(), np.empty((count, count)), known)
    # Kernel values are computed on demand, since only the rows that are corrected need them.
    start, wanted = 0, np.empty(LOOKAHEAD, np.intp)
    while found := _apply_until_unknown.machine_code(block, start, margin, joint, wanted):
        upcoming, start = wanted[:found], int(wanted[0])
        block.gram[upcoming], known[upcoming] = values(rows[upcoming]), True
    if not np.isfinite(block.scores).all():
        raise InputError("The kernel's values overflowed. Scale the data down, or lower gamma or the degree.")
    return signs, block.missed


@Compiled
def _apply_until_unknown(block: Block, start: int, margin: float, joint: bool, wanted: Array) -> int:
    """Apply the rule from `start` on, until a wrong row's kernel values are not known.

    That row and the next such ones are then put in `wanted`. Returns how many, which is 0 at the end.
    """
    labels, row_weights, scores, signs, missed, gram, known = block
    found = 0
    for row in range(start, len(labels)):
        missed[row] = _is_wrong(scores[:, row], labels[row], 0.0, joint, signs[row])
        if not _is_wrong(scores[:, row], labels[row], margin, joint, signs[row]):
            continue
        if not known[row]:
            wanted[found] = row
            found += 1
            if found == len(wanted):
                break
        elif not found:
            for k in range(len(scores)):
                change = signs[row, k] * row_weights[row]
                if change != 0:
                    for other in range(len(labels)):
                        scores[k, other] += change * gram[row, other]
    return found


@inlined
def _is_wrong(scores: Array, own: int, margin: float, joint: bool, signs: Array) -> bool:
    """Whether a row needs a correction. A tie does. Sets `signs` to each neuron's t − y."""
    winner = joint_output(scores, own, margin) if joint else own
    first_label, wrong = 1 if len(scores) == 1 else 0, False
    for k in range(len(scores)):
        t = int(k + first_label == own)
        if joint:
            y = k == winner
        elif t:
            y = scores[k] > margin
        else:
            y = scores[k] >= -margin
        signs[k] = t - int(y)
        wrong |= signs[k] != 0
    return wrong
