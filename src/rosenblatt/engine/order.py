"""The order in which rows are shown. It depends only on the seed and the epoch's number."""

from typing import Literal

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.engine.jit import Compiled, inlined

Order = Literal["cycle", "shuffle", "sample"]


def epoch_orders(
    order: Order, rows: int, seed: int, first_epoch: int, epochs: int, python: bool = False
) -> Array:
    """The row numbers of several epochs, one after another. `python` draws the same without Numba."""
    if order == "cycle":
        return np.tile(np.arange(rows, dtype=np.uint32), epochs)
    orders = np.empty((epochs, rows), np.uint32)
    (draw.python if python else draw.machine_code)(
        orders, np.uint64(seed % 2**64), first_epoch, order == "sample"
    )
    return orders.ravel()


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
            else:  # Fisher and Yates's shuffle, filling as it goes
                other = bits * np.uint64(row + 1) >> np.uint64(32)
                order[row] = order[other]
                order[other] = row


@inlined
def mix(value: np.uint64) -> np.uint64:
    """The SplitMix64 scrambler."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))
