"""The order in which rows are shown. It depends only on the seed and the epoch's number."""

from typing import Literal

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.engine.jit import Compiled, inlined

Order = Literal["cycle", "shuffle", "sample"]

# Rows that lie side by side in memory are fetched faster. So a large table is shuffled in short runs of
# rows, and many runs take turns, which keeps sorted data well mixed.
RUN_LENGTH, RUNS_AT_ONCE = 16, 512
MIN_ROWS_FOR_RUNS = 100_000


def epoch_orders(
    order: Order, rows: int, seed: int, first_epoch: int, epochs: int,
    python: bool = False, in_runs: bool = False,
) -> Array:  # fmt: skip
    """The row numbers of several epochs, one after another.

    With `python`, the same order is drawn without Numba. With `in_runs`, runs of adjacent rows are shuffled.
    """
    if order == "cycle":
        return np.tile(np.arange(rows, dtype=np.uint32), epochs)
    in_runs = in_runs and order == "shuffle"
    drawn = np.empty((epochs, rows // RUN_LENGTH if in_runs else rows), np.uint32)
    fill = draw.python if python else draw.machine_code
    fill(drawn, np.uint64(seed % 2**64), first_epoch, order == "sample")
    if not in_runs:
        return drawn.ravel()
    orders = np.empty((epochs, rows), np.uint32)
    expand = interleave.python if python else interleave.machine_code
    for epoch, runs in zip(orders, drawn, strict=True):
        expand(epoch, runs)
    return orders.ravel()


@Compiled
def interleave(order: Array, runs: Array) -> None:
    """Fill `order` with the rows of these runs: one row from each run of a batch, then the next from each."""
    step = len(order) % RUN_LENGTH
    for spare in range(step):  # the last few rows are in no run
        order[spare] = len(order) - 1 - spare
    batches = max(1, len(runs) // RUNS_AT_ONCE)
    for batch in range(batches):
        first, last = len(runs) * batch // batches, len(runs) * (batch + 1) // batches
        for turn in range(RUN_LENGTH):
            for run in range(first, last):
                # Each run starts at a different offset. Otherwise alternating labels would come in streaks.
                order[np.uint64(step)] = runs[np.uint64(run)] * RUN_LENGTH + (run + turn) % RUN_LENGTH
                step += 1


@Compiled
def draw(orders: Array, seed: np.uint64, first_epoch: int, with_replacement: bool) -> None:
    """Fill each row of `orders` with one epoch's random order."""
    epochs, rows = orders.shape
    for epoch in range(epochs):
        order = orders[epoch]
        counter = mix(mix(seed) + np.uint64(first_epoch + epoch))
        for row in range(rows):
            counter += np.uint64(0x9E3779B97F4A7C15)
            bits = mix(counter) >> np.uint64(32)
            # Multiplying and shifting maps 32 random bits to a range without a division.
            if with_replacement:
                order[row] = bits * np.uint64(rows) >> np.uint64(32)
            else:  # the inside-out Fisher–Yates shuffle
                other = bits * np.uint64(row + 1) >> np.uint64(32)
                order[row] = order[other]
                order[other] = row


@inlined
def mix(value: np.uint64) -> np.uint64:
    """The SplitMix64 scrambler."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))
