"""The picture of a proof: the margin band, or the point that both classes share."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.base.files import replacing
from rosenblatt.base.linear import Linear
from rosenblatt.show.draw.plot import add_captions, default_style, lay_out
from rosenblatt.show.geometry.regions import straight_regions
from rosenblatt.show.geometry.scene import Panel
from rosenblatt.show.names import Names
from rosenblatt.show.proof import Proof, proof_scene
from rosenblatt.show.style import FAINT, INK, colour
from rosenblatt.show.words import Language

MAX_ROWS_NAMED = 12
LARGEST, SMALLEST = 1e150, 1e-150  # beyond these, squares leave the range of floats


@default_style()
def write_proof(proof: Proof, names: Names, path: Path, lang: Language = "en") -> None:
    if (size := abs(proof.X).max()) > LARGEST or 0 < size < SMALLEST:
        raise InputError(f"{path}: a picture shows numbers from {SMALLEST} to {LARGEST} in size.")
    scene = proof_scene(proof, names)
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
