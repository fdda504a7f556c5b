"""A kernel perceptron in the form in which a model file holds it."""

import json

import msgspec
import numpy as np
import pytest
import scipy.sparse

from rosenblatt.engine.kernel.train import COMBINATIONS, train_kernel
from rosenblatt.model.kinds import StoredKernel

pytestmark = pytest.mark.parametrize("storage", [np.asarray, scipy.sparse.csr_matrix])


def to_plain(model):
    return json.loads(msgspec.json.encode(StoredKernel.of(model)))


def from_plain(plain, neurons, features):
    return msgspec.json.decode(json.dumps(plain), type=StoredKernel).scorer(neurons, features)


@pytest.mark.parametrize("combine", COMBINATIONS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_model_survives_json(combine, storage, dtype):
    random = np.random.default_rng(1)
    rows = random.normal(size=(200, 5)) * (random.random((200, 5)) < 0.8)
    X, labels = storage(rows.astype(dtype)), np.sin(rows[:, :3]).argmax(axis=1).astype(np.int32)
    model = train_kernel(X, labels, 3, kernel="poly", combine=combine).model
    loaded = from_plain(to_plain(model), 3, 5)
    np.testing.assert_array_equal(loaded.scores(X), model.scores(X))
    assert (scipy.sparse.issparse(loaded.support), loaded.support.dtype) == (scipy.sparse.issparse(X), dtype)
    assert loaded.support.shape[0] < 200


def test_damaged_models_are_refused(storage):
    X, labels = storage(np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])), np.array([0, 1, 2, 0], np.int32)
    plain = to_plain(train_kernel(X, labels, 3, combine="vote").model)
    parts = [plain, plain["support"]] if isinstance(plain["support"], dict) else [plain]
    for part in parts:
        for key, sound in list(part.items()):
            for damage in ("x", [], {}, [[np.nan]], [99], [-1], np.inf, 10**400, True):
                part[key] = damage
                with pytest.raises((ValueError, msgspec.DecodeError)):
                    from_plain(plain, 3, 2)
            part[key] = sound
    assert from_plain(plain, 3, 2).scores(X).argmax(axis=1).tolist() == labels.tolist()
    for neurons, features in [(1, 2), (3, 1)]:
        with pytest.raises(ValueError, match="must be"):
            from_plain(plain, neurons, features)
