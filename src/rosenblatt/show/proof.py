"""The picture of a proof: the margin band, or the point that both classes share."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.base.files import replacing
from rosenblatt.base.linear import Linear
from rosenblatt.base.text import count, number, printable
from rosenblatt.proof.margin import Margin
from rosenblatt.proof.problem import Problem
from rosenblatt.proof.verdict import Verdict
from rosenblatt.show.drawable import MAX_POINTS
from rosenblatt.show.names import Names
from rosenblatt.show.plot import default_style, footnote, lay_out
from rosenblatt.show.regions import Regions, straight_regions
from rosenblatt.show.scene import Frame, LinearPanel, Panel, Scene, choose_rows
from rosenblatt.show.style import FAINT, INK, colour, plain_text

MAX_ROWS_NAMED = 12
THIN_BAND = 0.01  # of the picture's width; a thinner one gets a close-up
LARGEST, SMALLEST = 1e150, 1e-150  # beyond these, squares leave the range of floats


@default_style()
def write_proof(verdict: Verdict, margin: Margin | None, names: Names, lines: Array, path: Path) -> None:
    """`lines` names each row. Without a margin, a separable problem shows the verdict's own plane."""
    if (size := verdict.problem.sizes.max()) > LARGEST or 0 < size < SMALLEST:
        raise InputError(f"{path}: a picture shows numbers from {SMALLEST} to {LARGEST} in size.")
    marked = margin.rows if margin else sorted(verdict.witness or ())
    scene = proof_scene(verdict, margin, names, marked)
    frame, places = scene.frames[0], np.searchsorted(scene.rows, marked)
    figure, painters = lay_out(scene, (7.4 + 4.4 * (len(scene.panels) - 1), 5.4), dpi=130)
    for painter in painters:
        painter.pose(frame)
        points = painter.panel.views[0].points[places]
        painter.ring.set_data(points.T)
        painter.ring.set(mew=1.2, ms=painter.ring.get_markersize() - 4)
        if margin:
            _draw_band(painter.ax, painter.panel, margin.distance)
        if verdict.witness:
            shares = np.array([float(verdict.witness[i]) for i in marked])
            _draw_blends(painter.ax, points, scene.labels[places], shares, verdict.problem.width == 1)
        if len(marked) <= MAX_ROWS_NAMED and painter is painters[-1]:
            _name_rows(painter.ax, points, lines[marked])
    title = f"{printable(names.title, 30)} – " if names.title else ""
    figure.text(0.015, 0.95, title + frame.caption, fontsize=12, color=INK, **plain_text())
    figure.text(0.015, 0.905, frame.equation, fontsize=10, color=INK, **plain_text())
    figure.text(0.015, 0.015, footnote(scene, frame), fontsize=9, color=FAINT, **plain_text())
    with replacing(path) as scratch:
        figure.savefig(scratch)


def proof_scene(verdict: Verdict, margin: Margin | None, names: Names, marked: list[int]) -> Scene:
    problem = verdict.problem
    labels = (problem.signs > 0).astype(int)
    rows = choose_rows(labels, MAX_POINTS, marked)
    model = _unit_plane(margin or verdict) if verdict.separable else _between_the_means(problem)
    views = LinearPanel(problem.X[rows], model, names)
    views.add(model)
    panels = [panel := views.finish()]
    if margin:
        held = f"The band rests on the {count(len(marked), 'ringed row')}, and no row is inside it."
        frame = Frame(0, f"separable, with a margin of {number(margin.distance, 6)}", held)
        if panel.derived and margin.distance < THIN_BAND * (panel.box[1] - panel.box[0]):
            panels.append(_close_up(panel, margin.distance))
    elif verdict.separable:
        frame = Frame(0, "separable", "This plane separates the classes, but may not be the widest.")
    else:
        frame = Frame(0, "not separable", "The star is a blend of the ringed rows of either class.")
        # Every flat view keeps blends as blends, so the two meet in the picture as they do in the data.
        axes = ("from one class's mean to the other's", "widest spread across that")
        blank = replace(panel.views[0], regions=Regions({}, []))
        panels = [Panel(axes if panel.derived else panel.axes, panel.box, [blank])]
    return Scene(names, rows, len(labels), labels[rows], panels, [frame])


def _unit_plane(plane: Margin | Verdict) -> Linear:
    """Scaled so that a score is a distance."""
    assert plane.weights is not None
    assert plane.bias is not None
    largest = max(map(abs, plane.weights))
    weights = np.array([[float(weight / largest) for weight in plane.weights]])
    length = np.linalg.norm(weights)
    return Linear(weights / length, np.array([float(plane.bias / largest)]) / length)


def _between_the_means(problem: Problem) -> Linear:
    X = problem.X
    low, high = (np.asarray(X[problem.signs == sign].mean(axis=0)).ravel() for sign in (-1, 1))
    variance = X.var(axis=0) if isinstance(X, np.ndarray) else np.ones(problem.width)
    weights = (high - low) / np.where(variance > 0, variance, 1)
    return Linear(weights[None], np.array([-weights @ (low + high) / 2]))


def _close_up(panel: Panel, distance: float) -> Panel:
    view, box = panel.views[0], (-5 * distance, 5 * distance, *panel.box[2:])
    assert view.flat is not None
    near = replace(view, regions=straight_regions(view.flat, box))
    return replace(panel, box=box, views=[near], title="close-up")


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


def _draw_blends(ax: Axes, points: Array, labels: Array, shares: Array, one_feature: bool) -> None:
    """Spokes from each class's rows to their blend. For XOR they make the two diagonals."""
    for k in (0, 1):
        own = labels == k
        blend = shares[own] @ points[own]
        for point in points[own]:
            ax.plot(*np.column_stack([point, blend]), color=colour(k), lw=1.8, zorder=1.5)
        ax.plot(*blend, marker="*", ms=15, color=INK, mec="white", mew=0.6, zorder=4)
    if one_feature:  # the height is only the row's number, so the blends meet in x alone
        ax.axvline(blend[0], color=INK, lw=1, ls=":")


def _name_rows(ax: Axes, points: Array, lines: Array) -> None:
    backing = {"fc": "white", "lw": 0, "alpha": 0.7, "pad": 1}
    for point in np.unique(points, axis=0):
        name = ", ".join(map(str, lines[(points == point).all(axis=1)]))
        ax.annotate(
            name, tuple(point), (9, 9), textcoords="offset points", fontsize=9, color=INK, bbox=backing
        )
