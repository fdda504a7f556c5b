"""The compiled loop. Every linear model in the package learns in `sweep`.

Its helpers live in this file because Numba's disk cache does not notice edits to other files.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.engine.jit import compiled, implements, inlined
from rosenblatt.engine.rule import Clock

# A dense matrix, or the (values, columns, row starts) of a CSR one.
Rows = Any

ROWS_AHEAD = 8
CACHE_LINE = 64
SMALLEST_SCALE = 1e-4


def rows_of(X: Matrix) -> Rows:
    if isinstance(X, np.ndarray):
        return read_only(X)
    return tuple(read_only(np.ascontiguousarray(part)) for part in (X.data, X.indices, X.indptr))


def read_only(array: Array) -> Array:
    """Some callers' arrays are, and making all so lets one compiled version serve them all."""
    view = array.view()
    view.setflags(write=False)
    return view


@compiled
def sweep(
    X: Rows,
    labels: Array,
    order: Array,
    rule: tuple[Any, ...],
    scattered: bool,
    clock: Clock,
    weights: Array,
    biases: Array,
    weight_sums: Array | None,
    bias_sums: Array | None,
    l1_paid: Array | None,
    class_weights: Array | None,
    row_weights: Array | None,
    first: int,
    last: int,
    scores: Array,
    updated: Array,
) -> tuple[int, Clock]:
    """Show the rows in `order` to the neurons `first` to `last`, and correct each one's mistakes.

    Sets `updated[position]` where a row changed the weights, and leaves the last row's `scores`.
    Returns how many rows it got through, which is all of them unless a score was not finite, and
    the new clock. The code for an argument that is None compiles away. `Rule` and `State` explain
    the arguments; `scattered` says that the order is random, so that fetching rows early pays.
    """
    rate, bias_input, margin, tie_if_0, tie_if_1, shrink, l1_step = rule
    steps, scale, age, l1_owed = clock
    first_label = 1 if len(biases) == 1 else 0  # a lone neuron answers "is it class 1?"

    for position in range(len(order)):
        if scattered:
            fetch_ahead(X, labels, order, position)
        i = order[position]
        weighted_sums(X, i, weights, first, last, scores)
        scale_before = scale
        scale *= shrink
        if scale < SMALLEST_SCALE:
            fold_scale(weights, weight_sums, first, last, scale, age)
            scale, age = 1.0, 0.0
        l1_owed += l1_step

        for k in range(np.uint64(first), np.uint64(last)):
            score = scores[k] = scores[k] * scale_before + biases[k]
            if not math.isfinite(score):
                return position, (steps, scale, age, l1_owed)
            t = int(labels[i] == np.int64(k) + first_label)
            bar = margin * (2 * t - 1)
            y = int((score > bar) | ((score == bar) & (tie_if_1 if t else tie_if_0)))

            if y != t:
                eta = rate
                if class_weights is not None:
                    eta *= class_weights[k, t]
                if row_weights is not None:
                    eta *= row_weights[i]
                change = eta * (t - y)
                add_row(X, i, weights, k, change / scale)  # Δw = η(t − y)x
                biases[k] += change * bias_input  # Δb = η(t − y)
                if weight_sums is not None and bias_sums is not None:
                    add_row(X, i, weight_sums, k, age * change / scale)
                    bias_sums[k] += steps * change * bias_input
                if change != 0:
                    updated[position] = True
            if l1_paid is not None:
                truncate(X, i, weights, weight_sums, l1_paid, k, l1_owed, scale, age)
        steps += 1
        age += scale
    return len(order), (steps, scale, age, l1_owed)


@inlined
def add_row(X: Rows, i: int, weights: Array, k: Any, factor: float) -> None:
    """w += factor · x"""
    factor = weights.dtype.type(factor)
    start, stop = span(X, i)
    for place in range(start, stop):
        j, x = entry(X, i, place)
        weights[k, j] += factor * x


def weighted_sums(X: Rows, i: int, weights: Array, first: int, last: int, sums: Array) -> None:
    """sums[k] = w_k · x. Several neurons are taken five at a time, to share the reading of the row."""
    start, stop = span(X, i)
    zero = weights.dtype.type(0)
    if len(weights) == 1:
        total = zero
        for place in range(start, stop):
            j, x = entry(X, i, place)
            total += weights[0, j] * x
        sums[0] = total
        return
    for k in range(first, last, 5):
        # A short last group repeats its last neuron, so that no sum depends on how neurons are grouped.
        a, b, c = np.uint64(k), np.uint64(min(k + 1, last - 1)), np.uint64(min(k + 2, last - 1))
        d, e = np.uint64(min(k + 3, last - 1)), np.uint64(min(k + 4, last - 1))
        sum_a = sum_b = sum_c = sum_d = sum_e = zero
        for place in range(start, stop):
            j, x = entry(X, i, place)
            sum_a += weights[a, j] * x
            sum_b += weights[b, j] * x
            sum_c += weights[c, j] * x
            sum_d += weights[d, j] * x
            sum_e += weights[e, j] * x
        sums[a], sums[b], sums[c], sums[d], sums[e] = sum_a, sum_b, sum_c, sum_d, sum_e


@implements(weighted_sums)
def _dense_sums(X: Any, i: Any, weights: Any, first: Any, last: Any, sums: Any) -> Any:
    return weighted_sums if isinstance(X, types.Array) else None


# The same code with its sums kept in order. To vectorise a sparse row takes gathers, which are slower.
@implements(weighted_sums, fastmath={"contract"})
def _sparse_sums(X: Any, i: Any, weights: Any, first: Any, last: Any, sums: Any) -> Any:
    return None if isinstance(X, types.Array) else weighted_sums


@compiled
def gather(X: Rows, labels: Array, order: Array, tray: Rows, taken: Array) -> int:
    """Copy CSR rows, in `order`, into the tray and their labels into `taken`. Returns how many had room."""
    values, columns, starts = tray
    for position in range(min(len(order), len(taken))):
        fetch_ahead(X, labels, order, position)
        start, stop = span(X, order[position])
        end = np.uint64(starts[position])
        if end + stop - start > len(values):
            return position
        for offset in range(stop - start):
            columns[end + offset], values[end + offset] = X[1][start + offset], X[0][start + offset]
        starts[position + 1], taken[position] = end + stop - start, labels[order[position]]
    return min(len(order), len(taken))


@inlined
def fetch_ahead(X: Rows, labels: Array, order: Array, position: int) -> None:
    if position + 2 * ROWS_AHEAD < len(order):
        soon, later = order[position + ROWS_AHEAD], order[position + 2 * ROWS_AHEAD]
        fetch_row(X, soon, later)
        fetch(labels, soon)


# Penalties.


@inlined
def fold_scale(weights: Array, sums: Array | None, first: int, last: int, scale: float, age: float) -> None:
    """Multiply L2's pending shrinkage into the weights, before it costs them precision."""
    for k in range(first, last):
        for j in range(weights.shape[1]):
            if sums is not None:
                sums[k, j] -= age * weights[k, j]
            weights[k, j] *= scale


@inlined
def truncate(
    X: Rows,
    i: int,
    weights: Array,
    sums: Array | None,
    paid: Array,
    k: Any,
    owed: float,
    scale: float,
    age: float,
) -> None:
    """L1: pull the weights of this row's features towards 0 by what they still owe (Tsuruoka 2009)."""
    start, stop = span(X, i)
    for place in range(start, stop):
        j, x = entry(X, i, place)
        old = weights[k, j]
        lowered = max(0.0, old - (owed + paid[k, j]) / scale)
        raised = min(0.0, old + (owed - paid[k, j]) / scale)
        new = old if x == 0 or old == 0 else (lowered if old > 0 else raised)
        weights[k, j] = new
        paid[k, j] += scale * (new - old)
        if sums is not None:
            sums[k, j] += age * (new - old)


# Dense and CSR rows differ only below. Indices are unsigned to spare Numba's check for negative ones.


def span(X: Rows, i: int) -> tuple[Any, Any]:
    """The places at which row i is stored."""
    raise NotImplementedError("only compiled code calls this")


@implements(span)
def _span(X: Any, i: Any) -> Any:
    if isinstance(X, types.Array):
        return lambda X, i: (np.uint64(0), np.uint64(X.shape[1]))
    return lambda X, i: (np.uint64(X[2][i]), np.uint64(X[2][i + 1]))


def entry(X: Rows, i: int, place: Any) -> tuple[Any, Any]:
    """The (feature, value) at one of those places."""
    raise NotImplementedError("only compiled code calls this")


@implements(entry)
def _entry(X: Any, i: Any, place: Any) -> Any:
    if isinstance(X, types.Array):
        return lambda X, i, place: (place, X[i, place])
    return lambda X, i, place: (np.uint64(X[1][place]), X[0][place])


def fetch_row(X: Rows, soon: int, later: int) -> None:
    """Start loading a row from memory now, so that it is in the cache when its turn comes."""
    raise NotImplementedError("only compiled code calls this")


@implements(fetch_row)
def _fetch_row(X: Any, soon: Any, later: Any) -> Any:
    def dense(X: Rows, soon: int, later: int) -> None:
        fetch_range(X, soon * X.shape[1], (soon + 1) * X.shape[1], 4)

    def csr(X: Rows, soon: int, later: int) -> None:
        values, columns, starts = X
        fetch(starts, later)
        fetch_range(values, starts[soon], starts[soon + 1], 6)
        fetch_range(columns, starts[soon], starts[soon + 1], 6)

    return dense if isinstance(X, types.Array) else csr


@inlined
def fetch_range(array: Array, start: int, stop: int, most_lines: int) -> None:
    """The processor follows a longer row by itself, and asking for all of it would only block it."""
    line = CACHE_LINE // array.itemsize
    for place in range(start, min(stop + line - 1, start + most_lines * line), line):
        fetch(array, min(place, stop - 1))


@intrinsic  # type: ignore[untyped-decorator]
def fetch(typing_context: Any, array: Any, place: Any) -> Any:
    """The processor's prefetch instruction, for array.flat[place]. It never faults."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        offset = context.cast(builder, arguments[1], place, types.intp)
        address = builder.bitcast(builder.gep(data, [offset]), ir.IntType(8).as_pointer())
        read, keep, as_data = (ir.Constant(ir.IntType(32), flag) for flag in (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, read.type, keep.type, as_data.type])
        instruction = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(instruction, [address, read, keep, as_data])

    return types.void(array, place), generate
