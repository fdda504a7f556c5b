"""`Scene`: the panels and frames from which every picture and page is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import Linear, winners
from rosenblatt.engine.perceptron import Rule
from rosenblatt.show.geometry.projection import FixedPlane, TurningPlane
from rosenblatt.show.geometry.regions import Box, Regions, bounding_box, straight_regions
from rosenblatt.show.names import Names
from rosenblatt.show.words import Phrase, Text

MAX_CLASSES, MAX_POINTS = 40, 1500
MOST_MISPLACED = 0.25  # of the points; past this, a flat view of many classes misleads more than it shows


@dataclass(frozen=True)
class View:
    """One panel at one moment."""

    points: Array
    regions: Regions
    predicted: Array  # the class that the model gives each point
    misplaced: int = 0  # how many points are drawn outside the region of their predicted class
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
    """One picture of an animation, or one step of a page."""

    view: int  # an index into each panel's views
    caption: Text
    equation: Text = ""
    point: int | None = None  # the point that caused the update
    previous: int | None = None  # the view before the update
    details: dict[str, object] = field(default_factory=dict)  # what the page writes beside the picture


@dataclass(frozen=True)
class Scene:
    """Everything that a picture or page draws, independent of its format."""

    names: Names
    rows: Array  # each point's row in the data
    total_rows: int
    labels: Array
    panels: list[Panel]
    frames: list[Frame]
    curve: Array = field(default_factory=lambda: np.empty(0))  # the mistakes or the loss in each epoch
    rule: Rule | None = None  # given for any rule but the step rule, so that the picture states its formula

    @property
    def is_misleading(self) -> bool:
        """Whether the result's plane puts too many points outside the region of their prediction."""
        misplaced = self.panels[0].views[-1].misplaced
        return len(self.names.classes) > 3 and misplaced > MOST_MISPLACED * len(self.labels)

    @property
    def first_epoch(self) -> int:
        """The epoch at which the curve begins. A loss is known before any training, but mistakes are not."""
        return 0 if self.rule and self.rule.descends else 1


def choose_rows(labels: Array, limit: int, needed: Sequence[int] = ()) -> Array:
    """All rows, or a random sample in which every class and every needed row appears."""
    classes, firsts = np.unique(labels, return_index=True)
    if len(classes) > MAX_CLASSES:
        raise InputError(f"A picture shows at most {MAX_CLASSES} classes, and there are {len(classes)}.")
    if len(labels) <= limit:
        return np.arange(len(labels))
    chosen = np.random.default_rng(0).choice(len(labels), limit, replace=False)
    return np.unique(np.concatenate([chosen, firsts, np.array(needed, dtype=np.int64)]))


def linear_panel(
    moments: Sequence[tuple[Matrix, Linear]],
    names: Names,
    fires_at_zero: bool = False,
    fit_last: bool = False,
) -> Panel:
    """A panel with a view for each pair of rows and model. The last pair decides the plane.

    With `fit_last`, a projection's box is that of the last view, and the others are shrunk into it.
    """
    rows, final = moments[-1]
    plane = FixedPlane(names) if rows.shape[1] <= 2 else TurningPlane(rows, final)
    faithful = isinstance(plane, FixedPlane) or len(final.biases) <= 3
    projections = [plane.view(X, model) for X, model in moments]
    if fit_last and isinstance(plane, TurningPlane):
        projections = [_shrunk_into(projections[-1][0], *projection) for projection in projections]
    box = bounding_box(np.vstack([points for points, _ in projections]), rows.shape[0])
    views = []
    for (X, model), (points, flat) in zip(moments, projections, strict=True):
        scores = model.scores(X)
        # A score that is exactly 0 in decimal arithmetic may have a rounding error. Treat it as a tie.
        scores[np.abs(scores) < 1e-13 * np.abs(scores).max()] = 0
        predicted = winners(scores, fires_at_zero)
        misplaced = 0 if faithful else int(np.sum(winners(flat.scores(points)) != predicted))
        views.append(View(points, straight_regions(flat, box, fires_at_zero), predicted, misplaced, flat))
    if isinstance(plane, FixedPlane):
        return Panel(plane.axes(), box, views)
    if len(final.biases) > 1:
        return Panel((Phrase("difference 1"), Phrase("difference 2")), box, views, derived=True)
    across = Phrase("distance") if len(views) == 1 else Phrase("turning distance")
    return Panel((across, Phrase("spread")), box, views, derived=True)


def _shrunk_into(last: Array, points: Array, flat: Linear) -> tuple[Array, Linear]:
    """A view shifted and shrunk as little as possible to fit within the extent of the last one.

    The last view sets a projection's scale. An earlier one can be far wider, and would make the last tiny.
    """
    low, high, start, end = last.min(axis=0), last.max(axis=0), points.min(axis=0), points.max(axis=0)
    has_width = high - low > 1e-9 * (end - start)
    scale = np.divide(high - low, end - start, out=np.ones(2), where=has_width & (end - start > high - low))
    shift = has_width * (np.maximum(0, low - start * scale) + np.minimum(0, high - end * scale))
    return points * scale + shift, flat.for_raw_values(shift, scale)
