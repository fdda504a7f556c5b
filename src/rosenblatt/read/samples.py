"""Built-in data sets."""

import gzip
from collections.abc import Callable
from importlib.metadata import distribution

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array

MEASURES = ["radius", "texture", "perimeter", "area", "smoothness", "compactness", "concavity",
            "concave points", "symmetry", "fractal dimension"]  # fmt: skip


def _points(xy: Array, labels: Array) -> pl.DataFrame:
    # Rounding to three decimals lets a learner follow the arithmetic by hand.
    return pl.DataFrame({"x1": xy[:, 0].round(3), "x2": xy[:, 1].round(3), "label": labels.astype(int)})


def _gaussians(random: np.random.Generator) -> pl.DataFrame:
    labels = np.repeat([0, 1], 30)
    return _points(random.normal(10 * labels[:, None], 1, (60, 2)), labels)


def _moons(random: np.random.Generator) -> pl.DataFrame:
    labels, angles = np.repeat([0, 1], 100), np.tile(np.linspace(0, np.pi, 100), 2)
    arc = np.column_stack([np.cos(angles), np.sin(angles)])
    points = random.normal(np.where(labels[:, None], (1, 0.5) - arc, arc), 0.1)
    # In order along their arcs, the points would look like a series in time.
    return _points(points[np.lexsort((random.random(200), labels))], labels)


def _circles(random: np.random.Generator) -> pl.DataFrame:
    labels, angles = np.repeat([0, 1], 100), random.uniform(0, 2 * np.pi, 200)
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    return _points(random.normal(np.where(labels[:, None], 0.45 * ring, ring), 0.07), labels)


def _xor(random: np.random.Generator) -> pl.DataFrame:
    corners = np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], 50, axis=0)
    return _points(random.normal(corners, 0.12), corners[:, 0] ^ corners[:, 1])


def _bundled_rows(file: str) -> list[list[str]]:
    """A data set that ships with scikit-learn. We read its file, since the import would take a second."""
    path = str(distribution("scikit-learn").locate_file(f"sklearn/datasets/data/{file}"))
    with gzip.open(path, "rt") if file.endswith(".gz") else open(path) as lines:
        return [line.strip().split(",") for line in lines]


def _digits(_: np.random.Generator) -> pl.DataFrame:
    """Alpaydin and Kaynak's handwritten digits, each 8 × 8 pixels from 0 (blank) to 16 (full of ink)."""
    pixels = [f"pixel_{row}_{column}" for row in range(8) for column in range(8)]
    return pl.DataFrame(np.array(_bundled_rows("digits.csv.gz"), np.int64), [*pixels, "digit"], orient="row")


def _from_scikit_learn(file: str, features: list[str], label: str) -> pl.DataFrame:
    header, *rows = _bundled_rows(file)
    classes = header[2:]  # The numbers of rows and of features come first.
    frame = pl.DataFrame([[float(value) for value in row[:-1]] for row in rows], features, orient="row")
    return frame.with_columns(pl.Series(label, [classes[int(row[-1])] for row in rows]))


SAMPLES: dict[str, Callable[[np.random.Generator], pl.DataFrame]] = {
    "gaussians": _gaussians,
    "moons": _moons,
    "circles": _circles,
    "xor": _xor,
    "iris": lambda _: _from_scikit_learn(
        "iris.csv", ["sepal length", "sepal width", "petal length", "petal width"], "species"
    ),
    "breast-cancer": lambda _: _from_scikit_learn(
        "breast_cancer.csv",
        [form.format(measure) for form in ("mean {}", "{} error", "worst {}") for measure in MEASURES],
        "diagnosis",
    ),
    "digits": _digits,
}


def sample(name: str, seed: int = 0) -> pl.DataFrame:
    return SAMPLES[name](np.random.default_rng(seed))
