"""The kernel perceptron on MNIST: `table` for Freund and Schapire's errors, `speed` against SVC."""

import os
import resource
import sys
from pathlib import Path

import numpy as np
from harness import Comparison, report, timed
from sklearn.svm import SVC

from rosenblatt.base.arrays import Array
from rosenblatt.base.linear import winners
from rosenblatt.engine.kernel.functions import Kernel
from rosenblatt.engine.kernel.train import find_mistakes
from rosenblatt.estimators.kernel import KernelPerceptron

COMBINATIONS = ("vote", "average", "last")
# Table 1 of "Large Margin Classification Using the Perceptron Algorithm": test error in percent.
PAPER = {
    1: {1: (8.5, 8.7, 14.7), 10: (8.1, 8.3, 13.5)},
    2: {1: (2.8, 2.8, 4.0), 10: (1.8, 1.9, 2.3)},
    4: {1: (2.2, 2.2, 2.8), 10: (1.6, 1.6, 1.6)},
}
ORDERS = 3
MAX_BYTES = 2e9


def table(X: Array, y: Array, X_test: Array, y_test: Array) -> int:
    print("| Degree | Epochs | Vote | Average | Last | Target |\n|---|---|---|---|---|---|")
    missed = False
    for degree, rows in PAPER.items():
        # One run holds every combination, after any number of epochs.
        runs = [find_mistakes(X, y, 10, Kernel("poly", degree, 1, 1), 10, seed) for seed in range(ORDERS)]
        for epochs, paper in rows.items():
            ours = []
            for combine in COMBINATIONS:
                models = (run.model(combine, epochs * len(y)) for run in runs)
                ours.append(100 * np.mean([winners(model.scores(X_test)) != y_test for model in models]))
            met = max(ours[0] - paper[0], ours[1] - paper[1]) <= (0.5 if degree == 1 else 0.3)
            missed |= not met
            cells = " | ".join(f"{a:.2f} ({b})" for a, b in zip(ours, paper, strict=True))
            print(f"| {degree} | {epochs} | {cells} | {'met' if met else 'MISSED'} |", flush=True)
    return int(missed)


def speed(X: Array, y: Array, X_test: Array, y_test: Array) -> int:
    ours = timed(lambda: KernelPerceptron("poly", degree=4, gamma=1, max_iter=10).fit(X, y))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"Our fit took {ours.seconds:.1f} s. The process peaked at {peak / 1e9:.2f} GB.\n", flush=True)
    peer = timed(lambda: SVC(kernel="poly", degree=4, gamma=1, coef0=1).fit(X, y))
    errors = [100 * (1 - fit.result.score(X_test, y_test)) for fit in (ours, peer)]
    note = "test error {:.2f}% / {:.2f}%".format(*errors)
    row = Comparison("MNIST, degree 4", ours.seconds, peer.seconds, 10, note=note)
    return report([row], "SVC") or int(peak > MAX_BYTES)


def main() -> int:
    path = Path(os.environ.get("ROSENBLATT_DATA", ""), "mnist.npz")
    if not path.is_file() or sys.argv[1:] not in (["table"], ["speed"]):
        sys.exit("Usage: ROSENBLATT_DATA=folder/with/mnist.npz python benchmarks/kernel.py table|speed")
    with np.load(path) as arrays:
        X, X_test = (arrays[name].astype(np.float32) / 255 for name in ("X_train", "X_test"))
        y, y_test = arrays["y_train"], arrays["y_test"]
    return (table if sys.argv[1] == "table" else speed)(X, y, X_test, y_test)


if __name__ == "__main__":
    sys.exit(main())
