"""A model's weights as a picture takes them, and the choice of picture for `train --plot`."""

import math
import re

import numpy as np

from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike, replacing
from rosenblatt.features.columns import Number
from rosenblatt.features.columns.base import CONSTANT
from rosenblatt.model.pipeline import Pipeline
from rosenblatt.show.draw.weights import Shape, Weights, write_weights
from rosenblatt.show.drawable import Drawable
from rosenblatt.show.words import Language

MIN_SIDE = 8  # Fewer numbered columns than 8 × 8 are seldom an image.


def weights_of(pipeline: Pipeline, as_pixels: bool) -> Weights:
    """The first layer's weights for standardised numbers, which can be compared whatever the units."""
    if not (layers := pipeline.layers()):
        raise InputError(f"A {pipeline.kind} model has no weight for each input to draw.")
    layer, encoder = next(iter(layers.values())), pipeline.encoder
    scales = dict(zip(encoder.features, encoder.units()[1], strict=True))
    values, inputs = layer.own_units.weights * [scales[name] for name in layer.inputs], layer.inputs
    if as_pixels and (pixels := _pixels(pipeline)):
        learnt = {
            column.name: values[:, j] for column, j in zip(encoder.columns, encoder.starts, strict=False)
        }
        values, inputs = np.column_stack([learnt.get(name, np.zeros(len(values))) for name in pixels]), pixels
    return Weights(values, layer.neurons, inputs, any(scale != 1 for scale in scales.values()))


def _pixels(pipeline: Pipeline) -> list[str]:
    """The columns in the table's order, if all are numbers. A constant one keeps its place."""
    schema = pipeline.schema
    if not all(isinstance(column, Number) for column in pipeline.encoder.columns):
        return []
    constants = {name for name, reason in schema.left_out.items() if reason == CONSTANT}
    return [name for name in schema.format.columns if name in schema.notations or name in constants]


def _square_shape(pipeline: Pipeline) -> Shape | None:
    """The shape of the image, if the columns fill a square and their names differ only in their numbers."""
    pixels = _pixels(pipeline)
    side, stems = math.isqrt(len(pixels)), {re.sub(r"\d+", "", name) for name in pixels}
    return (side, side) if side >= MIN_SIDE and side**2 == len(pixels) and len(stems) == 1 else None


def save_plot(history: Drawable, pipeline: Pipeline, path: PathLike, lang: Language | None) -> None:
    """Draw the boundary. Past three classes no plane is faithful, so the weights may show more."""
    if pipeline.classifier.classes > 3 and pipeline.layers():
        shape = _square_shape(pipeline)
        if shape or history.scene(1).is_misleading:
            with replacing(path) as scratch:
                return write_weights(weights_of(pipeline, bool(shape)), shape, scratch, lang or "en")
    history.save(path, lang=lang)
