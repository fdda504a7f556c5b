"""Scenes of models whose boundary is not straight: circuits, networks and kernels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rosenblatt.base.arrays import Array, Matrix, evenly
from rosenblatt.base.linear import Layered, Linear, Scorer, winners
from rosenblatt.base.result import FitResult
from rosenblatt.base.text import count, hidden_names, printable
from rosenblatt.show.drawable import MAX_POINTS, MAX_POINTS_ON_A_PAGE, Drawable
from rosenblatt.show.facts import MAX_INPUTS, short
from rosenblatt.show.names import Names
from rosenblatt.show.projection import FixedPlane, TurningPlane
from rosenblatt.show.regions import Box, Regions, box_round, pieced_regions, straight_regions
from rosenblatt.show.scene import Frame, LinearPanel, Panel, Scene, View, choose_rows
from rosenblatt.show.words import STOPPED

# Points along each side of the grid on which a boundary is traced.
GRID, FINE_GRID = 70, 260
MAX_GUIDES = 8


@dataclass(repr=False)
class NonlinearHistory(Drawable):
    X: Matrix
    labels: Array
    result: FitResult[Scorer]
    names: Names
    fires_at_zero: bool = False

    def __repr__(self) -> str:
        return f"<History of {count(len(self.result.mistakes), 'epoch')}>"

    def scene(self, frames: int, points: int = MAX_POINTS, needed: Sequence[int] = ()) -> Scene:
        result, rows = self.result, choose_rows(self.labels, points, needed)
        moments = [
            (f"Epoch {m.epoch:,}", m.model)
            for m in (result.moments[place] for place in evenly(len(result.moments), frames - 1))
        ]
        moments.append((f"Final: {STOPPED[result.reason]}", result.model))
        X, models = self.X[rows], [model for _, model in moments]
        panels = [nonlinear_panel(X, models, self.names, self.fires_at_zero)]
        layered = [model for model in models if isinstance(model, Layered)]
        if layered:
            panels = [
                replace(panels[0], title="inputs"),
                _hidden_panel(X, layered, self.names, self.fires_at_zero),
            ]
        shown = []
        for place, (caption, model) in enumerate(moments):
            wrong = int(np.count_nonzero(panels[0].views[place].predicted != self.labels[rows]))
            score = f"{wrong:,} of {count(len(rows), 'point')} wrong"
            shown.append(Frame(place, caption, score, details=self._details(caption, model)))
        return Scene(self.names, rows, len(self.labels), self.labels[rows], panels, shown, result.mistakes)

    def _details(self, caption: str, model: Scorer) -> dict[str, Any]:
        epoch = re.match(r"Epoch ([\d,]+)", caption)
        details: dict[str, Any] = {"caption": caption, "epoch": epoch and int(epoch[1].replace(",", ""))}
        if (
            isinstance(model, Layered)
            and len(self.names.features) <= MAX_INPUTS
            and len(model.first.biases) <= 8
        ):
            layers = {"first": self.names.own_weights(model.first), "output": model.output}
            details["layers"] = {
                name: [
                    {"w": short(w), "b": short(b)} for w, b in zip(layer.weights, layer.biases, strict=True)
                ]
                for name, layer in layers.items()
            }
        return details

    def _training_rows(self) -> tuple[Matrix, Array, Array]:
        return self.X, self.labels, np.arange(len(self.labels))

    def _page(self, detail: float, needed: list[int]) -> tuple[Scene, dict[str, Any]]:
        return self.scene(max(2, int(100 * detail)), MAX_POINTS_ON_A_PAGE // 2, needed), {
            "inputs": [printable(name, 40) for name in self.names.features[:MAX_INPUTS]],
            "activation": "step" if _is_circuit(self.result.model, self.X) else "σ",
            "stop": {"reason": self.result.reason, "restarts": self.result.restarts},
        }


def nonlinear_panel(X: Matrix, models: Sequence[Scorer], names: Names, fires_at_zero: bool = False) -> Panel:
    if X.shape[1] > 2:
        return _score_panel(X, models, fires_at_zero)
    points = FixedPlane(names).points(X)
    box = box_round(points, padding=0.3 if len(points) <= 8 else 0.08)
    views = []
    for model in models:
        regions = _regions(model, X, box, names, fires_at_zero, FINE_GRID if model is models[-1] else GRID)
        views.append(View(points, regions, winners(model.scores(X), fires_at_zero)))
    x_name, y_name = [*names.features, "row"][:2]
    return Panel((x_name, y_name), box, views)


def _traced(across: Array, up: Array, scores: Array, fires_at_zero: bool) -> Regions:
    """Each class's region is where its lead over the best of the others is above 0."""
    from contourpy import contour_generator

    if scores.shape[2] == 1:
        scores = np.dstack([np.zeros(scores.shape[:2]), scores])
    won = winners(scores[..., 1:], fires_at_zero) if scores.shape[2] == 2 else winners(scores)
    ranked = np.sort(scores.astype(np.float64), axis=2)
    gap = np.maximum(ranked[..., -1] - ranked[..., -2], 1e-12)
    areas: dict[int, list[Array]] = {}
    lines: list[Array] = []
    for k in np.unique(won).tolist():
        tracer: Any = contour_generator(across, up, np.where(won == k, gap, -gap))
        outlines, starts = tracer.filled(0, np.inf)
        areas[k] = [
            ring
            for outline, cuts in zip(outlines, starts, strict=True)
            for ring in np.split(outline, cuts[1:-1])
        ]
        if k != won.max():  # the others have drawn all of its borders
            lines += tracer.lines(0)
    return Regions(areas, lines)


def _regions(model: Scorer, X: Matrix, box: Box, names: Names, fires_at_zero: bool, size: int) -> Regions:
    def scores(points: Array) -> Array:
        return model.scores(((points[:, : X.shape[1]] - names.center) / names.scale).astype(X.dtype))

    guides = []
    if isinstance(model, Layered):
        first = FixedPlane(names).view(X, model.first)[1]
        alone = (Linear(first.weights[[k]], first.biases[[k]]) for k in range(len(first.biases)))
        if len(first.biases) <= MAX_GUIDES:
            guides = [line for neuron in alone for line in straight_regions(neuron, box).lines]
        if _is_circuit(model, X):
            pieced = pieced_regions(first, box, lambda points: winners(scores(points), fires_at_zero))
            return replace(pieced, guides=guides)
    across, up = np.linspace(*box[:2], size), np.linspace(*box[2:], size)
    grid = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
    return replace(_traced(across, up, scores(grid).reshape(size, size, -1), fires_at_zero), guides=guides)


def _is_circuit(model: Scorer, X: Matrix) -> bool:
    """Whether its hidden neurons are steps, which give exactly 0 or 1."""
    return isinstance(model, Layered) and bool(np.isin(model.hidden(X[:50]), (0, 1)).all())


def _score_panel(X: Matrix, models: Sequence[Scorer], fires_at_zero: bool) -> Panel:
    """No plane of the inputs shows a curved boundary faithfully, so the points are placed by their scores."""
    nothing = Linear(np.zeros((1, X.shape[1])), np.zeros(1))
    along = TurningPlane(X, nothing).view(X, nothing)[0][:, :1]
    neurons = models[-1].scores(X[:1]).shape[1]

    def placed(model: Scorer) -> Array:
        scores = model.scores(X)
        return np.hstack([scores, along]) if neurons == 1 else scores

    reading = Linear(np.eye(neurons, max(neurons, 2)), np.zeros(neurons))
    panel = LinearPanel(placed(models[-1]), reading, Names(["score", "widest spread"], []), fires_at_zero)
    for model in models:
        panel.add(reading, placed(model))
    axes = ("score", "input spread") if neurons == 1 else ("score difference 1", "difference 2")
    return replace(panel.finish(), axes=axes, derived=True)


def _hidden_panel(X: Matrix, models: Sequence[Layered], names: Names, fires_at_zero: bool) -> Panel:
    final = models[-1]
    names = Names(hidden_names(len(final.first.biases), names.features), [])
    panel = LinearPanel(final.hidden(X), final.output, names, fires_at_zero)
    for model in models:
        panel.add(model.output, model.hidden(X))
    return panel.finish("hidden space")
