"""From the record of a run to what is on the screen. Every drawing starts from a `Scene`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import Linear, winners
from rosenblatt.show.names import Names
from rosenblatt.show.projection import FixedPlane, TurningPlane
from rosenblatt.show.regions import Box, Regions, box_round, straight_regions

MAX_CLASSES = 40


@dataclass(frozen=True)
class View:
    """One panel at one moment."""

    points: Array
    regions: Regions
    predicted: Array  # the class that the model gives each point
    misplaced: int = 0  # points drawn in a region other than that
    flat: Linear | None = None  # the model in the picture's own coordinates, if it is linear there


@dataclass(frozen=True)
class Panel:
    axes: tuple[str, str]  # feature names, or keys of `words.AXES` when `derived`
    box: Box
    views: list[View]
    derived: bool = False
    title: str = ""


@dataclass(frozen=True)
class Frame:
    view: int  # which of each panel's views
    caption: str
    equation: str = ""
    point: int | None = None  # the point that caused the update
    previous: int | None = None  # the view before the update
    details: dict[str, Any] = field(default_factory=dict)  # what the page writes beside the picture


@dataclass(frozen=True)
class Scene:
    names: Names
    rows: Array  # which rows of the data the points are
    total_rows: int
    labels: Array
    panels: list[Panel]
    frames: list[Frame]
    curve: Array = field(default_factory=lambda: np.empty(0))  # mistakes in each epoch


def choose_rows(labels: Array, most: int, needed: Sequence[int] = ()) -> Array:
    """All rows, or a random choice in which every class and every needed row appears."""
    classes, firsts = np.unique(labels, return_index=True)
    if len(classes) > MAX_CLASSES:
        raise InputError(f"A picture shows at most {MAX_CLASSES} classes, and there are {len(classes)}.")
    if len(labels) <= most:
        return np.arange(len(labels))
    chosen = np.random.default_rng(0).choice(len(labels), most, replace=False)
    return np.unique(np.concatenate([chosen, firsts, np.array(needed, dtype=np.int64)]))


class LinearPanel:
    """Collects the views of a linear model as its weights change."""

    def __init__(self, X: Matrix, final: Linear, names: Names, fires_at_zero: bool = False) -> None:
        self.X, self.names, self.fires_at_zero = X, names, fires_at_zero
        self.fixed = X.shape[1] <= 2
        self.plane = FixedPlane(names) if self.fixed else TurningPlane(X, final)
        self.moments: list[tuple[Array, Linear, Array, int]] = []

    def add(self, model: Linear, X: Matrix | None = None) -> int:
        """Returns the number of the new view. Give X if the points have moved, as hidden ones do."""
        X = self.X if X is None else X
        points, flat = self.plane.view(X, model)
        scores = model.scores(X)
        # What is 0 on paper may not be in floats, and the picture must follow the paper.
        scores[np.abs(scores) < 1e-13 * np.abs(scores).max()] = 0
        predicted = winners(scores, self.fires_at_zero)
        faithful = self.fixed or len(model.biases) <= 3
        misplaced = 0 if faithful else np.count_nonzero(winners(flat.scores(points)) != predicted)
        self.moments.append((points, flat, predicted, int(misplaced)))
        return len(self.moments) - 1

    def finish(self, title: str = "") -> Panel:
        everywhere = np.vstack([moment[0] for moment in self.moments])
        box = box_round(everywhere, padding=0.3 if self.X.shape[0] <= 8 else 0.08)
        views = [
            View(points, straight_regions(flat, box, self.fires_at_zero), predicted, misplaced, flat)
            for points, flat, predicted, misplaced in self.moments
        ]
        if self.fixed:
            x_name, y_name = [*self.names.features, "row"][:2]
            return Panel((x_name, y_name), box, views, title=title)
        lone = len(self.moments[0][1].biases) == 1
        first = ("distance" if len(views) == 1 else "turning distance") if lone else "difference 1"
        return Panel((first, "spread" if lone else "difference 2"), box, views, True, title)
