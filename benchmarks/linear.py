"""`Perceptron` beside its peers, through every call: python benchmarks/linear.py [GROUP ...]"""

import os
import statistics
import subprocess
import sys
import tempfile
import timeit
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from data import dense_binary, many_classes, real, skewed_binary, sparse_binary
from harness import Comparison, duration, race, report, timed
from sklearn import linear_model
from sklearn.datasets import load_digits, load_iris

from rosenblatt import Perceptron
from rosenblatt.base.arrays import Array, Matrix

EPOCHS = 5
SIZES = (
    (150, 4, 3),
    (300, 10, 2),
    (600, 30, 2),
    (1800, 64, 10),
    (2000, 20, 2),
    (5000, 100, 2),
    (10_000, 10, 2),
    (20_000, 16, 26),
    (60_000, 50, 2),
)
WIDTHS = (5, 13, 20, 50, 63, 100, 127, 300, 777, 1000)
# The two shuffle differently, and the last weights swing with the last few rows.
SWING = 0.08
AVERAGED = partial(linear_model.SGDClassifier, "perceptron", penalty=None, learning_rate="constant", eta0=1)


def fits(case: str, X: Any, y: Any, target: float, repeats: int = 2, **options: Any) -> Comparison:
    """Whole `fit` calls at equal epochs, against the faster of n_jobs=1 and 2."""
    options |= {"max_iter": EPOCHS, "tol": None, "random_state": 0}
    kind = AVERAGED if options.get("average") else linear_model.Perceptron
    jobs = (1, 2) if len(np.unique(y)) > 2 else (1,)  # it shares out only classes
    peers = [partial(kind(n_jobs=n_jobs, **options).fit, X, y) for n_jobs in jobs]
    ours, peer = race(partial(Perceptron(**options).fit, X, y), *peers, repeats=repeats)
    scores = [timing.result.score(X, y) for timing in (ours, peer)]
    agree = scores[0] > scores[1] - (0.01 if options.get("average") else SWING)
    return Comparison(
        case, ours.seconds, peer.seconds, target, agree, "accuracy {:.3f} / {:.3f}".format(*scores)
    )


def main_cases() -> Iterator[tuple[str, Matrix, Array, float]]:
    yield "1,000,000 × 20 float64", *dense_binary(1_000_000, 20, np.float64), 5
    yield "500,000 × 100 float32", *dense_binary(500_000, 100, np.float32), 5
    yield "400,000 × 2^18, sparse", *sparse_binary(400_000, 2**18, 40), 4
    for name, target in (("MNIST", 10), ("20 newsgroups", 4)):
        if parts := real(name):
            yield name, parts[0], parts[1], target


def large(average: bool) -> Iterator[Comparison]:
    rows, options = [], {"average": True} if average else {}
    for case, X, y, target in main_cases():
        rows.append(row := fits(case + ", averaged" * average, X, y, target, **options))
        yield row if average else Comparison(**vars(row) | {"note": f"{row.note}; {costs(X, y, row.ours)}"})
    yield geometric_mean("**geometric mean**" + ", averaged" * average, rows, 9 if average else 7)


def widths() -> Iterator[Comparison]:
    """Dense rows of round and odd widths: 20 million values, or a million rows if that is fewer."""
    rows = [
        fits(f"{count:,} × {width} {dtype}", *dense_binary(count, width, np.dtype(dtype)), 5)
        for dtype in ("float32", "float64")
        for width in WIDTHS
        for count in [min(1_000_000, 20_000_000 // width)]
    ]
    yield from rows
    yield geometric_mean("**geometric mean** of the widths", rows, 8)


def sizes() -> Iterator[Comparison]:
    """The tables that most people have."""
    rows = [
        fits(f"{count:,} × {width}, {classes} classes", *table(count, width, classes), 1, repeats=15)
        for count, width, classes in SIZES
    ]
    yield from rows
    yield geometric_mean("**geometric mean** of the sizes", rows, 5)
    yield fits("50,000 × 500 float64", *dense_binary(50_000, 500, np.float64), 4, repeats=3)


def table(rows: int, columns: int, classes: int) -> tuple[Array, Array]:
    return dense_binary(rows, columns, np.float64) if classes == 2 else many_classes(rows, columns, classes)


def small_defaults() -> Iterator[Comparison]:
    for rows, columns in (150, 4), (500, 10), (1000, 50), (2000, 20):
        X, y = dense_binary(rows + 5000, columns, np.float64, noise=0.1)
        calls = (partial(kind().fit, X[:rows], y[:rows]) for kind in (Perceptron, linear_model.Perceptron))
        ours, peer = race(*calls, repeats=15)
        scores = [timing.result.score(X[rows:], y[rows:]) for timing in (ours, peer)]
        case, note = (
            f"default `fit`, {rows:,} × {columns}, noisy",
            "test accuracy {:.3f} / {:.3f}".format(*scores),
        )
        yield Comparison(case, ours.seconds, peer.seconds, 1, scores[0] >= scores[1], note)


def skewed() -> Iterator[Comparison]:
    for rows, columns, per_row in (
        (30_000, 300, 19),
        (200_000, 100_000, 16),
        (50_000, 50_000, 75),
        (20_000, 100_000, 280),
    ):
        X, y = skewed_binary(rows, columns, per_row)
        yield fits(f"{rows:,} × {columns:,}, {X.nnz / rows:.0f} values a row", X, y, 4, repeats=5)


def geometric_mean(case: str, rows: list[Comparison], target: float) -> Comparison:
    ours, peer = (statistics.geometric_mean(getattr(row, side) for row in rows) for side in ("ours", "peer"))
    return Comparison(case, ours, peer, target)


def costs(X: Matrix, y: Array, seconds: float) -> str:
    """Peak memory beyond the data, and how far an epoch is from just reading the data once."""
    peaks = []
    for kind in (Perceptron, linear_model.Perceptron):
        tracemalloc.start()
        kind(max_iter=2, tol=None).fit(X, y)
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    reading = min(timeit.repeat(partial(X.dot, np.ones(X.shape[1], X.dtype)), number=1, repeat=3))
    return "{:.0f} / {:.0f} MB; {:.1f}× `X @ w`".format(*peaks, seconds / EPOCHS / reading)


def defaults() -> Iterator[Comparison]:
    X, y = dense_binary(250_000, 50, np.float64, noise=0.1)
    cases = {"200,000 × 50, noisy": (X[:200_000], y[:200_000], X[200_000:], y[200_000:])}
    for name, parts in (cases | {name: real(name) for name in ("MNIST", "a9a", "20 newsgroups")}).items():
        if parts:
            X, y, test_X, test_y = parts
            peers = [partial(linear_model.Perceptron(n_jobs=n_jobs).fit, X, y) for n_jobs in (1, 2)]
            ours, peer = race(partial(Perceptron().fit, X, y), *peers, repeats=1 if name == "MNIST" else 3)
            scores = [timing.result.score(test_X, test_y) for timing in (ours, peer)]
            note = "test accuracy {:.3f} / {:.3f}".format(*scores)
            yield Comparison(
                f"default `fit`, {name}", ours.seconds, peer.seconds, 3, scores[0] >= scores[1], note
            )


def per_call(call: Callable[[], Any], number: int = 300) -> float:
    return min(timeit.repeat(call, number=number, repeat=7)) / number


def calls() -> Iterator[Comparison]:
    from river.linear_model import Perceptron as River

    X, y = dense_binary(1_000_000, 20, np.float64)
    models = [
        kind(shuffle=False, tol=None, max_iter=1).fit(X, y) for kind in (Perceptron, linear_model.Perceptron)
    ]
    ours, peer = race(*(partial(model.predict, X) for model in models), repeats=5)
    agree = np.array_equal(ours.result, peer.result)
    yield Comparison("`predict`, 1,000,000 × 20", ours.seconds, peer.seconds, 1.5, agree)

    river, row = River(), dict(enumerate(X[0].tolist()))
    note = f"river {duration(per_call(partial(river.predict_one, row)))}"
    yield Comparison(
        "`predict`, one row", *(per_call(partial(m.predict, X[:1])) for m in models), 10, agree, note
    )
    note = f"river {duration(per_call(partial(river.learn_one, row, bool(y[0]))))}"
    times = [per_call(partial(model.set_params(shuffle=True).partial_fit, X[:1], y[:1])) for model in models]
    yield Comparison(
        "`partial_fit`, one row", *times, 20, np.allclose(models[0].coef_, models[1].coef_), note
    )


def sparse_row() -> Iterator[Comparison]:
    """Averaged `partial_fit` on one row of 40 values. Its cost must not grow with the number of features."""
    calls = []
    for columns in (2**10, 2**20):
        X, y = sparse_binary(1, columns, 40)
        models = Perceptron(average=True), AVERAGED(average=True)
        calls.append([partial(model.partial_fit(X, y, [0, 1]).partial_fit, X, y) for model in models])
    narrow, wide, peer = per_call(calls[0][0]), per_call(calls[1][0]), per_call(calls[1][1], number=10)
    case, note = "averaged `partial_fit`, one sparse row of 2^20", f"{wide / narrow:.1f}× its cost at 2^10"
    # The target is the ratio that twice the cost at 2^10 features would give.
    yield Comparison(case, wide, peer, round(peer / (2 * narrow)), note=note)


def shapes() -> Iterator[Comparison]:
    """None of these may be slower than scikit-learn."""
    X, y = dense_binary(200_000, 50, np.float64)
    yield fits("Fortran order", np.asfortranarray(X), y, 1)
    yield fits("pandas frame", pd.DataFrame(X), pd.Series(y), 1)
    yield fits("integer input", (X * 10).astype(np.int64), y, 1)
    yield fits("text labels", X, np.array(["no", "yes"], object)[y], 1)
    yield fits("unshuffled", X, y, 1, shuffle=False)
    for penalty in ("l2", "l1", "elasticnet"):
        yield fits(f"{penalty} penalty", X, y, 1, penalty=penalty)
    yield fits("sparse, l1 penalty", *sparse_binary(100_000, 10_000, 40), 1, penalty="l1", alpha=1e-6)
    yield fits("100 classes", *many_classes(20_000, 50, 100), 1)
    yield fits("100,000 columns", *dense_binary(300, 100_000, np.float64), 1)
    yield fits("iris", *load_iris(return_X_y=True), 1, repeats=9, average=True)
    for name, load in (("iris", load_iris), ("digits", load_digits)):
        X, y = load(return_X_y=True)
        ours, peer = race(
            *(partial(kind().fit, X, y) for kind in (Perceptron, linear_model.Perceptron)), repeats=9
        )
        scores = [timing.result.score(X, y) for timing in (ours, peer)]
        note = (
            "accuracy {:.3f} / {:.3f}".format(*scores)
            + f"; {ours.result.n_iter_} / {peer.result.n_iter_} epochs"
        )
        yield Comparison(
            f"default `fit`, {name}", ours.seconds, peer.seconds, 1, scores[0] >= scores[1], note
        )


def print_mlpack() -> None:
    import mlpack

    for case, X, y, _ in main_cases():
        if isinstance(X, np.ndarray):
            ours = partial(Perceptron(max_iter=EPOCHS, tol=None, shuffle=False).fit, X, y)
            times = race(
                ours, partial(mlpack.perceptron, training=X, labels=y, max_iterations=EPOCHS), repeats=1
            )
            print(
                f"mlpack, {case}, in order: {duration(times[1].seconds)}, ours {duration(times[0].seconds)}"
            )


def print_start_up() -> None:
    with tempfile.TemporaryDirectory() as cache:
        for case, arguments, repeats in (("first", "gate and", 1), ("", "gate and", 5), ("", "--help", 5)):
            command = [sys.executable, "-m", "rosenblatt", *arguments.split()]
            run = partial(
                subprocess.run,
                command,
                env=os.environ | {"NUMBA_CACHE_DIR": cache},
                capture_output=True,
                check=True,
            )
            seconds = min(timed(run).seconds for _ in range(repeats))
            print(f"{case} rosenblatt {arguments}: {duration(seconds)}".strip())


GROUPS = {
    "fit": partial(large, False),
    "averaged": partial(large, True),
    "sizes": sizes,
    "small": small_defaults,
    "skewed": skewed,
    "widths": widths,
    "defaults": defaults,
    "calls": calls,
    "row": sparse_row,
    "shapes": shapes,
}
EXTRAS = {"mlpack": print_mlpack, "start": print_start_up}


def main(names: list[str]) -> int:
    warnings.simplefilter("ignore")
    if set(names) - {*GROUPS, *EXTRAS}:
        sys.exit(f"The groups are {', '.join([*GROUPS, *EXTRAS])}.")
    status = report([row for name in names if name in GROUPS for row in GROUPS[name]()], peer="scikit-learn")
    for name in filter(EXTRAS.get, names):
        EXTRAS[name]()
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or [*GROUPS, *EXTRAS]))
