import pickle
from collections import Counter

import numpy as np
import polars as pl
import pytest
import scipy.sparse
from scipy.optimize import linprog

from rosenblatt import separability
from rosenblatt.base.errors import InputError


def table(seed):
    """Small whole numbers, often with one-hot, collinear or constant columns, and labels of every kind."""
    random = np.random.default_rng(seed)
    rows = random.choice([4, 8, 15, 30, 60])
    X = random.integers(-2, 3, (rows, random.integers(1, 4)))
    for _ in range(seed % 3):
        levels = random.integers(2, 5)
        X = np.hstack([X, np.eye(levels, dtype=int)[random.integers(0, levels, rows)]])
    if seed % 4 == 0:
        X = np.column_stack([X, X @ random.integers(-1, 2, X.shape[1]) + random.integers(2)])
    weights = random.integers(-1, 2, X.shape[1]) * (random.random(X.shape[1]) < 0.6)
    y = X @ weights + random.choice([0.01, 0.01, 3]) * random.normal(size=rows) > 0
    y[0] = not y[1] if y.min() == y.max() else y[0]
    return X, y, random.permutation(X.shape[1]).tolist()


def by_linprog(X, y, order):
    """The greatest and least value of each coefficient, and the greatest score of each row, in the cone."""
    design, kept = np.column_stack([X, np.ones(len(X))]), [-1]
    for column in order:
        if np.linalg.matrix_rank(design[:, [*kept, column]]) > len(kept):
            kept.append(column)
    signed = design[:, kept] * np.where(y, 1, -1)[:, None]

    def moves(goal):
        return -linprog(-goal, -signed, np.zeros(len(X)), bounds=(-1, 1)).fun > 1e-7

    names = {(True, False): "+", (False, True): "-", (True, True): "either"}
    found = {
        j: names.get((moves(unit), moves(-unit))) for j, unit in zip(kept, np.eye(len(kept)), strict=True)
    }
    costs, bounds = np.repeat([0, -1], signed.shape[::-1]), [(None, None)] * len(kept) + [(0, 1)] * len(X)
    scores = linprog(costs, np.hstack([-signed, np.eye(len(X))]), np.zeros(len(X)), bounds=bounds).x
    return (
        {j: direction for j, direction in found.items() if direction},
        sorted(set(order) - set(kept)),
        np.flatnonzero(scores[len(kept) :] > 0.5).tolist(),
    )


@pytest.mark.slow
def test_each_coefficient_agrees_with_a_linear_program():
    seen = Counter()
    for X, y, order in map(table, range(300)):
        verdict = separability(X, y)
        found = verdict.infinite(order)
        assert (found.directions, found.aliased, found.separated) == by_linprog(X, y, order)
        kind = {0: "overlapping", len(X): "complete"}.get(len(found.separated), "quasi-complete")
        assert verdict.kind() == kind
        seen.update([(kind, bool(found.aliased)), *set(found.directions.values())])
    assert len(seen) == 9
    assert min(seen.values()) >= 10


def times_ten_to(X, powers):
    return np.char.add(np.char.add(X.astype(str), "e"), np.asarray(powers).astype(str)).astype(float)


# Scaling a column changes no direction. A shift changes only the bias's.
SCALED = {
    "decimals": lambda X: times_ten_to(X, np.resize([-1, -3, 2], X.shape[1])),
    "mixed scales": lambda X: times_ten_to(X, np.resize([300, -300, 0, 17, -9], X.shape[1])),
    "subnormal": lambda X: times_ten_to(X, -320),
    "float32": lambda X: times_ten_to(X, -1).astype(np.float32),
    "text below the floats": lambda X: np.char.add(X.astype(str), "e-400"),
    "sparse": scipy.sparse.csr_array,
}
SHIFTED = {"offset": lambda X: times_ten_to(X + 10**14, -5), "past 2^53": lambda X: X + 2**62}


@pytest.mark.slow
@pytest.mark.parametrize("disguise", SCALED | SHIFTED)
def test_the_answer_is_the_same_at_extremes(disguise):
    for X, y, order in map(table, range(24)):
        plain, found = (separability(Z, y).infinite(order) for Z in (X, (SCALED | SHIFTED)[disguise](X)))
        if disguise in SHIFTED:
            plain.directions.pop(-1, None)
            found.directions.pop(-1, None)
        assert found == plain


@pytest.mark.parametrize("last", ["0.3", "0.3000000000000001", "0.3000000000000000000000001"])
def test_a_column_is_aliased_only_if_it_is_exactly_collinear(last):
    X = np.array([[0, 0], [0, 0], [1, 0.1], [1, 0.1], [2, 0.2], [3, last]], dtype=object)
    found = separability(X if len(last) > 20 else X.astype(float), [0, 1, 0, 1, 0, 1]).infinite()
    expected = ({}, [1], []) if last == "0.3" else ({0: "-", 1: "+"}, [], [5])
    assert (found.directions, found.aliased, found.separated) == expected


def test_the_reference_level_decides_which_coefficients_are_infinite():
    verdict = separability(np.eye(3)[[0, 0, 1, 1, 2]], [0, 1, 0, 1, 1])
    assert verdict.infinite([1, 2, 0]).directions == {2: "+"}
    assert verdict.infinite().directions == {-1: "+", 0: "-", 1: "-"}
    with pytest.raises(InputError, match="each column"):
        verdict.infinite([0, 1])


def test_one_class_alone_separates():
    assert separability([[-1], [1]], [1, 1]).infinite().directions == {-1: "+", 0: "either"}


def test_a_kind_keeps_its_columns_in_a_pickle():
    kind = pickle.loads(pickle.dumps(separability([[0], [0], [1], [1]], [0, 1, 1, 1]).kind()))
    assert (kind, kind.columns) == ("quasi-complete", [0])


def test_endometrial(public_data):
    data = pl.read_csv(public_data / "endometrial.csv")
    verdict = separability(data["NV", "PI", "EH"], data["HG"])
    assert (verdict.kind(), verdict.infinite().directions) == ("quasi-complete", {0: "+"})
    assert verdict.infinite().separated == np.flatnonzero(data["NV"]).tolist()


def named_directions(X, y, references):
    order = sorted(range(X.width), key=lambda j: X.columns[j] in references)
    verdict = separability(X, y)
    assert verdict.kind() == "quasi-complete"
    return {[*X.columns, "bias"][j]: way for j, way in verdict.infinite(order).directions.items()}


def test_titanic(public_data):
    data = pl.read_csv(public_data / "titanic.csv")
    X = data["Sex", "Pclass", "Parch"].to_dummies(["Sex", "Parch"])
    assert named_directions(X, data["Survived"], ["Parch_0"]) == {"Parch_4": "-", "Parch_6": "-"}


@pytest.mark.slow
def test_adult(public_data):
    cells = np.loadtxt((public_data / "adult.data").read_text().strip().splitlines(), str, delimiter=",")
    data, y = pl.DataFrame(np.char.strip(cells[:, :-1])), cells[:, -1] == " >50K"
    numbers = [data.columns[j] for j in (0, 2, 10, 11, 12)]  # the years of education repeat its level
    categories = [data.columns[j] for j in (1, 3, 5, 6, 7, 8, 9, 13)]
    X = data.select(pl.col(numbers).cast(int), *categories).to_dummies(categories)
    found = named_directions(X, y, [f"{name}_{data[name].mode()[0]}" for name in categories])
    never_rich = {name for name in X.columns if name not in numbers and not y[X[name].to_numpy() == 1].any()}
    assert len(never_rich) == 5
    assert {name: found.get(name) for name in never_rich} == dict.fromkeys(never_rich, "-")
