"""Pages as single HTML files that work offline, and the data from which the replay page draws a scene."""

import json
from collections.abc import Callable, Sequence
from html import escape
from string import Template

import numpy as np

from rosenblatt.base.arrays import Array, evenly
from rosenblatt.base.text import printable
from rosenblatt.show.geometry.scene import Panel, Scene
from rosenblatt.show.layout import Section
from rosenblatt.show.page.bundle import ASSETS, bundle
from rosenblatt.show.page.facts import Facts, short
from rosenblatt.show.page.report import report_html
from rosenblatt.show.style import colour, shape
from rosenblatt.show.words import Language, Phrase, catalogue, check_language, say

MAX_DATA_BYTES = 820_000
REPORT_STYLES = ["shared/page.css", "report/report.css"]
RESOLUTION = 2000  # positions are stored as integers from 0 to this, across the plot


def page_html(
    make: Callable[[float], tuple[Scene, Facts]], lang: Language | None = None, report: Sequence[Section] = ()
) -> str:
    """The replay page, below any report. `make(detail)` gives the scene and facts, which shrink to fit."""
    above = report_html(report, lang or "en") if report else ""
    for detail in (1, 1 / 2, 1 / 4, 1 / 8, 1 / 32):
        scene, facts = make(detail)
        data = _scene_data(scene) | facts
        if len((_as_json(data) + above).encode()) <= MAX_DATA_BYTES:
            break
    title = printable(scene.names.title) or say(Phrase("untitled"), "en")
    styles = [*REPORT_STYLES, "replay/replay.css"]
    return document("replay/page.html", styles, "replay/main.js", title, data, lang, above)


def report_page(title: str, report: Sequence[Section], lang: Language | None = None) -> str:
    """A page that holds only a report."""
    check_language("en" if lang is None else lang)
    title, body = printable(title) or "rosenblatt", report_html(report, lang or "en")
    return document("report/page.html", REPORT_STYLES, "report/main.js", title, {}, lang, body)


def document(
    body: str, styles: Sequence[str], script: str, title: str, data: Facts, lang: Language | None = None,
    report: str = "",
) -> str:  # fmt: skip
    """A complete page. `body`, `styles` and `script`, the entry module, are paths below `assets/`.

    With no `lang`, the page opens in the reader's language.
    """

    def read(name: str) -> str:
        return (ASSETS / name).read_text("utf-8")

    head = read("shared/head.html")  # its content security policy forbids the page to load anything
    return Template(head + read(body)).substitute(
        title=escape(title),
        lang=lang or "",
        controls=read("shared/controls.html"),
        report=report,
        style="\n".join(map(read, styles)),
        script=bundle(script),
        data=_as_json(data),
        words=_as_json(catalogue()),
    )


def _as_json(data: object) -> str:
    """JSON for a script element. A phrase becomes [key, ...values]."""
    text = json.dumps(
        data, ensure_ascii=False, separators=(",", ":"), allow_nan=False, default=lambda p: [p.key, *p.values]
    )
    return text.replace("<", "\\u003c")  # so that no name can close the element


def in_notebook(html: str) -> str:
    """The page in a sandboxed frame, which isolates its scripts and styles from the notebook's."""
    style = "width:100%;height:820px;border:0"
    return f'<iframe sandbox="allow-scripts allow-modals" style="{style}" srcdoc="{escape(html)}"></iframe>'


def _scene_data(scene: Scene) -> Facts:
    curve = evenly(len(scene.curve), 400)
    return {
        "title": printable(scene.names.title, 80),
        "classes": [
            {"name": printable(name, 60), "colour": colour(k), "shape": shape(k)}
            for k, name in enumerate(scene.names.classes)
        ],
        "rows": scene.names.row_numbers(scene.rows).tolist(),
        "totalRows": scene.total_rows,
        "labels": scene.labels.tolist(),
        "resolution": RESOLUTION,
        "misleading": scene.is_misleading,
        "panels": [_panel_data(panel, scene.labels, scene.names.standardised) for panel in scene.panels],
        "frames": [
            {"view": frame.view, "previous": frame.previous, "point": frame.point, **frame.details}
            for frame in scene.frames
        ],
        "curve": [[int(epoch) + scene.first_epoch, short(scene.curve[epoch])] for epoch in curve],
    }


def _panel_data(panel: Panel, labels: Array, standardised: bool) -> Facts:
    corner, size = np.array(panel.box[::2]), np.array(panel.box[1::2]) - panel.box[::2]

    def positions(points: Array) -> list[int]:
        return [int(value) for value in np.rint((points - corner) / size * RESOLUTION).ravel()]

    arrangements: dict[tuple[int, ...], int] = {}  # views with the same positions share them
    views = [
        {
            "points": arrangements.setdefault(tuple(positions(view.points)), len(arrangements)),
            "areas": {k: [positions(ring) for ring in rings] for k, rings in view.regions.areas.items()},
            "lines": [positions(line) for line in view.regions.lines],
            "guides": [positions(line) for line in view.regions.guides],
            "guideNeurons": view.regions.guide_neurons,
            "wrong": int(np.count_nonzero(view.predicted != labels)),
            "misplaced": view.misplaced,
            "normal": short(view.flat.weights[0] * size)
            if view.flat and len(view.flat.biases) == 1
            else None,
        }
        for view in panel.views
    ]
    values = panel.views[-1].points
    if standardised:  # round away the error of standardising, which would turn a tie into a near miss
        places = 5 - np.floor(np.log10(size)).astype(int)
        values = np.column_stack([np.round(values[:, j].astype(float), places[j]) for j in (0, 1)])
    return {
        "axes": panel.axes,
        "derived": panel.derived,
        "title": panel.title,
        "box": [float(edge) for edge in panel.box],
        "arrangements": list(arrangements),
        "views": views,
        "wrongAtEnd": np.flatnonzero(panel.views[-1].predicted != labels).tolist(),
        # For "try it yourself", which needs the original values.
        "values": [[float(f"{value:.15g}") for value in point] for point in values],
    }
