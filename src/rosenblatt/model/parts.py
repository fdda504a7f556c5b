"""`Parts`: what a model is made of. Training makes them, and `Model` puts them to use."""

from dataclasses import dataclass
from typing import Any

from rosenblatt.features.encoder import Encoder
from rosenblatt.features.schema import Schema
from rosenblatt.model.classifier import Classifier
from rosenblatt.model.running import Running


@dataclass(repr=False)
class Parts:
    kind: str
    schema: Schema
    encoder: Encoder
    classifier: Classifier
    training: dict[str, Any]
    ranking: dict[str, float] | None  # the columns' importance, greatest first; format 1 has none
    running: Running | None  # of a perceptron; format 1 has none
