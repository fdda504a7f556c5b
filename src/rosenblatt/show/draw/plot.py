"""A scene as a Matplotlib figure. Drawing needs no display and leaves the user's settings alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from threading import RLock
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline
from matplotlib.ticker import MaxNLocator

from rosenblatt.base.arrays import Array, evenly
from rosenblatt.base.text import number, printable
from rosenblatt.show.geometry.scene import Frame, Panel, Scene
from rosenblatt.show.style import FAINT, INK, colour, shape, tint
from rosenblatt.show.words import Language, Phrase, say

NOTHING = np.empty((0, 2))
MAX_CURVE_POINTS = 1000
LINE_HEIGHT = 0.2  # inches, of a note below the picture

# Matplotlib's settings are global, so without a lock two threads could restore each other's.
_STYLE_LOCK = RLock()


@contextmanager
def default_style() -> Iterator[None]:
    """Set the user's Matplotlib style aside while a file is drawn and saved."""
    with _STYLE_LOCK, matplotlib.style.context("default"):
        yield


def japanese_font() -> Path:
    # Importing this package would change the user's Matplotlib settings, so only its file is used.
    return Path(str(distribution("matplotlib-fontja").locate_file("matplotlib_fontja/fonts/ipaexg.ttf")))


@cache
def plain_text() -> dict[str, Any]:
    """Matplotlib text settings that support Japanese and treat `$` as an ordinary character."""
    fontManager.addfont(japanese_font())
    return {"fontfamily": ["DejaVu Sans", "IPAexGothic"], "parse_math": False, "usetex": False}


class PanelArtists:
    """The artists of one panel. They are made once, and moved for each frame."""

    def __init__(self, ax: Axes, scene: Scene, panel: Panel, lang: Language) -> None:
        self.ax, self.panel = ax, panel
        classes = range(len(scene.names.classes))
        self.members = [np.flatnonzero(scene.labels == k) for k in classes]
        size = 13 if len(scene.rows) <= 16 else 6.5 if len(scene.rows) <= 300 else 4
        self.areas = [PathPatch(Outline(NOTHING), fc=tint(k), lw=0, zorder=0) for k in classes]
        for area in self.areas:
            ax.add_patch(area)
        self.guides = self._line(color=FAINT, lw=1.2, ls=":")
        self.old_line = self._line(color=FAINT, lw=1.4, ls="--")
        self.line = self._line(color=INK, lw=2)
        self.points = [
            self._line(ls="", marker=shape(k), ms=size, color=colour(k), mec="white", mew=size / 14)
            for k in classes
        ]
        self.ring = self._line(ls="", marker="o", ms=size + 11, mfc="none", mec=INK, mew=2)

        ax.spines[:].set_visible(False)  # the regions fill the box
        ax.set(xlim=panel.box[:2], ylim=panel.box[2:])
        ax.set_xlabel(say(panel.axes[0], lang), **plain_text())
        ax.set_ylabel(say(panel.axes[1], lang), **plain_text())
        if panel.title:
            ax.set_title(say(Phrase(panel.title), lang), fontsize=10, **plain_text())
        if np.isin(panel.views[-1].points, (0, 1)).all():
            ax.set(xticks=[0, 1], yticks=[0, 1])

    def _line(self, **style: Any) -> Line2D:
        return self.ax.add_line(Line2D([], [], **style))

    def update(self, frame: Frame) -> list[Artist]:
        """Move the artists to a frame, and return those that have something to draw, back to front."""
        view = self.panel.views[frame.view]
        for k, area in enumerate(self.areas):
            rings = [Outline(ring, closed=True) for ring in view.regions.areas.get(k, [])]
            area.set_path(Outline.make_compound_path(*rings))
        old = [] if frame.previous is None else self.panel.views[frame.previous].regions.lines
        places = {
            self.guides: _joined(view.regions.guides),
            self.old_line: _joined(old),
            self.line: _joined(view.regions.lines),
            **{marks: view.points[rows] for marks, rows in zip(self.points, self.members, strict=True)},
            self.ring: NOTHING if frame.point is None else view.points[[frame.point]],
        }
        for line, points in places.items():
            line.set_data(points.T)
        return [*(self.areas[k] for k in view.regions.areas), *(line for line in places if len(places[line]))]

    def add_legend(
        self, classes: list[str], holder: Axes | Figure, frameon: bool = False, **place: Any
    ) -> None:
        legend = holder.legend(
            self.points, ["class"] * len(classes), frameon=frameon, handletextpad=0.2, **place
        )
        for text, handle, name in zip(legend.get_texts(), legend.legend_handles, classes, strict=True):
            text.set(text=name, **plain_text())  # set late, or a leading _ would hide it
            if isinstance(handle, Line2D):
                handle.set_markersize(8)


def _joined(lines: list[Array]) -> Array:
    """Several lines as one, separated by NaN, at which Matplotlib breaks a line."""
    gap = np.full((1, 2), np.nan)
    return np.vstack([part for line in lines for part in (line, gap)]) if lines else NOTHING


def footnote(scene: Scene, frame: Frame, lang: Language) -> str:
    """A note on what the picture leaves out or gets wrong."""
    notes = []
    if len(scene.rows) < scene.total_rows:
        notes.append(Phrase("someRows", len(scene.rows), scene.total_rows))
    if misplaced := max(panel.views[frame.view].misplaced for panel in scene.panels):
        notes.append(Phrase("misplaced", misplaced, len(scene.rows)))
    return "".join(say(note, lang) for note in notes).strip()


def _rule_lines(scene: Scene, lang: Language) -> list[str]:
    """The learning rule's name, output and formula, if the scene states its rule."""
    if scene.rule is None:
        return []
    name, rate = scene.rule.name, number(scene.rule.rate)
    output = Phrase("namedRule", Phrase(f"name_{name}"), Phrase(f"output_{name}"))
    return [say(output, lang), say(Phrase(f"formula_{name}", rate), lang)]


def _legend_names(scene: Scene) -> list[str]:
    """The names of the classes. Two classes also get their targets if the scene states its rule."""
    names = [printable(name, 24) for name in scene.names.classes]
    if scene.rule is not None and len(names) == 2:
        return [f"{name}\n(t = {number(t)})" for name, t in zip(names, scene.rule.targets, strict=True)]
    return names


def captions(scene: Scene, frame: Frame, lang: Language, longest_title: int) -> tuple[str, str, list[str]]:
    """The two lines above a picture, and those below it."""
    title = f"{printable(scene.names.title, longest_title)} – " if scene.names.title else ""
    notes = [*_rule_lines(scene, lang), footnote(scene, frame, lang)]
    return title + say(frame.caption, lang), say(frame.equation, lang), notes


def add_captions(figure: Figure, scene: Scene, lang: Language) -> None:
    width, height = figure.get_size_inches()
    heading, equation, notes = captions(scene, scene.frames[-1], lang, 40 if width > 10 else 30)
    figure.text(0.015, 1 - 0.27 / height, heading, fontsize=12, color=INK, **plain_text())
    figure.text(0.015, 1 - 0.52 / height, equation, fontsize=10, color=INK, **plain_text())
    for line, note in enumerate(reversed(notes)):
        figure.text(
            0.015, (0.08 + line * LINE_HEIGHT) / height, note, fontsize=9, color=FAINT, **plain_text()
        )


def lay_out(
    scene: Scene, size: tuple[float, float], dpi: int, lang: Language, extra: int = 0
) -> tuple[Figure, list[PanelArtists]]:
    """A figure with the panels, `extra` more axes, the legend, and room above and below for text."""
    figure = Figure(size, dpi=dpi, facecolor="white")
    FigureCanvasAgg(figure)
    above, below = 0.62 / size[1], (0.22 + LINE_HEIGHT * len(_rule_lines(scene, lang))) / size[1]
    figure.set_layout_engine("constrained", rect=(0.01, below, 0.98, 1 - above - below))
    axes = figure.subplots(1, len(scene.panels) + extra, squeeze=False)[0]
    panels = [PanelArtists(ax, scene, panel, lang) for ax, panel in zip(axes, scene.panels, strict=False)]
    classes = _legend_names(scene)
    panels[-1].add_legend(
        classes, panels[-1].ax, loc="upper left", bbox_to_anchor=(1, 1), ncols=1 + (len(classes) - 1) // 20,
        fontsize=10 if len(classes) <= 12 else 7, borderaxespad=0.1,
    )  # fmt: skip
    return figure, panels


@default_style()
def write_plot(scene: Scene, path: Path, lang: Language) -> None:
    """Save the final boundary beside the error curve."""
    has_curve = len(scene.curve) > 0
    extra_axes = 1 if has_curve else 0
    width = 6.2 + 4.4 * (len(scene.panels) - 1 + extra_axes)
    figure, panels = lay_out(scene, (width, 5), 130, lang, extra_axes)
    for artists in panels:
        artists.update(scene.frames[-1])
    if has_curve:
        loss = Phrase(f"loss_{scene.rule.name}") if scene.rule and scene.rule.descends else None
        _draw_curve(figure.axes[-1], scene, loss, lang)
    add_captions(figure, scene, lang)
    figure.savefig(path)


def _draw_curve(ax: Axes, scene: Scene, loss: Phrase | None, lang: Language) -> None:
    curve, epochs = scene.curve, evenly(len(scene.curve), MAX_CURVE_POINTS)
    marker = "o" if len(curve) <= 40 else ""
    ax.plot(epochs + scene.first_epoch, curve[epochs], color=INK, lw=1.4, marker=marker, clip_on=False)
    ax.set_ylim(0, (curve.max() or 1) * 1.08)
    ax.set_xlabel(say(Phrase("epoch"), lang), **plain_text())
    ax.set_ylabel(say(loss or Phrase("corrected"), lang), **plain_text())
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    ax.yaxis.set_major_locator(MaxNLocator(6, integer=loss is None, min_n_ticks=1))
    ax.spines[["top", "right"]].set_visible(False)
