"""The measures of an `Evaluation`, against scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from rosenblatt.base.linear import Linear
from rosenblatt.engine.calibration import Calibration
from rosenblatt.model.metrics import MAX_SCORES, Evaluation
from rosenblatt.model.pipeline import Classifier


def problem(classes, rows, decimals=1):
    """A classifier whose scores are the features, and rows on which it is fairly good. Scores have ties."""
    random, neurons = np.random.default_rng(0), 1 if classes == 2 else classes
    labels = np.minimum(random.geometric(0.6, rows) - 1, classes - 1)
    X = (random.normal(size=(rows, classes)) + np.eye(classes)[labels]).round(decimals)[:, -neurons:]
    calibration = Calibration(1.3, [1.0 + k for k in range(classes)])
    return Classifier(Linear(np.eye(neurons), np.zeros(neurons)), classes, calibration=calibration), X, labels


def in_batches(classifier, X, labels, batches):
    parts = map(classifier.evaluate, np.array_split(X, batches), np.array_split(labels, batches))
    return sum(parts, Evaluation.empty(classifier.classes))


@pytest.mark.parametrize("batches", [1, 7, 300])
@pytest.mark.parametrize("classes", [2, 4])
def test_the_measures_are_those_of_scikit_learn(classes, batches):
    classifier, X, labels = problem(classes, 300)
    found, probabilities = in_batches(classifier, X, labels, batches), classifier.calibration.probabilities(X)
    predicted = classifier.class_numbers(X)
    assert found.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(labels, predicted))
    assert found.log_loss == pytest.approx(metrics.log_loss(labels, probabilities))
    assert found.auc == (pytest.approx(metrics.roc_auc_score(labels, X[:, 0])) if classes == 2 else None)
    assert bool(found.cut_offs) == (classes == 2)
    for cut, at in found.cut_offs.items():
        assert at.confusion.tolist() == metrics.confusion_matrix(labels, probabilities[:, 1] >= cut).tolist()


@pytest.mark.parametrize("rising", [False, True])
def test_the_auc_of_many_rows_takes_bounded_memory(rising):
    classifier, X, labels = problem(2, 300_000, decimals=12)
    order = np.argsort(X[:, 0]) if rising else slice(None)
    found = in_batches(classifier, X[order], labels[order], 60)
    assert [len(counts.scores) for counts in found.ranking] == [MAX_SCORES] * 2
    assert found.auc == pytest.approx(metrics.roc_auc_score(labels, X[:, 0]), abs=1e-4)


@pytest.mark.parametrize(("right", "rows"), [(0, 5), (1, 1), (29, 30), (140, 178)])
def test_the_interval_is_wilsons(right, rows):
    found = Evaluation.of(np.ones(rows, int), np.arange(rows) < right, 2)
    assert found.interval == pytest.approx(tuple(binomtest(right, rows).proportion_ci(method="wilson")))


def test_measures_that_do_not_apply_are_none():
    plain, X = Classifier(Linear(np.eye(1), np.zeros(1)), 2), np.array([[-1.0], [2.0], [3.0]])
    found = plain.evaluate(X, np.array([0, 1, 0]))
    assert (found.log_loss, found.cut_offs, found.auc) == (None, {}, 0.5)
    assert plain.evaluate(X, np.array([1, 1, 1])).auc is None


def test_an_unseen_label_is_wrong_but_has_no_loss():
    classifier, X, _ = problem(2, 3)
    labels = np.append(classifier.class_numbers(X)[:2], -1)
    found, known = classifier.evaluate(X, labels), classifier.evaluate(X[:2], labels[:2])
    assert found.balanced_accuracy == metrics.recall_score(
        labels, classifier.class_numbers(X), labels=np.unique(labels), average="macro"
    )
    assert found.log_loss == known.log_loss
