"""`SigmoidNetwork` on parity for 1,000 seeds, and beside `MLPClassifier` on digits and a9a."""

import itertools
import os
import sys
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from harness import Comparison, report, timed
from sklearn.datasets import load_digits, load_svmlight_files
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from rosenblatt.estimators.network import SigmoidNetwork

SEEDS, HIDDEN = 1000, 32
PEERS: dict[str, dict[str, Any]] = {
    "logistic": {"activation": "logistic"},
    "relu": {"activation": "relu"},
    "relu, early stopping": {"activation": "relu", "early_stopping": True},
}


def always_learns_parity(bits: int, hidden: int) -> bool:
    X = np.array(list(itertools.product([0.0, 1.0], repeat=bits)))
    y = X.sum(axis=1) % 2
    run = timed(lambda: [SigmoidNetwork(hidden, random_state=seed).fit(X, y) for seed in range(SEEDS)])
    learnt, restarts = sum(fit.score(X, y) == 1 for fit in run.result), [fit.restarts_ for fit in run.result]
    print(
        f"{bits}-bit parity, {hidden} hidden: learnt on {learnt:,} of {SEEDS:,} seeds; "
        f"{np.count_nonzero(restarts)} restarted, at most {max(restarts)} times; "
        f"{run.seconds / SEEDS:.3f} s a fit"
    )
    return bool(learnt == SEEDS)


def compare(name: str, seeds: int, X: Any, y: Any, X_test: Any, y_test: Any) -> Iterator[Comparison]:
    def measure(make: Any) -> tuple[float, float]:
        """The mean time and mean test accuracy."""
        runs = [timed(partial(make(random_state=seed).fit, X, y)) for seed in range(seeds)]
        return mean(run.seconds for run in runs), mean(run.result.score(X_test, y_test) for run in runs)

    seconds, accuracy = measure(partial(SigmoidNetwork, HIDDEN))
    for peer, options in PEERS.items():
        peer_seconds, peer_accuracy = measure(partial(MLPClassifier, (HIDDEN,), **options))
        note = f"accuracy {accuracy:.4f} / {peer_accuracy:.4f}"
        # Only the logistic peer has our layer, so only its accuracy must be reached.
        agree = peer != "logistic" or accuracy >= peer_accuracy
        yield Comparison(f"{name}, {peer}", seconds, peer_seconds, 2, agree, note)


def main() -> int:
    warnings.simplefilter("ignore", ConvergenceWarning)
    learnt = [always_learns_parity(2, hidden=2), always_learns_parity(4, hidden=8)]
    X, y = load_digits(return_X_y=True)
    held = np.arange(len(y)) % 4 == 3
    comparisons = list(compare("digits", 5, X[~held] / 16, y[~held], X[held] / 16, y[held]))
    files = [Path(os.environ.get("ROSENBLATT_DATA", ""), "libsvm", name) for name in ("a9a", "a9a.t")]
    if all(file.is_file() for file in files):
        comparisons += compare("a9a", 1, *load_svmlight_files(files))
    return report(comparisons, "MLPClassifier") or int(not all(learnt))


if __name__ == "__main__":
    sys.exit(main())
