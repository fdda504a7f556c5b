"""scikit-learn's own checks of what an estimator must do."""

import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from rosenblatt import KernelPerceptron, Perceptron, SigmoidNetwork

ESTIMATORS = [Perceptron(), Perceptron(average=True, margin=0.5), Perceptron(pocket=True)]
ESTIMATORS += [KernelPerceptron(), KernelPerceptron(combine="vote"), SigmoidNetwork()]

# scikit-learn excuses its own perceptron from the same two.
EXCUSED = dict.fromkeys(
    ["check_sample_weight_equivalence_on_dense_data", "check_sample_weight_equivalence_on_sparse_data"],
    "one step of twice the size is not the same as two steps",
)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks(ESTIMATORS, expected_failed_checks=lambda estimator: EXCUSED)
def test_estimator_checks(estimator, check):
    check(estimator)
