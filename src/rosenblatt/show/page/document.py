"""A scene as one HTML file that works offline. Python has trained; the page only replays."""

import json
from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path
from string import Template

import numpy as np

from rosenblatt.base.arrays import Array, evenly
from rosenblatt.base.text import printable
from rosenblatt.show.geometry.scene import Panel, Scene
from rosenblatt.show.page.facts import Facts, short
from rosenblatt.show.style import colour, shape
from rosenblatt.show.words import Language, Phrase, catalogue, say

ASSETS = Path(__file__).with_name("assets")
STYLE = ASSETS / "shared/page.css"
# These only define functions, so that any page can draw with them.
SHARED_SCRIPTS = [
    ASSETS / "shared" / name
    for name in ("dom.js", "plot.js", "working.js", "table.js", "summary.js", "player.js")
]
NEURON_SCRIPT = ASSETS / "shared/neuron.js"
REPLAY_SCRIPTS = ["report.js", "trial.js", "main.js"]
MAX_DATA_BYTES = 820_000
RESOLUTION = 2000  # places are sent as whole numbers from 0 to this, across the box


def page_html(make: Callable[[float], tuple[Scene, Facts]], lang: Language | None = None) -> str:
    """The page. `make(detail)` gives a scene and its run's facts; detail falls until the page is small."""
    for detail in (1, 1 / 2, 1 / 4, 1 / 8, 1 / 32):
        scene, facts = make(detail)
        data = _scene_data(scene) | facts
        if len(_as_json(data).encode()) <= MAX_DATA_BYTES:
            break
    title = printable(scene.names.title) or say(Phrase("untitled"), "en")
    scripts = [NEURON_SCRIPT, *SHARED_SCRIPTS, *(ASSETS / "replay" / name for name in REPLAY_SCRIPTS)]
    return document(ASSETS / "replay/page.html", [STYLE], scripts, title, data, lang)


def document(
    template: Path,
    styles: Sequence[Path],
    scripts: Sequence[Path],
    title: str,
    data: Facts,
    lang: Language | None = None,
) -> str:
    """Fill in the template of a page's body. With no `lang`, the page opens in the reader's language."""
    head = (ASSETS / "shared/head.html").read_text("utf-8")  # holds the rule that a page loads nothing
    return Template(head + template.read_text("utf-8")).substitute(
        title=escape(title),
        lang=lang or "",
        controls=(ASSETS / "shared/controls.html").read_text("utf-8"),
        style="\n".join(path.read_text("utf-8") for path in styles),
        script="\n".join(path.read_text("utf-8") for path in scripts),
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
    """The page in a sandboxed frame, which keeps it and the notebook out of each other's way."""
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
        "panels": [_panel_data(panel, scene.labels, scene.names.standardised) for panel in scene.panels],
        "frames": [
            {"view": frame.view, "previous": frame.previous, "point": frame.point, **frame.details}
            for frame in scene.frames
        ],
        "curve": [[int(epoch) + 1, short(scene.curve[epoch])] for epoch in curve],
    }


def _panel_data(panel: Panel, labels: Array, standardised: bool) -> Facts:
    corner, size = np.array(panel.box[::2]), np.array(panel.box[1::2]) - panel.box[::2]

    def placed(points: Array) -> list[int]:
        return [int(value) for value in np.rint((points - corner) / size * RESOLUTION).ravel()]

    arrangements: dict[tuple[int, ...], int] = {}  # points that stay still are sent once
    views = [
        {
            "points": arrangements.setdefault(tuple(placed(view.points)), len(arrangements)),
            "areas": {k: [placed(ring) for ring in rings] for k, rings in view.regions.areas.items()},
            "lines": [placed(line) for line in view.regions.lines],
            "guides": [placed(line) for line in view.regions.guides],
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
    if standardised:  # that took the last digits, which would turn a tie into a near miss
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
        # For "try it yourself", which needs the numbers themselves.
        "values": [[float(f"{value:.15g}") for value in point] for point in values],
    }
