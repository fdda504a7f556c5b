"""What the leading columns do, in words. An effect is a factor on the odds, which has no units."""

import math

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.linear import Linear
from rosenblatt.base.text import number, quoted
from rosenblatt.engine.calibration import for_each_class
from rosenblatt.features.columns import Category, Column, Date, Number, Text
from rosenblatt.features.exact import GAP
from rosenblatt.model.pipeline import Pipeline
from rosenblatt.report.privacy import nameable
from rosenblatt.show.layout import Figure, Figures, Note, Part, Section
from rosenblatt.show.words import Phrase

COLUMNS, TERMS, CANDIDATE_TERMS = 5, 3, 8
LEAST_TERM_SHARE = 0.04  # of an average class's rows; a rarer term says little about the column
LEAST_IMPORTANCE = 0.0005  # which rounds to 0.001
LARGEST_FACTOR = 1000  # Past this, the data cannot tell one factor from another.


def what_matters(pipeline: Pipeline) -> Section:
    title, ranked = Phrase("whatMatters"), list((pipeline.importance or {}).items())[:COLUMNS]
    if not (leading := [(name, rise) for name, rise in ranked if rise >= LEAST_IMPORTANCE]):
        return Section(title, [Phrase("nothingMatters")] if ranked else [])
    linear, calibration = pipeline.classifier.scorer, pipeline.classifier.calibration
    parts: list[Part]
    if isinstance(linear, Linear) and calibration:
        log_odds = calibration.slope * for_each_class(linear.weights.T).T
        rows = [Figure(name, f"{rise:.3f}", _effect(pipeline, log_odds, name)) for name, rise in leading]
        parts = [Figures(rows), Note(Phrase("effectsMean"))]
    else:
        parts = [Figures([Figure(name, f"{rise:.3f}") for name, rise in leading])]
        parts += [] if isinstance(linear, Linear) else [Note(Phrase("curvedEffects"))]
    return Section(title, parts)


def _effect(pipeline: Pipeline, log_odds: Array, name: str) -> Phrase:
    """`log_odds` is classes × features: what one unit of an encoded feature adds to a class's logit."""
    encoder = pipeline.encoder
    group = encoder.groups[name]
    column = encoder.columns[int(np.searchsorted(encoder.starts, group.start, side="right")) - 1]
    own, classes = log_odds[:, group], [str(one) for one in pipeline.schema.classes]
    if isinstance(column, Text):
        shares = column.frequencies()
        is_named = nameable(column, pipeline) & (shares >= LEAST_TERM_SHARE / len(classes))
        return _terms(column, column.readable_weights(own) * np.sqrt(shares) * is_named, classes)
    if isinstance(column, Category):
        shown = np.flatnonzero(nameable(column, pipeline))
        values = [column.values[j] or GAP for j in shown]
        return _levels(values, own[:, shown], column.frequencies()[shown], classes)
    return _quantity(pipeline, column, float(encoder.units()[1][group.start]), own, classes)


def _quantity(pipeline: Pipeline, column: Column, scale: float, own: Array, classes: list[str]) -> Phrase:
    """The effect of a round step near the standard deviation, unless a gap, weekday or hour outweighs it."""
    sizes = np.ptp(own, axis=0)
    if isinstance(column, Number) and column.flags:  # A stray word is the content of a cell.
        sizes = sizes * nameable(column, pipeline)
    if isinstance(column, Date) and (cycles := column.cycles()):
        names, run = max(cycles, key=lambda cycle: np.ptp(own[:, cycle[1].features]))
        seen = np.flatnonzero(run.shares)
        if np.ptp(levels := own[:, run.start + seen]) > 4 * sizes[0]:
            return _levels([names[j] for j in seen], levels, run.shares[seen], classes)
    if isinstance(column, Number) and column.flags and sizes[1 : 1 + len(column.flags)].max() > 2 * sizes[0]:
        flag = int(sizes[1 : 1 + len(column.flags)].argmax())
        return _change(Phrase("inPlaceOfAverage", column.flags[flag] or GAP), own[:, 1 + flag], classes)
    power = 10.0 ** math.floor(math.log10(scale))
    step = power * max(digit for digit in (1, 2, 5) if digit == 1 or digit * power <= scale)
    if isinstance(column, Number) and pipeline.schema.notations[column.name].unit == "%":
        return _change(Phrase("pointsMore", number(100 * step)), own[:, 0] * step / scale, classes)
    if isinstance(column, Number) and column.range == (0, 1) and _is_binary(column):
        return _change(Phrase("oneForZero"), own[:, 0] / scale, classes)
    if isinstance(column, Number) and column.range and all(end % 1 == 0 for end in column.range):
        step = max(step, 1) if column.range != (0, 1) else step  # Half a child means nothing.
    amount = f"{step:,.0f}" if 1 <= step < 1e15 else number(step)
    steps = {"date": Phrase("daysLater", amount), "time": Phrase("secondsMore", amount)}
    return _change(steps.get(column.kind, Phrase("more", amount)), own[:, 0] * step / scale, classes)


def _is_binary(column: Number) -> bool:
    """Of all the values from 0 to 1 that have this mean, only zeros and ones have this variance."""
    return math.isclose(column.scale**2, column.center * (1 - column.center), rel_tol=1e-3)


def _odds(logits: Array, classes: list[str]) -> tuple[Phrase, Array]:
    """The odds that a change of these logits moves most, and the contrast of classes that gives their log."""
    contrast = np.zeros(len(classes))
    high, low = (1, 0) if len(classes) == 2 else np.argsort(logits, kind="stable")[[-1, 0]]
    contrast[[high, low]] = 1, -1
    if len(classes) == 2:
        return Phrase("oddsOf", classes[1]), contrast
    return Phrase("oddsAgainst", classes[high], classes[low]), contrast


def _change(cause: Phrase, logits: Array, classes: list[str]) -> Phrase:
    odds, contrast = _odds(logits, classes)
    size = abs(change := float(contrast @ logits))
    if size > math.log(LARGEST_FACTOR):
        factor: Phrase | str = Phrase("over", LARGEST_FACTOR)
    else:
        factor = number(math.exp(size), 3 if size < math.log(2) else 2)
    return (
        Phrase("multiplies", cause, odds, factor) if change >= 0 else Phrase("divides", cause, odds, factor)
    )


def _levels(values: list[str], own: Array, shares: Array, classes: list[str]) -> Phrase:
    """The two values that pull the most rows furthest in opposite directions."""
    if len(values) < 2:
        return Phrase("tooRareToName")
    pulls = (own - np.average(own, axis=1, weights=shares)[:, None]) * np.sqrt(shares)
    _, contrast = _odds(pulls[:, np.ptp(pulls, axis=0).argmax()], classes)
    low, high = np.argsort(contrast @ pulls, kind="stable")[[0, -1]]
    return _change(Phrase("inPlaceOf", values[high], values[low]), own[:, high] - own[:, low], classes)


def _terms(column: Text, pulls: Array, classes: list[str]) -> Phrase:
    """A term's value depends on the rest of its text, so it has no one factor."""
    pulls = pulls - pulls.mean(axis=0)
    sides = []
    for k in np.argsort(-pulls.max(axis=1), kind="stable")[:2]:
        strongest = np.argsort(-pulls[k], kind="stable")[:CANDIDATE_TERMS]
        found = dict.fromkeys(column.terms[j].strip() for j in strongest if pulls[k, j] > 0)
        # A piece of a word would only say what the word does.
        words = [term for term in found if " " not in term]
        terms = [term for term in found if not any(term in word and term != word for word in words)]
        sides += [Phrase("termsFavour", quoted(terms[:TERMS]), classes[k])] if terms else []
    if len(sides) == 2:
        return Phrase("both", *sides)
    return sides[0] if sides else Phrase("tooRareToName")
