"""The one-row scorer of a trained model of any kind."""

from array import array
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import msgspec
import numpy as np

from rosenblatt.base.linear import Linear
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.schema import Schema
from rosenblatt.model.classifier import Classifier
from rosenblatt.model.scorer import Scorer


def plain_data(schema: Schema, encoder: Encoder, classifier: Classifier) -> dict[str, Any]:
    """What a `Scorer` is built from. Only a linear model has weights in it."""
    columns = [
        msgspec.to_builtins(column) | {"start": start}
        for column, start in zip(encoder.columns, encoder.starts, strict=False)
    ]
    for column in columns if not encoder.reads_libsvm else ():
        column["notation"] = asdict(schema.notations[column["name"]])
    every, line = schema.format.columns, classifier.learnt
    by_place = not schema.format.named and not encoder.reads_libsvm
    return {
        "classes": np.array(schema.classes).tolist(),  # of the one type that a batch gives
        "layouts": [every, [name for name in every if name != schema.label]] if by_place else [],
        "raw": encoder.raw,
        "fires_at_zero": classifier.fires_at_zero,
        "exact": classifier.exact,
        "calibration": msgspec.to_builtins(classifier.calibration),
        "columns": columns,
        "biases": line.biases.tolist() if isinstance(line, Linear) else [],
        "weights": [array("d", w.tobytes()) for w in line.widened().weights]
        if isinstance(line, Linear)
        else [],
    }


class RowScorer(Scorer):
    """A `Scorer` that leaves the scores of a kernel model or a network to its classifier."""

    def __init__(self, schema: Schema, encoder: Encoder, classifier: Classifier) -> None:
        super().__init__(plain_data(schema, encoder, classifier))
        self.encoder, self.classifier = encoder, classifier

    def scores(self, places: list[int], values: Sequence[float]) -> list[float]:
        if self.neurons:
            return super().scores(places, values)
        X = np.zeros((1, self.encoder.starts[-1]), np.float32)
        X[0, places] = values
        if self.encoder.sparse:
            import scipy.sparse

            X = scipy.sparse.csr_array(X)
        return list(self.classifier.scores(X)[0].tolist())
