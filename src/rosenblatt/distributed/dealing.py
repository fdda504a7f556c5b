"""Dealing rows out like cards, because mixing fails where partitions hold different classes.

Dask's ready-made shuffles either keep rows in order of arrival or need an index of every row on the
client, so this one is made of plain tasks, each with its own seed.
"""

from collections.abc import Sequence

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.distributed.pairing import Lazy
from rosenblatt.distributed.partitions import Part, delayed, joined

# How far a class's share of a partition may be from its share of the whole, relative to that share.
TOLERANCE = 0.1
# Every partition at a table sends rows to every other, so larger numbers are dealt in stages.
TABLE_SIZE = 16


def shares_differ(counts: Array) -> bool:
    """`counts` is partitions × classes."""
    overall = counts.sum(axis=0) / counts.sum()
    shares = counts / counts.sum(axis=1, keepdims=True)
    return bool((np.abs(shares - overall) > TOLERANCE * np.minimum(overall, 1 - overall)).any())


def deal(parts: Sequence[Lazy], random: np.random.Generator) -> list[Lazy]:
    """About as many partitions, each with an even share of every one of these."""
    tables = -(-len(parts) // TABLE_SIZE)
    seats = -(-len(parts) // tables)
    dealt = [_deal_at_table(parts[table::tables], seats, random) for table in range(tables)]
    if tables == 1:
        return dealt[0]
    # One hand from each table makes a fair sample of the whole.
    return [part for hands in zip(*dealt, strict=True) for part in deal(hands, random)]


def _deal_at_table(parts: Sequence[Lazy], seats: int, random: np.random.Generator) -> list[Lazy]:
    cuts = [delayed(_cut)(part, seats, random.integers(2**63)) for part in parts]
    return [delayed(_gather)([cut[seat] for cut in cuts], random.integers(2**63)) for seat in range(seats)]


def _cut(part: Part, seats: int, seed: int) -> list[Part]:
    X, labels = part
    random = np.random.default_rng(seed)
    by_class = np.lexsort((random.random(len(labels)), labels))
    hands = [by_class[first::seats] for first in random.permutation(seats)]
    return [(X[rows], labels[rows]) for rows in hands]


def _gather(pieces: list[Part], seed: int) -> Part:
    X, labels = (joined(side, axis=0) for side in zip(*pieces, strict=True))
    order = np.random.default_rng(seed).permutation(len(labels))  # shuffle=False reads them as they lie
    return X[order], labels[order]
