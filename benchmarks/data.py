"""The data that the benchmarks train on."""

import lzma
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import scipy.sparse
from sklearn.datasets import load_svmlight_files
from sklearn.feature_extraction.text import TfidfVectorizer

from rosenblatt.base.arrays import Array, Matrix


def dense_binary(rows: int, columns: int, dtype: Any, noise: float = 0.05) -> tuple[Array, Array]:
    """Normal points either side of a plane. Some labels are flipped, so that updates never cease."""
    random = np.random.default_rng(0)
    X = random.standard_normal((rows, columns), dtype=dtype)
    above = X @ random.standard_normal(columns, dtype=dtype) > 0
    return X, (above ^ (random.random(rows) < noise)).astype(np.int64)


def sparse_binary(rows: int, columns: int, per_row: int, noise: float = 0.05) -> tuple[Matrix, Array]:
    random = np.random.default_rng(0)
    indices = np.sort(random.integers(0, columns, (rows, per_row), dtype=np.int32)).ravel()
    starts = np.arange(rows + 1, dtype=np.int32) * per_row
    X = scipy.sparse.csr_matrix((random.standard_normal(rows * per_row), indices, starts), (rows, columns))
    X.sum_duplicates()
    return X, ((X @ random.standard_normal(columns) > 0) ^ (random.random(rows) < noise)).astype(np.int64)


def skewed_binary(rows: int, columns: int, per_row: int, noise: float = 0.05) -> tuple[Matrix, Array]:
    """Sparse rows whose features follow Zipf's law, as words do."""
    random, weights = np.random.default_rng(0), 1 / np.arange(1, columns + 1)
    drawn = random.permutation(columns)[random.choice(columns, rows * per_row, p=weights / weights.sum())]
    starts = np.arange(rows + 1, dtype=np.int32) * per_row
    X = scipy.sparse.csr_matrix((random.random(len(drawn)), drawn.astype(np.int32), starts), (rows, columns))
    X.sum_duplicates()
    scores = X @ random.standard_normal(columns)
    return X, ((scores > np.median(scores)) ^ (random.random(rows) < noise)).astype(np.int64)


def many_classes(rows: int, columns: int, classes: int) -> tuple[Array, Array]:
    random = np.random.default_rng(0)
    X = random.standard_normal((rows, columns))
    return X, (X @ random.standard_normal((columns, classes))).argmax(axis=1)


@cache
def real(name: str) -> tuple[Matrix, Array, Matrix, Array] | None:
    """Training rows and labels, then test rows and labels; None if ROSENBLATT_DATA lacks the files."""
    places = {"MNIST": "mnist.npz", "a9a": "libsvm/a9a", "20 newsgroups": "20news"}
    path = Path(os.environ.get("ROSENBLATT_DATA", ""), places[name])
    if not path.exists():
        print(f"{name} is left out: ROSENBLATT_DATA holds no {places[name]}.", file=sys.stderr)
        return None
    if name == "MNIST":
        with np.load(path) as arrays:
            train, test = (arrays[part].astype(np.float32) / 255 for part in ("X_train", "X_test"))
            return train, arrays["y_train"], test, arrays["y_test"]
    if name == "a9a":
        train, y, test, test_y = load_svmlight_files([path, f"{path}.t"])
        for X in (train, test):  # scikit-learn's perceptron refuses its own loader's int64 indices
            X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
        return train, y, test, test_y
    train, test = (
        pl.read_ndjson(lzma.decompress((path / f"{part}.jsonl.xz").read_bytes()))
        for part in ("train", "test")
    )
    words = TfidfVectorizer()
    labels = [part["label"].rank("dense").to_numpy().astype(np.int64) for part in (train, test)]
    return words.fit_transform(train["text"]), labels[0], words.transform(test["text"]), labels[1]
