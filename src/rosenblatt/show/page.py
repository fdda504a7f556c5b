"""Writing a scene as one HTML file that works offline. Python has trained; the page only replays."""

import json
from collections.abc import Callable
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np

from rosenblatt.base.arrays import Array, evenly
from rosenblatt.base.text import printable
from rosenblatt.show.facts import short
from rosenblatt.show.scene import Panel, Scene
from rosenblatt.show.style import colour, shape, tint

SCRIPTS = ["words.js", "dom.js", "plot.js", "working.js", "table.js", "summary.js", "trial.js", "main.js"]
MAX_DATA_BYTES = 850_000
GRAIN = 2000  # places are sent as whole numbers from 0 to this, across the box


def page_html(make: Callable[[float], tuple[Scene, dict[str, Any]]]) -> str:
    """`make(detail)` gives a scene and the facts of its run; detail is halved until the page is small."""
    for detail in (1, 1 / 2, 1 / 4, 1 / 8, 1 / 32):
        scene, facts = make(detail)
        data = json.dumps(
            _scene_data(scene) | facts, ensure_ascii=False, separators=(",", ":"), allow_nan=False
        )
        if len(data.encode()) <= MAX_DATA_BYTES:
            break
    assets = files("rosenblatt.show") / "assets"
    return Template((assets / "page.html").read_text("utf-8")).substitute(
        title=escape(printable(scene.names.title) or "Perceptron"),
        style=(assets / "page.css").read_text("utf-8"),
        data=data.replace("<", "\\u003c"),  # so that no name can close the script element
        script="\n".join((assets / name).read_text("utf-8") for name in SCRIPTS),
    )


def in_notebook(html: str) -> str:
    """A sandboxed frame keeps the page and the notebook out of each other's way."""
    style = "width:100%;height:820px;border:0"
    return f'<iframe sandbox="allow-scripts allow-modals" style="{style}" srcdoc="{escape(html)}"></iframe>'


def _scene_data(scene: Scene) -> dict[str, Any]:
    curve = evenly(len(scene.curve), 400)
    return {
        "title": printable(scene.names.title, 80),
        "classes": [
            {"name": printable(name, 60), "colour": colour(k), "tint": tint(k), "shape": shape(k)}
            for k, name in enumerate(scene.names.classes)
        ],
        "rows": (scene.rows + 1).tolist(),
        "totalRows": scene.total_rows,
        "labels": scene.labels.tolist(),
        "grain": GRAIN,
        "panels": [_panel_data(panel, scene.labels) for panel in scene.panels],
        "frames": [
            {"view": frame.view, "previous": frame.previous, "point": frame.point, **frame.details}
            for frame in scene.frames
        ],
        "curve": [[int(epoch) + 1, int(scene.curve[epoch])] for epoch in curve],
    }


def _panel_data(panel: Panel, labels: Array) -> dict[str, Any]:
    corner, size = np.array(panel.box[::2]), np.array(panel.box[1::2]) - panel.box[::2]

    def placed(points: Array) -> list[int]:
        return [int(value) for value in np.rint((points - corner) / size * GRAIN).ravel()]

    arrangements: dict[tuple[int, ...], int] = {}  # points that stay still are sent once
    views = [
        {
            "points": arrangements.setdefault(tuple(placed(view.points)), len(arrangements)),
            "areas": {k: [placed(ring) for ring in rings] for k, rings in view.regions.areas.items()},
            "lines": [placed(line) for line in view.regions.lines],
            "guides": [placed(line) for line in view.regions.guides],
            "wrong": int(np.count_nonzero(view.predicted != labels)),
            "misplaced": view.misplaced,
            "normal": short(view.flat.weights[0] * size)
            if view.flat and len(view.flat.biases) == 1
            else None,
        }
        for view in panel.views
    ]
    final = panel.views[-1]
    line = final.flat if final.flat and len(final.flat.biases) == 1 else None
    return {
        "axes": [printable(name, 40) for name in panel.axes],
        "derived": panel.derived,
        "title": panel.title,
        "box": [float(edge) for edge in panel.box],
        "arrangements": list(arrangements),
        "views": views,
        # For "try it yourself", which needs the numbers themselves.
        "values": [[float(f"{value:.12g}") for value in point] for point in final.points],
        "line": line and short(np.append(line.weights[0], line.biases)),
    }
