"""SciPy builds a sparse matrix without checking its indices, and compiled code trusts them."""

import numpy as np
import pytest
from scipy.sparse import csc_array, csr_array

from rosenblatt import InputError, KernelPerceptron, Neuron, Perceptron, SigmoidNetwork, separability

X, Y = np.eye(4), [0, 1, 0, 1]
FAULTS = {
    "index past the end": ([0, 1, 2, 4], [0, 1, 2, 3, 4]),
    "negative index": ([0, 1, 2, -1], [0, 1, 2, 3, 4]),
    "falling starts": ([0, 1, 2, 3], [0, 3, 1, 3, 4]),
    "start past the end": ([0, 1, 2, 3], [0, 1, 2, 9, 4]),
}


@pytest.fixture(params=[(kind, fault) for kind in (csr_array, csc_array) for fault in FAULTS], ids=str)
def malformed(request):
    kind, fault = request.param
    return kind((np.ones(4), *FAULTS[fault]), shape=(4, 4))


@pytest.mark.parametrize("kind", [Perceptron, KernelPerceptron, SigmoidNetwork, Neuron])
def test_models_refuse_it(malformed, kind):
    model = kind().fit(X, Y)
    with pytest.raises(InputError, match="malformed"):
        model.fit(malformed, Y)
    with pytest.raises(InputError, match="malformed"):
        model.predict(malformed)


def test_partial_fit_and_separability_refuse_it(malformed):
    for call in (Perceptron().fit(X, Y).partial_fit, separability):
        with pytest.raises(InputError, match="malformed"):
            call(malformed, Y)


def test_dask_refuses_it(malformed):
    dask_array = pytest.importorskip("dask.array")
    from dask import delayed

    from rosenblatt.distributed import fit

    blocks = dask_array.from_delayed(delayed(malformed), (4, 4), meta=csr_array((0, 0)))
    with pytest.raises(InputError, match=r"partition 0.*malformed"):
        fit(Perceptron(), blocks, Y)
