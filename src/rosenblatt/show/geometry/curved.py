"""The panels of models whose boundary is not straight: circuits, networks and kernels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.linear import Layered, Linear, Scorer, winners
from rosenblatt.base.text import hidden_names
from rosenblatt.show.geometry.projection import FixedPlane, TurningPlane
from rosenblatt.show.geometry.regions import Box, Regions, bounding_box, piecewise_regions, straight_regions
from rosenblatt.show.geometry.scene import Panel, View, linear_panel
from rosenblatt.show.names import Names
from rosenblatt.show.words import Phrase

# Points along each side of the grid on which a boundary is traced.
GRID, FINE_GRID = 70, 260
MAX_GUIDES = 8


def nonlinear_panel(X: Matrix, models: Sequence[Scorer], names: Names, fires_at_zero: bool = False) -> Panel:
    """The panel of the inputs, with a view for each model."""
    if X.shape[1] > 2:
        return _score_panel(X, models, fires_at_zero)
    points = FixedPlane(names).points(X)
    box = bounding_box(points, len(points))
    views = []
    for model in models:
        regions = _regions(model, X, box, names, fires_at_zero, FINE_GRID if model is models[-1] else GRID)
        views.append(View(points, regions, winners(model.scores(X), fires_at_zero)))
    return Panel(FixedPlane(names).axes(), box, views)


def _contour_regions(across: Array, up: Array, scores: Array, fires_at_zero: bool) -> Regions:
    """Regions traced from a grid of scores. A class's region is where it leads all the others."""
    from contourpy import contour_generator

    if scores.shape[2] == 1:
        scores = np.dstack([np.zeros(scores.shape[:2]), scores])
    predicted = winners(scores[..., 1:], fires_at_zero) if scores.shape[2] == 2 else winners(scores)
    ranked = np.sort(scores.astype(np.float64), axis=2)
    lead = np.maximum(ranked[..., -1] - ranked[..., -2], 1e-12)
    areas: dict[int, list[Array]] = {}
    lines: list[Array] = []
    for k in np.unique(predicted).tolist():
        tracer = contour_generator(across, up, np.where(predicted == k, lead, -lead))
        outlines, starts = cast(tuple[list[Array], list[Array]], tracer.filled(0, np.inf))
        areas[k] = [
            ring
            for outline, cuts in zip(outlines, starts, strict=True)
            for ring in np.split(outline, cuts[1:-1])
        ]
        if k != predicted.max():  # the last class's borders are already those of the others
            lines += cast(list[Array], tracer.lines(0))
    return Regions(areas, lines)


def _regions(model: Scorer, X: Matrix, box: Box, names: Names, fires_at_zero: bool, size: int) -> Regions:
    def scores(points: Array) -> Array:
        return model.scores(((points[:, : X.shape[1]] - names.center) / names.scale).astype(X.dtype))

    guides: dict[int, Array] = {}
    regions = None
    if isinstance(model, Layered):
        first = FixedPlane(names).view(X, model.first)[1]
        if len(first.biases) <= MAX_GUIDES:
            for k in range(len(first.biases)):
                alone = Linear(first.weights[[k]], first.biases[[k]])
                if lines := straight_regions(alone, box).lines:
                    guides[k] = lines[0]
        if is_circuit(model, X):
            regions = piecewise_regions(first, box, lambda points: winners(scores(points), fires_at_zero))
    if regions is None:
        across, up = np.linspace(*box[:2], size), np.linspace(*box[2:], size)
        grid = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
        regions = _contour_regions(across, up, scores(grid).reshape(size, size, -1), fires_at_zero)
    return replace(regions, guides=list(guides.values()), guide_neurons=list(guides))


def is_circuit(model: Scorer, X: Matrix) -> bool:
    """Whether the model's hidden neurons are step functions, which give exactly 0 or 1."""
    return isinstance(model, Layered) and bool(np.isin(model.hidden(X[:50]), (0, 1)).all())


def _score_panel(X: Matrix, models: Sequence[Scorer], fires_at_zero: bool) -> Panel:
    """A panel that plots the scores, since no projection of the inputs shows a curved boundary faithfully."""
    # With weights of 0, the plane's first axis is the direction in which the rows spread most.
    zero_model = Linear(np.zeros((1, X.shape[1])), np.zeros(1))
    spread = TurningPlane(X, zero_model).view(X, zero_model)[0][:, :1]
    neurons = models[-1].scores(X[:1]).shape[1]

    def positions(model: Scorer) -> Array:
        scores = model.scores(X)
        return np.hstack([scores, spread]) if neurons == 1 else scores

    # In these coordinates the model is linear: each neuron's score is one of the coordinates.
    identity = Linear(np.eye(neurons, max(neurons, 2)), np.zeros(neurons))
    moments = [(positions(model), identity) for model in models]
    panel = linear_panel(moments, Names.of(None, 2, []), fires_at_zero)
    across, up = ("score", "input spread") if neurons == 1 else ("score difference 1", "difference 2")
    return replace(panel, axes=(Phrase(across), Phrase(up)), derived=True)


def hidden_panel(X: Matrix, models: Sequence[Layered], names: Names, fires_at_zero: bool) -> Panel:
    """The panel of the hidden neurons' outputs, in which the output neuron is linear."""
    names = Names(hidden_names(len(models[-1].first.biases), names.features), [], lines=names.lines)
    moments = [(model.hidden(X), model.output) for model in models]
    return replace(linear_panel(moments, names, fires_at_zero, fit_last=True), title="hidden space")
