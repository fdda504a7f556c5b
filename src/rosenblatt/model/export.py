"""Writing a linear model as one Python file."""

from rosenblatt.base.files import PathLike
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.schema import Schema
from rosenblatt.model.classifier import Classifier


def write_scorer(kind: str, schema: Schema, encoder: Encoder, classifier: Classifier, path: PathLike) -> None:
    raise NotImplementedError
