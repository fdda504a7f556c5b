import itertools
import math
import signal
import threading
from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import highspy
import numpy as np
import pytest
import scipy.sparse
from scipy.optimize import linprog, minimize
from sklearn.datasets import load_breast_cancer, load_iris

from rosenblatt import Perceptron, separability
from rosenblatt.base.errors import InputError
from rosenblatt.proof import blame, problem
from rosenblatt.proof.solve import decide

SQUARE, AND, XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1], [0, 1, 1, 0]


def decimals(X):
    return [[Fraction(str(value)) for value in row] for row in (X.toarray() if hasattr(X, "toarray") else X)]


def signed_scores(X, y, weights, bias):
    return [
        (1 if label else -1) * (sum(w * x for w, x in zip(weights, row, strict=True)) + bias)
        for row, label in zip(decimals(X), y, strict=True)
    ]


def proved(X, y):
    """The verdict, after a check in Fractions that shares no code with the solver."""
    verdict = separability(X, y)
    assert verdict.separable is not None
    if verdict.separable:
        assert min(signed_scores(X, y, verdict.weights, verdict.bias)) > 0
    else:
        rows = decimals(X)
        assert len(verdict.witness) <= len(rows[0]) + 2
        assert min(verdict.witness.values()) > 0
        low, high = ({i: s for i, s in verdict.witness.items() if y[i] == label} for label in (0, 1))
        assert sum(low.values()) == sum(high.values()) == 1
        for column in zip(*rows, strict=True):
            assert sum(s * column[i] for i, s in low.items()) == sum(s * column[i] for i, s in high.items())
    assert verdict.verify(X, y)
    return verdict


def degenerate(seed):
    """Small integers, full of ties, repeats and dependent columns, with rows of both labels on a plane."""
    random = np.random.default_rng(seed)
    rows, width = random.choice([3, 6, 12, 30, 80]), random.choice([1, 2, 3, 5, 9])
    X = random.integers(-2, 3, (rows, width))
    if seed % 3 == 0:
        X = X @ random.integers(-1, 2, (width, width + 2))
    noise = random.choice([0.1, 0.1, 2]) * random.normal(size=rows)
    y = (X @ random.integers(-2, 3, X.shape[1]) + random.choice([0, 0.5]) + noise > 0).astype(int)
    y[0] = 1 - y[1] if y.min() == y.max() else y[0]
    return X, y


def times_ten_to(X, powers):
    return np.char.add(np.char.add(X.astype(str), "e"), np.asarray(powers).astype(str)).astype(float)


def mixed_scales(X):
    return times_ten_to(X, np.resize([300, -300, 0, 17, -9], X.shape[1]))


# Each is exactly affine in the decimals, so it cannot change the verdict.
DISGUISES = {
    "tiny": lambda X: times_ten_to(X, -300),
    "subnormal": lambda X: times_ten_to(X, -320),
    "huge": lambda X: times_ten_to(X, 300),
    "nearly overflowing": lambda X: times_ten_to(X, 308 - len(str(np.abs(X).max()))),
    "mixed scales": mixed_scales,
    "offset": lambda X: times_ten_to(X + 10**14, -5),
    "float32": lambda X: times_ten_to(X + 10**5, -3).astype(np.float32),
    "past 2^53": lambda X: X + 2**62,
    "past int64": lambda X: (X.astype(object) + 10**30).tolist(),
    "sparse": lambda X: scipy.sparse.csr_array(mixed_scales(X)),
    "sparse offset": lambda X: scipy.sparse.csr_array(X + 10**12),
    "wide": lambda X: np.tile(times_ten_to(X, -1), 1 + len(X) // X.shape[1]),
}


@pytest.mark.slow
@pytest.mark.parametrize("disguise", DISGUISES)
def test_degenerate_data_at_extremes_is_always_decided_rightly(disguise):
    answers = set()
    for X, y in map(degenerate, range(25)):
        answers.add(answer := proved(DISGUISES[disguise](X), y).separable)
        assert answer == separability(X, y).separable
    assert answers == {True, False}


def test_wdbc():
    assert proved(*load_breast_cancer(return_X_y=True)).margin().distance == pytest.approx(
        4.13714e-5, rel=1e-5
    )


def test_sonar(public_data):
    cells = np.loadtxt(public_data / "sonar.csv", str, delimiter=",")
    margin = proved(cells[:, :-1].astype(float), cells[:, -1] == "R").margin()
    assert margin.distance == pytest.approx(1.08045e-3, rel=1e-5)


def test_one_iris_is_to_blame():
    X, y = load_iris(return_X_y=True)
    assert [row + 50 for row in proved(X[50:], y[50:] == 2).blame()] in ([83], [133])


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16, str])
def test_collinear_decimals_are_collinear(dtype):
    assert not proved(np.array([[0.1, 1], [0.2, 2], [0.3, 3]], dtype), [0, 1, 0])


@pytest.mark.parametrize("rows", [10, 500])
def test_a_row_with_both_labels_is_the_witness(rows):
    X = np.random.default_rng(0).normal(size=(rows, 3))
    y = X[:, 0] > 0
    assert proved(np.vstack([X, X[4]]), np.append(y, not y[4])).witness == {4: 1, rows: 1}


def test_a_tiny_gap_gets_a_tidy_plane():
    verdict = proved([[0], [1], [1.000000000001], [2]], [0, 0, 1, 1])
    assert (verdict.weights, verdict.bias) == ((1,), Fraction("-1.0000000000005"))


@pytest.mark.parametrize(("scale", "offset"), [(1e-10, 0), (1e16, 0), (1, 1e9)])
def test_scale_and_offset(scale, offset):
    X, y = load_iris(return_X_y=True)
    assert proved(X * scale + offset, y == 0)


@pytest.mark.parametrize(("inputs", "count"), [(1, 4), (2, 14), (3, 104)])
def test_the_counts_of_oeis_a000609(inputs, count):
    rows = list(itertools.product((0, 1), repeat=inputs))
    assert sum(bool(proved(rows, y)) for y in itertools.product((0, 1), repeat=len(rows))) == count


def test_a_tampered_certificate_fails():
    yes, no, half = proved(SQUARE, AND), proved(SQUARE, XOR), Fraction(1, 2)
    for change in [{"bias": -sum(yes.weights)}, {"weights": (0, 0), "bias": 0}, {"weights": (1,)}]:
        assert not replace(yes, **change).verify(SQUARE, AND)
    nudged = {**no.witness, 0: half + Fraction(1, 10**40), 3: half - Fraction(1, 10**40)}
    for witness in [
        {},
        {0: 1, 1: 1},
        dict.fromkeys(range(4), 0),
        {0: half, 1: half, 2: half, -1: half},
        nudged,
    ]:
        assert not replace(no, witness=witness).verify(SQUARE, XOR)
    assert not replace(no, witness={0: -1, 1: 2, 2: 1}).verify([[0], [1], [2]], [0, 0, 1])
    assert not yes.verify(SQUARE, XOR)
    assert not no.verify(SQUARE, AND)


@pytest.mark.parametrize("fault", ["infeasible", "random", "nan"])
def test_a_solver_that_fails_or_lies_changes_nothing(monkeypatch, fault):
    random, cases = np.random.default_rng(0), [degenerate(seed) for seed in range(20)]
    kinds = [separability(X, y).kind() for X, y in cases]

    def lie(program):
        factor = np.nan if fault == "nan" else 1
        values, duals = (factor * random.normal(size=n) for n in (program.getNumCol(), program.getNumRow()))
        return SimpleNamespace(col_value=values, row_dual=duals)

    monkeypatch.setattr(highspy.Highs, "getSolution", lie)
    if fault == "infeasible":
        monkeypatch.setattr(highspy.Highs, "getModelStatus", lambda _: highspy.HighsModelStatus.kInfeasible)
    assert [proved(X, y).kind() for X, y in cases] == kinds
    for X, y in cases[:8]:
        check_blame(X, y)


def test_no_time_gives_no_answer():
    verdict = separability(SQUARE, XOR, time_limit=0)
    assert verdict.separable is None
    assert not verdict.verify(SQUARE, XOR)
    with pytest.raises(TimeoutError):
        bool(verdict)


def test_work_on_large_input_stops_at_the_limit():
    X, clock = np.random.default_rng(0).normal(size=(50_000, 30)), itertools.count()
    with pytest.raises(problem.UndecidedError):
        decide(problem.Problem.of(X, X.sum(axis=1) > 0), problem.Deadline(5, clock.__next__))
    assert next(clock) == 6


@pytest.mark.parametrize(
    ("X", "y"), [([[0], [np.nan]], [0, 1]), ([[0], [1, 2]], [0, 1]), (SQUARE, [0, 1]), (SQUARE, [0, 1, 2, 2])]
)
def test_bad_input_is_refused(X, y):
    with pytest.raises(InputError):
        separability(X, y)


@pytest.mark.parametrize("scale", [1, 1e-300, 1e300, 1.5e308])
def test_the_margin_of_and(scale):
    margin = separability(np.array(SQUARE) * scale, AND).margin()
    assert (margin.distance / scale, margin.rows) == (pytest.approx(math.sqrt(2) / 4), [1, 2, 3])


@pytest.mark.parametrize("seed", range(8))
def test_the_margin_matches_a_quadratic_program_and_bounds_the_updates(seed):
    random = np.random.default_rng(seed)
    X = random.integers(-5, 6, (25, 3))
    y = X @ random.normal(size=3) > 0.5
    signed = np.column_stack([X, np.ones(len(X))]) * np.where(y, 1, -1)[:, None]

    def least_squared_length(counted):
        constraint = {"type": "ineq", "fun": lambda v: signed @ v - 1, "jac": lambda _: signed}
        return minimize(
            lambda v: v[:counted] @ v[:counted], np.zeros(4), constraints=constraint, tol=1e-10
        ).fun

    margin = separability(X, y).margin()
    assert margin.distance == pytest.approx(least_squared_length(3) ** -0.5, rel=1e-5)
    novikoff = (signed**2).sum(axis=1).max() * least_squared_length(4)
    assert margin.mistake_bound == pytest.approx(novikoff, rel=1e-4, abs=1.01)
    model = Perceptron(max_iter=margin.mistake_bound + 1, tol=None, random_state=seed, record=True).fit(X, y)
    assert model.score(X, y) == 1
    assert 0 < model.history_.replay.result.updates <= margin.mistake_bound


def check_blame(X, y):
    blamed = separability(X, y).blame()
    assert blamed.minimal
    rest = sorted(set(range(len(y))) - set(blamed))
    assert proved(X[rest], y[rest])
    assert not any(separability(X[[*rest, row]], y[[*rest, row]]) for row in blamed)


@pytest.mark.parametrize("seed", range(25))
def test_without_the_blamed_rows_the_rest_separate_and_none_can_go_back(seed):
    check_blame(*degenerate(seed))


@pytest.mark.parametrize("rows_to_fit", [40, 1000])
def test_blame_that_runs_out_of_time_gives_its_best_set_so_far(monkeypatch, rows_to_fit):
    monkeypatch.setattr(blame, "MAX_ROWS_TO_FIT", rows_to_fit)
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 3)).round(2)
    y = X[:, 0] + random.normal(size=200) > 0
    verdict = separability(X, y)
    ticks = [0, 3, 10, 30, 100, None]
    deadlines = [problem.Deadline(limit, itertools.count().__next__) for limit in ticks]
    found = [blame.blame(verdict.problem, verdict.witness, deadline) for deadline in deadlines]
    for blamed in found:
        assert proved(np.delete(X, blamed, axis=0), np.delete(y, blamed))
    assert [blamed.minimal for blamed in found] == [False] * 5 + [True]
    assert len(found[-1]) <= len(found[3]) < len(found[0]) == min(y.sum(), (~y).sum())


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_ctrl_c_cancels_a_large_program(monkeypatch):
    cancelled = threading.Event()

    def run(_):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        cancelled.wait(30)

    monkeypatch.setattr(highspy.Highs, "cancelSolve", lambda _: cancelled.set())
    X = np.random.default_rng(0).normal(size=(5000, 8))
    verdict = separability(X, np.arange(5000) % 2)
    monkeypatch.setattr(highspy.Highs, "run", run)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores Ctrl-C
    try:
        with pytest.raises(KeyboardInterrupt):
            verdict.blame()
    finally:
        signal.signal(signal.SIGINT, before)
    assert cancelled.is_set()


@pytest.mark.parametrize("method", ["kind", "infinite"])
def test_the_kind_and_its_coefficients_keep_the_time_limit(method):
    with pytest.raises(TimeoutError):
        getattr(replace(separability(SQUARE, XOR), time_limit=0), method)()


def test_li_hangs_points():
    margin = separability([[3, 3], [4, 3], [1, 1]], [1, 1, -1]).margin()
    assert (margin.distance**2, margin.radius**2, margin.gamma**2) == pytest.approx((2, 26, 2 / 9))
    assert margin.mistake_bound == 117


def test_quasi_complete_separation_names_its_column():
    kind = separability([[0], [0], [1], [1]], [0, 1, 1, 1]).kind()
    assert (kind, kind.columns) == ("quasi-complete", [0])


def kind_by_linprog(X, y):
    signed = np.column_stack([X, np.ones(len(X))]) * np.where(y, 1, -1)[:, None]
    if linprog(np.zeros(signed.shape[1]), -signed, -np.ones(len(X)), bounds=(None, None)).success:
        return "complete"
    total = -linprog(-signed.sum(axis=0), -signed, np.zeros(len(X)), bounds=(-1, 1)).fun
    return "quasi-complete" if total > 1e-6 else "overlapping"


def test_the_kind_matches_a_linear_program():
    seen = set()
    for X, y in map(degenerate, range(80)):
        seen.add(kind := separability(X, y).kind())
        assert kind == kind_by_linprog(X, y)
        if kind != "overlapping":
            scores = signed_scores(X, y, kind.plane.weights, kind.plane.bias)
            assert min(scores) >= 0 < max(scores)
            assert kind_by_linprog(X[:, kind.columns], y) == kind
    assert seen == {"complete", "quasi-complete", "overlapping"}


def test_one_hot_columns_that_play_no_part_are_not_named():
    random = np.random.default_rng(0)
    groups = random.integers(0, 6, (3, 400))
    y = (random.random(400) < 0.5) | (groups[1] == 2)
    kind = separability(np.hstack(np.eye(6)[groups]), y).kind()
    assert (kind, kind.columns) == ("quasi-complete", [8])


def test_a_margin_that_rests_on_many_rows():
    margin = separability(scipy.sparse.eye_array(400), np.arange(400) % 2).margin()
    assert (margin.distance, len(margin.rows)) == (pytest.approx(400**-0.5, rel=2e-6), 400)
    assert margin.mistake_bound == 800
