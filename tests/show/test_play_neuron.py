"""The JavaScript neuron and proof, compared with Python's."""

import json
import warnings
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from rosenblatt import Neuron, separability
from rosenblatt.show.page.bundle import bundle

RULES = ["step", "sign", "mistake", "adaline", "sigmoid"]
LESSONS = 500


@pytest.fixture(scope="module")
def javascript(browser):
    """Call a function of the two modules on each list of arguments, in a page that has nothing else."""
    page = browser.new_page()
    page.add_script_tag(content=bundle("live/separability.js"))
    script = """([name, calls]) => {
        const functions = { ...modules["shared/neuron.js"], ...modules["live/separability.js"] };
        return JSON.stringify(JSON.parse(calls).map((call) => functions[name](...call)));
    }"""
    yield lambda name, calls: json.loads(page.evaluate(script, [name, json.dumps(calls)]))
    page.close()


def points(seed):
    """Often on a coarse grid or in a row, so that ties, coincident and collinear points are common."""
    random = np.random.default_rng(seed)
    rows, reach, unit = random.integers(1, 13), random.choice([1, 3, 40]), random.choice([1, 10, 1000])
    X = random.integers(-reach, reach + 1, (rows, 2))
    if seed % 7 == 0:
        X[:, 1] = 3 * X[:, 0] + 1
    X = X / unit if seed % 11 else random.normal(size=(rows, 2))  # long numbers are not exact
    labels = random.integers(0, 2, rows) if seed % 2 else (X @ random.normal(size=2) > 0.1 / unit).astype(int)
    return X.tolist(), labels.tolist()


def lesson(seed, rule):
    random = np.random.default_rng([seed, 1])
    return *points(seed), {
        "rule": rule,
        "rate": float(random.choice([1, 0.1, 0.25, 0.01, 3, 1 / 3])),
        "start": (random.integers(-999, 1000, 3) / 1000).tolist() if seed % 3 == 0 else [0, 0, 0],
        "order": str(random.choice(["cycle", "shuffle", "sample"])),
        "seed": int(random.choice([0, seed, 2**53 - 1])),
        "firesAtZero": bool(random.integers(2)),
        "maxSteps": int(random.choice([7, 40, 120, 400], p=[0.2, 0.4, 0.3, 0.1])),
    }


def fitted(X, labels, settings):
    names = {"start": "init", "firesAtZero": "fires_at_zero", "maxSteps": "max_steps"}
    with warnings.catch_warnings(action="ignore"):  # some rates diverge
        return Neuron(**{names.get(name, name): value for name, value in settings.items()}).fit(X, labels)


@pytest.mark.parametrize("rule", RULES)
def test_every_step_is_pythons(javascript, rule):
    lessons, reasons, exact = [lesson(seed, rule) for seed in range(LESSONS)], set(), 0
    for given, run in zip(lessons, javascript("learn", lessons), strict=True):
        neuron = fitted(*given)
        result = neuron.history.replay.result
        expected = [
            [s.number, s.epoch, s.row, *s.t, *s.scores, *s.y, *s.change.weights[0], *s.change.biases,
             *s.after.weights[0], *s.after.biases]
            for s in neuron.history
        ]  # fmt: skip
        keys = ["number", "epoch", "row", "t", "score", "y"]
        found = [[*map(s.get, keys), *s["change"], *s["after"]] for s in run["steps"]]
        if not neuron.exact and "cycle" in (run["reason"], neuron.stop_reason):
            # In floats, a cycle shows only when the last bits repeat too, so one side may see it first.
            (shorter, first_reason), _ = sorted(
                [(len(found), run["reason"]), (len(expected), neuron.stop_reason)]
            )
            assert first_reason == "cycle", given
            found, expected = found[:shorter], expected[:shorter]
        else:
            assert (run["reason"], len(found)) == (neuron.stop_reason, len(expected)), given
        if neuron.exact:
            assert (found, run["exact"], run["updates"]) == (expected, True, neuron.updates), given
            assert run["mistakes"] == result.mistakes.tolist(), given
            assert run["reason"] != "cycle" or tuple(run["cycle"]) == result.cycle, given
        else:
            np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-6, err_msg=str(given))
            np.testing.assert_allclose(run["losses"], result.losses, rtol=1e-6, atol=1e-9)
        reasons.add(run["reason"])
        exact += neuron.exact
    assert len(reasons) >= 3
    assert exact > 350 or rule in ("adaline", "sigmoid")


def test_every_verdict_is_pythons_and_has_a_proof(javascript):
    lessons, sizes = [points(seed) for seed in range(LESSONS)], Counter()
    for (X, labels), proof in zip(lessons, javascript("separability", lessons), strict=True):
        assert proof["separable"] == (len(set(labels)) == 1 or separability(X, labels).separable), (X, labels)
        if proof["separable"]:
            w1, w2, b = (Fraction(str(weight)) for weight in proof["line"])
            scores = [w1 * Fraction(str(x1)) + w2 * Fraction(str(x2)) + b for x1, x2 in X]
            assert all(score * (2 * label - 1) > 0 for score, label in zip(scores, labels, strict=True))
            continue
        zeros, ones = proof["witness"]
        rows = zeros + ones
        assert [labels[row] for row in rows] == [0] * len(zeros) + [1] * len(ones)
        assert separability([X[row] for row in rows], [labels[row] for row in rows]).separable is False
        sizes[min(len(zeros), len(ones)), max(len(zeros), len(ones))] += 1
    assert set(sizes) == {(1, 1), (1, 2), (1, 3), (2, 2)}


def test_decimals_are_taken_as_typed(javascript):
    collinear, close = [[0.1, 1], [0.2, 2], [0.3, 3]], [[0, 0], [1, 1e-12], [2, 0]]
    proofs = javascript("separability", [[collinear, [0, 1, 0]], [close, [0, 1, 0]], [[], []]])
    assert [proof["separable"] for proof in proofs] == [False, True, True]
    tie = [[0.2, 0.1, -0.3], [1, 1]]
    assert javascript("score", [tie]) == [0]
    assert javascript("predict", [[*tie, True], [*tie, False]]) == [1, 0]
