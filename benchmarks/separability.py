"""`separability`, exact check included, against `scipy.optimize.linprog` on the same question."""

import itertools
import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import Comparison, Timing, report, timed
from scipy.optimize import linprog

import rosenblatt
from rosenblatt import integer_weights, separability

COLUMNS = 50
LINPROG_SECONDS = float(sys.argv[1]) if len(sys.argv) > 1 else 60.0
MAX_GROWTH, MAX_COUNTING_SECONDS, MAX_ADULT_SECONDS = 12, 20, 5
ADULT = Path(os.environ.get("ROSENBLATT_DATA", "")) / "adult.data"


def points(rows: int, separable: bool) -> tuple[Any, Any]:
    random = np.random.default_rng(0)
    weights, X = random.normal(size=COLUMNS), random.normal(size=(rows, COLUMNS))
    return X, X @ weights + (0 if separable else random.normal(size=rows)) > 0


def ours(X: Any, y: Any) -> Timing:
    return min((timed(lambda: separability(X, y).separable) for _ in range(3)), key=lambda t: t.seconds)


def by_linprog(X: Any, y: Any) -> bool | None:
    """Whether some plane gives every row a signed score of at least 1; None at the time cap."""
    signed = np.column_stack([X, np.ones(len(X))]) * np.where(y, 1, -1)[:, None]
    options = {"time_limit": LINPROG_SECONDS}
    found = linprog(np.zeros(COLUMNS + 1), -signed, -np.ones(len(X)), bounds=(None, None), options=options)
    return {0: True, 1: None, 2: False}[found.status]


def main() -> int:
    comparisons, missed = [], False
    for name, separable in {"separable": True, "not separable": False}.items():
        X, y = points(100_000, separable)
        small, peer = ours(X, y), timed(partial(by_linprog, X, y))
        large = ours(*points(1_000_000, separable))
        agree = small.result == large.result == separable and peer.result in (separable, None)
        note = "linprog was stopped, so the ratio is a lower bound" if peer.result is None else "same verdict"
        comparisons.append(Comparison(f"100,000 × 50, {name}", small.seconds, peer.seconds, 30, agree, note))
        growth = large.seconds / small.seconds
        print(f"1,000,000 × 50, {name}: {large.seconds:.2f} s, {growth:.1f} times as long")
        missed |= growth > MAX_GROWTH

    corners = np.array(list(itertools.product((0, 1), repeat=4)))
    for name, solver in {
        "integer_weights": integer_weights,
        "separability": partial(separability, corners),
    }.items():
        count = timed(partial(sum, map(bool, map(solver, itertools.product((0, 1), repeat=16)))))
        print(f"{name}: {count.result:,} of the 65,536 tables of 4 inputs, in {count.seconds:.1f} s")
        missed |= count.result != 1882 or count.seconds > MAX_COUNTING_SECONDS

    if ADULT.exists():
        found = timed(lambda: rosenblatt.separable(ADULT).infinite or {})
        print(f"adult: {len(found.result)} infinite coefficients in {found.seconds:.1f} s, reading included")
        missed |= not found.result or found.seconds > MAX_ADULT_SECONDS
    else:
        print("adult is left out: ROSENBLATT_DATA holds no adult.data.", file=sys.stderr)
    return report(comparisons, "linprog") or int(missed)


if __name__ == "__main__":
    sys.exit(main())
