import numpy as np
import pytest
from sklearn import linear_model
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError

from rosenblatt import Perceptron


@pytest.mark.slow
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("settings", [{}, {"multiclass": "joint", "average": True}, {"penalty": "l1"}])
def test_it_predicts_alike_and_shares_nothing(classes, dtype, settings):
    X, y = load_iris(return_X_y=True, as_frame=True)
    X, y = X.astype(dtype), np.array(["a", "b", "c"])[y % classes]
    ours = Perceptron(eta0=0.5, **settings).fit(X, y)
    twin, scores = ours.to_sklearn(), ours.decision_function(X)
    assert type(twin) is linear_model.Perceptron
    assert (twin.eta0, list(twin.feature_names_in_)) == (0.5, list(X))
    assert twin.predict(X).tolist() == ours.predict(X).tolist()
    np.testing.assert_allclose(twin.decision_function(X), scores, atol=1e-3)
    twin.partial_fit(X, y[::-1])
    assert np.array_equal(ours.decision_function(X), scores)
    assert np.array_equal(ours.sparsify().to_sklearn().coef_, ours.densify().coef_)


def test_it_must_be_fitted():
    with pytest.raises(NotFittedError):
        Perceptron().to_sklearn()
