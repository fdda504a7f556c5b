"""Shuffling rows among the partitions, because mixing fails where partitions hold different classes.

Dask's ready-made shuffles either keep rows in order of arrival or need an index of every row on the
client, so this one is made of plain tasks, each with its own seed.
"""

import math
from collections.abc import Sequence

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.distributed.pairing import Lazy
from rosenblatt.distributed.partitions import Part, concatenate, delayed

# How far a class's share of a partition may be from its share of the whole, relative to that share.
TOLERANCE = 0.1
# Every partition in a group sends rows to every other, so larger numbers are shuffled in stages.
GROUP_SIZE = 16


def class_proportions_differ(counts: Array) -> bool:
    """Whether the class proportions differ between partitions. `counts` is partitions × classes."""
    overall = counts.sum(axis=0) / counts.sum()
    shares = counts / counts.sum(axis=1, keepdims=True)
    return bool((np.abs(shares - overall) > TOLERANCE * np.minimum(overall, 1 - overall)).any())


def shuffle(parts: Sequence[Lazy], random: np.random.Generator) -> list[Lazy]:
    """About as many new partitions, each of which has an equal share of every old one."""
    groups = math.ceil(len(parts) / GROUP_SIZE)
    size = math.ceil(len(parts) / groups)
    shuffled = [_shuffle_group(parts[group::groups], size, random) for group in range(groups)]
    if groups == 1:
        return shuffled[0]
    # One partition from each group makes a fair sample of the whole.
    return [part for pieces in zip(*shuffled, strict=True) for part in shuffle(pieces, random)]


def _shuffle_group(parts: Sequence[Lazy], size: int, random: np.random.Generator) -> list[Lazy]:
    splits = [delayed(_split)(part, size, random.integers(2**63)) for part in parts]
    return [delayed(_gather)([split[k] for split in splits], random.integers(2**63)) for k in range(size)]


def _split(part: Part, size: int, seed: int) -> list[Part]:
    """Split a partition into `size` stratified random pieces."""
    X, labels = part
    random = np.random.default_rng(seed)
    by_class = np.lexsort((random.random(len(labels)), labels))
    pieces = [by_class[first::size] for first in random.permutation(size)]
    return [(X[rows], labels[rows]) for rows in pieces]


def _gather(pieces: list[Part], seed: int) -> Part:
    X, labels = (concatenate(side, axis=0) for side in zip(*pieces, strict=True))
    order = np.random.default_rng(seed).permutation(len(labels))  # shuffle=False keeps this order
    return X[order], labels[order]
