"""What `train` adds to the plain rules: margins, the joint rule, class weights and the network's penalty."""

from dataclasses import replace
from itertools import product

import msgspec
import numpy as np
import pytest
import scipy.sparse
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics.pairwise import rbf_kernel

from rosenblatt.base.arrays import Block
from rosenblatt.base.linear import winners
from rosenblatt.engine.defaults import kernel_settings, train_penalised_network, train_perceptron
from rosenblatt.engine.kernel.functions import BlockSizes
from rosenblatt.engine.kernel.train import train_kernel
from rosenblatt.engine.network.backprop import Network, backpropagate
from rosenblatt.engine.network.penalty import penalty_for
from rosenblatt.model.kinds import StoredKernel

X = np.random.default_rng(0).normal(size=(150, 4))


class InMemory:
    fit_in_memory = True

    def __init__(self, X, labels):
        self.whole = lambda: Block(X, labels)

    def __len__(self):
        return len(self.whole()[1])


def labels_of(classes):
    return np.sin(2 * X[:, :classes]).argmax(axis=1).astype(np.int32)


@pytest.mark.slow
@pytest.mark.parametrize("classes", [2, 4])
def test_a_correction_of_the_line_is_multiplied_by_its_class_weight(classes):
    labels, weights = labels_of(classes), np.arange(1.0, classes + 1)
    _, replay, *_ = train_perceptron(
        InMemory(X, labels), classes, epochs=1, record=True, class_weights=weights
    )
    assert replay.rule.joint == (classes > 2)
    for step in replay.steps():
        assert np.allclose(step.change.weights, weights[labels[step.row]] * np.outer(step.t - step.y, step.x))


@pytest.mark.parametrize(("classes", "joint"), [(2, True), (4, False), (4, True)])
@pytest.mark.parametrize("storage", [np.asarray, scipy.sparse.csr_array])
@pytest.mark.parametrize("sizes", [BlockSizes(), BlockSizes(cells=100, strip=8, dense_width=0)])
def test_the_kernel_is_the_naive_rule(classes, joint, storage, sizes):
    labels, weights, gram = (
        labels_of(classes),
        np.arange(1.0, classes + 1),
        rbf_kernel(X, gamma=0.5 / X.var()),
    )
    counts = np.zeros((150, 1 if classes == 2 else classes))
    total, wrong = counts.copy(), []
    for i in np.tile(np.random.default_rng(0).permutation(150), 3):
        scores, own = gram[i] @ counts, labels[i]
        if joint and classes > 2:
            rival = max((k for k in range(classes) if k != own), key=lambda k: scores[k])
            lead = scores[own] - scores[rival]
            counts[i, [own, rival]] += (lead <= 2.1) * weights[own] * np.array([1, -1])
        else:
            signs = np.where((np.arange(classes) if classes > 2 else np.ones(1)) == own, 1, -1)
            lead = min(signs * scores)
            counts[i] += (signs * scores <= 2.1) * weights[own] * signs
        total += counts
        wrong.append(lead <= 0)
    settings = {"gamma_factor": 2, "margin": 2.1, "joint": joint, "class_weights": weights, "sizes": sizes}
    result = train_kernel(storage(X), labels, classes, epochs=3, **settings)
    assert np.allclose(result.model.scores(storage(X)), gram @ total / 450)
    assert result.mistakes.tolist() == np.reshape(wrong, (3, 150)).sum(axis=1).tolist()


@pytest.mark.parametrize("combine", ["average", "vote"])
def test_a_kernels_biases_are_added_and_stored(combine):
    model = train_kernel(X, labels_of(3), 3, **kernel_settings(combine=combine)).model
    saved = msgspec.json.encode(StoredKernel.of(replace(model, biases=np.array([1.0, 0, -2]))))
    loaded = msgspec.json.decode(saved, type=StoredKernel).scorer(3, 4)
    assert np.array_equal(loaded.scores(X), model.scores(X) + np.array([1, 0, -2]))


@pytest.mark.parametrize(("classes", "outputs"), [(2, 1), (3, 3)])
def test_to_the_network_a_class_weight_is_so_many_copies(classes, outputs):
    labels, weights = labels_of(classes), np.arange(1, classes + 1)
    network = Network.within(np.random.default_rng(1).normal(size=25 + 6 * outputs), 4, 5, outputs)
    copies = np.repeat(np.arange(150), weights[labels])
    weighted = backpropagate(network, X, labels, 0.1, weights[labels] / weights[labels].mean())
    copied = backpropagate(network, X[copies], labels[copies], 0.1)
    assert weighted[0] == pytest.approx(copied[0])
    assert np.allclose(weighted[2], copied[2])


def test_noisy_labels_get_a_strong_penalty():
    noisy = X[:, 0] + np.random.default_rng(1).normal(size=150) > 0
    assert penalty_for(X, noisy.astype(np.int32), 2, 16) >= 0.3 / 150


def parity(inputs):
    rows = np.array(list(product([0.0, 1], repeat=inputs)))
    return rows, (rows.sum(axis=1) % 2).astype(np.int32)


CURVES = [make_moons(100, noise=0.1, random_state=0), make_circles(100, noise=0.03, random_state=0)]


@pytest.mark.parametrize(("rows", "labels"), [parity(2), parity(6), *CURVES])
def test_the_penalty_leaves_clean_patterns_learnable(rows, labels):
    model = train_penalised_network(rows, labels, 2, hidden=16).model
    assert np.array_equal(winners(model.scores(rows)), labels)
