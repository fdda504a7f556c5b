"""The scene of a proof about two classes: a separating plane, or a point that both share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.linear import Linear
from rosenblatt.base.text import number
from rosenblatt.show.geometry.regions import Regions, straight_regions
from rosenblatt.show.geometry.scene import MAX_POINTS, Frame, Panel, Scene, choose_rows, linear_panel
from rosenblatt.show.names import Names
from rosenblatt.show.words import Phrase

THIN_BAND = 0.01  # of the picture's width; a thinner one gets a close-up


@dataclass(frozen=True)
class Proof:
    """What was proved, as plain values. It has either a plane or shares."""

    X: Matrix
    labels: Array  # 0 or 1
    marked: Sequence[int] = ()  # the rows on which the proof rests
    plane: Sequence[Fraction] = ()  # the weights, then the bias
    margin: float = 0.0  # given if the plane is the widest
    shares: Sequence[float] = ()  # of each marked row in its class's weighted average


def proof_scene(proof: Proof, names: Names) -> Scene:
    rows = choose_rows(proof.labels, MAX_POINTS, proof.marked)
    model = _unit_plane(proof.plane) if proof.plane else _between_the_means(proof.X, proof.labels)
    panels = [panel := linear_panel([(proof.X[rows], model)], names.for_rows(rows))]
    if proof.margin:
        frame = Frame(0, Phrase("withMargin", number(proof.margin, 6)), Phrase("band", len(proof.marked)))
        if panel.derived and proof.margin < THIN_BAND * (panel.box[1] - panel.box[0]):
            panels.append(_close_up(panel, proof.margin))
    elif proof.plane:
        frame = Frame(0, Phrase("separable"), Phrase("anyPlane"))
    else:
        frame = Frame(0, Phrase("notSeparable"), Phrase("star"))
        # A projection keeps weighted averages, so the two meet in the picture as they do in the data.
        axes = (Phrase("betweenMeans"), Phrase("acrossMeans")) if panel.derived else panel.axes
        panels = [Panel(axes, panel.box, [replace(panel.views[0], regions=Regions({}, []))])]
    return Scene(names, rows, len(proof.labels), proof.labels[rows], panels, [frame])


def _unit_plane(plane: Sequence[Fraction]) -> Linear:
    """The plane, scaled so that a score is a distance."""
    largest = max(map(abs, plane[:-1]))  # the fractions themselves may be beyond the range of floats
    floats = np.array([float(value / largest) for value in plane])
    floats /= np.linalg.norm(floats[:-1])
    return Linear(floats[None, :-1], floats[-1:])


def _between_the_means(X: Matrix, labels: Array) -> Linear:
    low, high = (np.asarray(X[labels == k].mean(axis=0)).ravel() for k in (0, 1))
    variance = X.var(axis=0) if isinstance(X, np.ndarray) else np.ones(X.shape[1])
    weights = (high - low) / np.where(variance > 0, variance, 1)
    return Linear(weights[None], np.array([-weights @ (low + high) / 2]))


def _close_up(panel: Panel, distance: float) -> Panel:
    view, box = panel.views[0], (-5 * distance, 5 * distance, *panel.box[2:])
    assert view.flat is not None
    near = replace(view, regions=straight_regions(view.flat, box))
    return replace(panel, box=box, views=[near], title="closeUp")
