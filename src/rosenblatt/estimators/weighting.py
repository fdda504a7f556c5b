"""Class and sample weights, as scikit-learn's perceptron understands them."""

from typing import Any

import numpy as np
from sklearn.utils import check_array
from sklearn.utils.class_weight import compute_class_weight

from rosenblatt.base.arrays import Array
from rosenblatt.base.checks import is_number
from rosenblatt.base.errors import InputError
from rosenblatt.engine.perceptron import weights_by_neuron


def class_weights(class_weight: Any, classes: Array, labels: Array) -> Array | None:
    """For each neuron, the weight of a row that should give 0 and of one that should give 1."""
    if class_weight is None:
        return None
    if class_weight == "balanced":
        weights = len(labels) / (len(classes) * np.bincount(labels))
    elif all(map(is_number, class_weight.values())):
        weights = compute_class_weight(class_weight, classes=classes, y=classes)
    else:
        raise InputError(f"class_weight must hold finite numbers, not {class_weight!r}.")
    return weights_by_neuron(weights)


def row_weights(sample_weight: Any, rows: int) -> Array | None:
    if sample_weight is None:
        return None
    if np.isscalar(sample_weight):
        sample_weight = np.full(rows, sample_weight)
    weights: Array = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, order="C", copy=True, input_name="sample_weight"
    )
    if weights.shape != (rows,):
        raise InputError(f"sample_weight has shape {weights.shape}, but there are {rows} rows.")
    return weights
