"""Whole `fit` calls against scikit-learn's, at equal epochs: python benchmarks/linear.py"""

import sys
from functools import partial
from typing import Any

import numpy as np
from data import dense_binary, mnist
from harness import Comparison, race, report
from sklearn import linear_model

from rosenblatt import Perceptron
from rosenblatt.engine.values import Array

EPOCHS = 5
# The two shuffle differently, and the last weights swing with the last few rows. So accuracy is
# compared on a further, untimed pair of fits that take the rows in the same order.
ACCURACY_TOLERANCE = 0.02


def compare(case: str, X: Array, y: Array, target: float) -> Comparison:
    def fit(estimator: Any, **options: Any) -> Any:
        return estimator(max_iter=EPOCHS, tol=None, **options).fit(X, y)

    peers = [partial(fit, linear_model.Perceptron, n_jobs=n_jobs) for n_jobs in (1, 2)]
    ours, peer = race(partial(fit, Perceptron), *peers)
    shuffled = [timing.result.score(X, y) for timing in (ours, peer)]
    ordered = [
        fit(kind, shuffle=False, n_jobs=2).score(X, y) for kind in (Perceptron, linear_model.Perceptron)
    ]
    agree = ours.result.n_iter_ == peer.result.n_iter_ and abs(ordered[0] - ordered[1]) < ACCURACY_TOLERANCE
    note = "accuracy {:.3f} / {:.3f} in order, {:.3f} / {:.3f} shuffled".format(*ordered, *shuffled)
    return Comparison(case, ours.seconds, peer.seconds, target, agree, note)


def main() -> int:
    comparisons = [
        compare("1,000,000 × 20 float64", *dense_binary(1_000_000, 20, np.float64), target=3),
        compare("500,000 × 100 float32", *dense_binary(500_000, 100, np.float32), target=3),
    ]
    if digits := mnist():
        comparisons.append(compare("MNIST, 60,000 × 784 float32", *digits, target=6))
    else:
        print("MNIST is left out: set ROSENBLATT_DATA to a folder that holds mnist.npz.", file=sys.stderr)
    return report(comparisons, peer="scikit-learn")


if __name__ == "__main__":
    sys.exit(main())
