"""Predicting one row."""

from dataclasses import dataclass
from typing import Any

from rosenblatt.features.encoder import Encoder
from rosenblatt.features.schema import Label, Schema
from rosenblatt.model.classifier import Classifier


@dataclass
class RowScorer:
    schema: Schema
    encoder: Encoder
    classifier: Classifier

    def predict_one(self, row: Any) -> Label:
        raise NotImplementedError

    def predict_proba_one(self, row: Any) -> dict[Label, float]:
        raise NotImplementedError
