"""The picture of a proof: the margin band, or the point that both classes share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.errors import InputError
from rosenblatt.base.files import replacing
from rosenblatt.base.linear import Linear
from rosenblatt.base.text import number
from rosenblatt.show.draw.plot import add_captions, default_style, lay_out
from rosenblatt.show.geometry.regions import Regions, straight_regions
from rosenblatt.show.geometry.scene import MAX_POINTS, Frame, Panel, Scene, choose_rows, linear_panel
from rosenblatt.show.names import Names
from rosenblatt.show.style import FAINT, INK, colour
from rosenblatt.show.words import Language, Phrase

MAX_ROWS_NAMED = 12
LARGEST, SMALLEST = 1e150, 1e-150  # beyond these, squares leave the range of floats
THIN_BAND = 0.01  # of the picture's width; a thinner one gets a close-up


@dataclass(frozen=True)
class Proof:
    """What was proved, as plain values. Separable classes have a `plane`, and others have `shares`."""

    X: Matrix
    labels: Array  # 0 or 1
    marked: Sequence[int] = ()  # the rows on which the proof rests
    plane: Sequence[Fraction] = ()  # the weights, then the bias
    margin: float = 0.0  # given if the plane has the maximum margin
    shares: Sequence[float] = ()  # each marked row's weight in its class's weighted average


@default_style()
def write_proof(proof: Proof, names: Names, path: Path, lang: Language = "en") -> None:
    if (size := abs(proof.X).max()) > LARGEST or 0 < size < SMALLEST:
        raise InputError(f"{path}: a picture shows numbers from {SMALLEST} to {LARGEST} in size.")
    scene = _proof_scene(proof, names)
    places = np.searchsorted(scene.rows, proof.marked)
    figure, panels = lay_out(scene, (7.4 + 4.4 * (len(scene.panels) - 1), 5.4), 130, lang)
    for artists in panels:
        artists.update(scene.frames[0])
        ax, points = artists.ax, artists.panel.views[0].points[places]
        artists.ring.set_data(points.T)
        artists.ring.set(mew=1.2, ms=artists.ring.get_markersize() - 4)
        if proof.margin:
            _draw_band(ax, artists.panel, proof.margin)
        if proof.shares:
            _draw_averages(ax, points, scene.labels[places], np.array(proof.shares), proof.X.shape[1] == 1)
    if len(places) <= MAX_ROWS_NAMED:
        _name_rows(ax, points, names.row_numbers(scene.rows[places]))
    add_captions(figure, scene, lang)
    with replacing(path) as scratch:
        figure.savefig(scratch)


def _proof_scene(proof: Proof, names: Names) -> Scene:
    rows = choose_rows(proof.labels, MAX_POINTS, proof.marked)
    model = _unit_plane(proof.plane) if proof.plane else _between_the_means(proof.X, proof.labels)
    panel = linear_panel([(proof.X[rows], model)], names.for_rows(rows))
    panels = [panel]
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


def _draw_band(ax: Axes, panel: Panel, distance: float) -> None:
    flat = panel.views[0].flat
    assert flat is not None
    # The band is where a third class, which always scores 0, would win.
    sides = np.array([-1, 0, 1])
    three = Linear(sides[:, None] * flat.weights, sides * flat.biases - np.abs(sides) * distance)
    band = straight_regions(three, panel.box)
    for ring in band.areas.get(1, []):
        ax.fill(*ring.T, color="white", lw=0, zorder=0.5)
    for edge in band.lines:
        ax.plot(*edge.T, color=FAINT, lw=1.2, ls="--", zorder=1)
    if panel.derived:  # small distances make long labels
        ax.locator_params(axis="x", nbins=5)


def _draw_averages(ax: Axes, points: Array, labels: Array, shares: Array, one_feature: bool) -> None:
    """Lines from each class's rows to their weighted average. For XOR they make the two diagonals."""
    for k in (0, 1):
        own = labels == k
        average = shares[own] @ points[own]
        for point in points[own]:
            ax.plot(*np.column_stack([point, average]), color=colour(k), lw=1.8, zorder=1.5)
        ax.plot(*average, marker="*", ms=15, color=INK, mec="white", mew=0.6, zorder=4)
    if one_feature:  # the height is only the row's number, so the averages meet in x alone
        ax.axvline(average[0], color=INK, lw=1, ls=":")


def _name_rows(ax: Axes, points: Array, lines: Array) -> None:
    backing = {"fc": "white", "lw": 0, "alpha": 0.7, "pad": 1}
    for point in np.unique(points, axis=0):
        name = ", ".join(map(str, lines[(points == point).all(axis=1)]))
        ax.annotate(
            name, tuple(point), (9, 9), textcoords="offset points", fontsize=9, color=INK, bbox=backing
        )
