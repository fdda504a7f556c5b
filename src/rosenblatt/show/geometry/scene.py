"""`Scene`: the panels and frames from which every picture and page is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import Linear, winners
from rosenblatt.show.geometry.projection import FixedPlane, TurningPlane
from rosenblatt.show.geometry.regions import Box, Regions, box_round, straight_regions
from rosenblatt.show.names import Names
from rosenblatt.show.words import Phrase, Text

MAX_CLASSES, MAX_POINTS = 40, 1500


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
    """One pair of axes, and its view at each moment."""

    axes: tuple[Text, Text]
    box: Box
    views: list[View]
    derived: bool = False  # whether the axes are a projection, not features
    title: str = ""  # a key of the catalogue


@dataclass(frozen=True)
class Frame:
    view: int  # which of each panel's views
    caption: Text
    equation: Text = ""
    point: int | None = None  # the point that caused the update
    previous: int | None = None  # the view before the update
    details: dict[str, object] = field(default_factory=dict)  # what the page writes beside the picture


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
    """A builder of the panel of a linear model, with a view for each set of weights."""

    def __init__(self, X: Matrix, final: Linear, names: Names, fires_at_zero: bool = False) -> None:
        self.X, self.fires_at_zero = X, fires_at_zero
        self.fixed = X.shape[1] <= 2
        self.plane = FixedPlane(names) if self.fixed else TurningPlane(X, final)
        self.projections: list[tuple[Array, Linear, Array, int]] = []

    def add(self, model: Linear, X: Matrix | None = None) -> int:
        """Add a view and return its number. Give X if the points have moved, as hidden ones do."""
        X = self.X if X is None else X
        points, flat = self.plane.view(X, model)
        scores = model.scores(X)
        # What is 0 on paper may not be in floats, and the picture must follow the paper.
        scores[np.abs(scores) < 1e-13 * np.abs(scores).max()] = 0
        predicted = winners(scores, self.fires_at_zero)
        faithful = self.fixed or len(model.biases) <= 3
        misplaced = 0 if faithful else np.count_nonzero(winners(flat.scores(points)) != predicted)
        self.projections.append((points, flat, predicted, int(misplaced)))
        return len(self.projections) - 1

    def finish(self, title: str = "") -> Panel:
        everywhere = np.vstack([points for points, *_ in self.projections])
        box = box_round(everywhere, self.X.shape[0])
        views = [
            View(points, straight_regions(flat, box, self.fires_at_zero), predicted, misplaced, flat)
            for points, flat, predicted, misplaced in self.projections
        ]
        if isinstance(self.plane, FixedPlane):
            return Panel(self.plane.axes(), box, views, title=title)
        axes = Phrase("difference 1"), Phrase("difference 2")
        if len(self.projections[0][1].biases) == 1:
            axes = Phrase("distance") if len(views) == 1 else Phrase("turning distance"), Phrase("spread")
        return Panel(axes, box, views, True, title)
