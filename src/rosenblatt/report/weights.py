"""A model's weights in the data's own units, to as many digits as it takes to classify as the model does."""

import math
from collections.abc import Iterable

import numpy as np

from rosenblatt.base.arrays import Block
from rosenblatt.base.linear import Linear
from rosenblatt.base.text import ALL_DIGITS, number, printable
from rosenblatt.features.columns import Number
from rosenblatt.features.encoder import BIAS, Encoder
from rosenblatt.model.explain import ANY_OTHER
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.pipeline import Classifier, Pipeline
from rosenblatt.report.privacy import all_nameable
from rosenblatt.show.layout import Note, Part, Section, Table
from rosenblatt.show.words import Phrase

FEW_FEATURES, FEW_CLASSES, RAW_WEIGHTS = 6, 7, 15
LEAST_DIGITS = 4
# Features are float32, so the model's own scores are no more exact than about this share of their spread.
SCORE_ERROR = 1e-6
DEVIATIONS = 10  # how far from its mean a value is taken to lie, where its range was not kept


def closest_call(classifier: Classifier, blocks: Iterable[Block]) -> float:
    """The least change of a score that would change the class of one of these rows."""
    least = math.inf
    for block in blocks:
        for scores in classifier.scores_in_parts(block.X):
            leads = np.abs(scores) if scores.shape[1] == 1 else np.diff(np.sort(scores)[:, -2:])
            least = min(least, float(leads.min()))
    return least


def has_few_weights(encoder: Encoder, classifier: Classifier) -> bool:
    is_small = encoder.width <= FEW_FEATURES and classifier.classes <= FEW_CLASSES
    return is_small and isinstance(classifier.scorer, Linear)


def is_in_log_odds(classifier: Classifier) -> bool:
    return classifier.calibration is not None and classifier.calibration.slope == 1


def enough_digits(pipeline: Pipeline, closest_call: float = 0.0) -> int:
    """Digits at which rounding the weights cannot change the class of a row within the training ranges.

    `closest_call` is the least change of a score that would change the class of a known row.
    """
    encoder, layers = pipeline.encoder, KINDS[pipeline.kind].layers(pipeline.classifier.scorer)
    if encoder.raw or not layers:  # The textbook rule's line can pass right through a row.
        return ALL_DIGITS
    first, (center, scale) = next(iter(layers.values())), encoder.units()
    reach = np.abs(center) + DEVIATIONS * scale
    for column, start in zip(encoder.columns, encoder.starts, strict=False):
        if isinstance(column, Number) and column.range:
            reach[start] = max(map(abs, column.range))
    own = first.for_raw_values(center, scale)
    largest_sum = float((np.abs(own.weights) @ reach + np.abs(own.biases)).max())
    allowed = max(closest_call / 2, SCORE_ERROR * float(np.abs(first.weights).max()))  # Two scores can move.
    if not (largest_sum and allowed):
        return LEAST_DIGITS
    # Rounding to d digits changes a number by at most 5 × 10⁻ᵈ of itself.
    return min(max(math.ceil(math.log10(5 * largest_sum / allowed)), LEAST_DIGITS), ALL_DIGITS)


def brief_weights(pipeline: Pipeline, closest_call: float = 0.0) -> list[Section]:
    """The weights for a report. Some of them would not classify as the model does, so it is all or none.

    A model with no probabilities has no effects to show in their place, so it gets its strongest.
    """
    classifier = pipeline.classifier
    if not isinstance(classifier.scorer, Linear):
        return []
    is_small = has_few_weights(pipeline.encoder, classifier)
    if classifier.calibration and not is_small:
        return []
    most = None if is_small else RAW_WEIGHTS
    (section,) = weight_sections(pipeline, most, enough_digits(pipeline, closest_call))
    units = Phrase("inLogOdds") if is_in_log_odds(classifier) else Phrase("inRuleUnits")
    parts = [*section.parts, Note(Phrase("weightsMean", units))]
    fits_a_page = all_nameable(pipeline) and classifier.classes <= FEW_CLASSES
    return [Section(section.title, parts, None if fits_a_page else "text")]


def weight_sections(pipeline: Pipeline, most: int | None, digits: int) -> list[Section]:
    """Each layer's strongest weights: those that move the scores most, whatever their units."""
    classes, sections = pipeline.schema.classes, []
    if len(classes) > 2:
        rule = Phrase("highestScore")
    elif pipeline.classifier.fires_at_zero:
        rule = Phrase("scoreFromZero", str(classes[1]))
    else:
        rule = Phrase("scoreAboveZero", str(classes[1]))
    titles = {
        "weights": Phrase("weightsTitle", rule),
        "hidden": Phrase("hiddenTitle"),
        "output": Phrase("outputTitle", rule),
    }
    for name, layer in pipeline.layers(centred=True).items():
        title, shown, own = titles[name], np.arange(len(layer.inputs)), layer.own_units
        # The lines for "(any other)" value are no features, and are not counted.
        inputs = sum(not one.endswith(ANY_OTHER) for one in layer.inputs)
        if most is not None and inputs > most:
            shown = np.argsort(-layer.strengths, kind="stable")[:most]
            title = Phrase("strongestOf", title, most, inputs)
        neurons = [printable(one) for one in layer.neurons] if len(layer.neurons) > 1 else [Phrase("weight")]
        rows = [[layer.inputs[j], *(number(w, digits) for w in own.weights[:, j])] for j in shown]
        table: Part = Table(["", *neurons], [*rows, [BIAS, *(number(b, digits) for b in own.biases)]])
        sections.append(Section(title, [table]))
    return sections
