"""Tables that several test files use."""

from pathlib import Path
from unittest import mock

import numpy as np
import polars as pl

from rosenblatt.base import limits
from rosenblatt.base.limits import Sizes

GOOD = "width,kind\n1,a\n2,a\n3,b\n4,b\n"
MODELS = Path(__file__).parent / "models"
# Everything scaled down, so that a small file makes many batches and buffers.
SMALL = Sizes(batch_bytes=50_000, large_file=0, sample_rows=1000, block_bytes=2048, blocks_in_buffer=64)


def noisy(rows, classes=2, seed=0):
    weights = np.random.default_rng(99).standard_normal((8, classes))
    random = np.random.default_rng(seed)
    X = random.standard_normal((rows, 8)).round(3)
    labels = (X @ weights + random.standard_normal((rows, classes))).argmax(axis=1)
    return pl.DataFrame(X, list("abcdefgh")).with_columns(label=labels)


def write(frame, path):
    if path.suffix == ".svm":
        pairs = [pl.format(f"{place + 1}:{{}}", name) for place, name in enumerate(frame.columns[:-1])]
        frame.select("label", *pairs).write_csv(path, include_header=False, separator=" ")
    else:
        (frame.write_parquet if path.suffix == ".parquet" else frame.write_csv)(path)
    return path


def sized(function):
    """The function with one more keyword, `sizes`, which says how much of a table is handled at once."""

    def call(*arguments, sizes=None, **options):
        with mock.patch.object(limits, "SIZES", sizes or limits.SIZES):
            return function(*arguments, **options)

    return call
