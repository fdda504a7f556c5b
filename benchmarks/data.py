"""The data that the benchmarks train on."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from rosenblatt.engine.values import Array


def dense_binary(rows: int, columns: int, dtype: Any, noise: float = 0.05) -> tuple[Array, Array]:
    """Normal points either side of a plane. Some labels are flipped, so that updates never cease."""
    random = np.random.default_rng(0)
    X = random.standard_normal((rows, columns), dtype=dtype)
    above = X @ random.standard_normal(columns, dtype=dtype) > 0
    return X, (above ^ (random.random(rows) < noise)).astype(np.int64)


def mnist() -> tuple[Array, Array] | None:
    """The 60,000 training digits as float32 in [0, 1], if ROSENBLATT_DATA holds mnist.npz."""
    path = Path(os.environ.get("ROSENBLATT_DATA", ""), "mnist.npz")
    if not path.is_file():
        return None
    with np.load(path) as arrays:
        return arrays["X_train"].astype(np.float32) / 255, arrays["y_train"]
