"""A 140-frame GIF, against Matplotlib's ArtistAnimation with the Pillow writer."""

import sys
import tempfile
from pathlib import Path

from harness import Comparison, race, report
from matplotlib.animation import ArtistAnimation, PillowWriter
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from rosenblatt import Perceptron
from rosenblatt.read.samples import sample
from rosenblatt.show.history import History
from rosenblatt.show.style import colour, shape, tint
from rosenblatt.show.words import say


def with_matplotlib(history: History, path: Path) -> None:
    """The same things in each frame, drawn the usual way."""
    scene = history.scene(140)
    panel, figure = scene.panels[0], Figure((6.4, 4.8), dpi=100)
    FigureCanvasAgg(figure)
    ax = figure.subplots()
    ax.set(xlim=panel.box[:2], ylim=panel.box[2:], xlabel=panel.axes[0], ylabel=panel.axes[1])
    for k, name in enumerate(scene.names.classes):
        ax.plot(*panel.views[0].points[scene.labels == k].T, shape(k), color=colour(k), label=name)
    ax.legend(loc="upper right")
    frames = []
    for frame in scene.frames:
        view = panel.views[frame.view]
        artists = [ax.fill(*rings[0].T, color=tint(k))[0] for k, rings in view.regions.areas.items()]
        artists += [ax.plot(*line.T, "k")[0] for line in view.regions.lines]
        if frame.point is not None:
            artists += ax.plot(*view.points[frame.point], "ko", mfc="none", ms=16)
        artists.append(
            ax.text(0, 1.02, f"{say(frame.caption, 'en')}\n{frame.equation}", transform=ax.transAxes)
        )
        frames.append(artists)
    ArtistAnimation(figure, frames).save(path, writer=PillowWriter(fps=12))


def main() -> int:
    moons = sample("moons")
    history = Perceptron(record=True, tol=None, max_iter=20).fit(moons.drop("label"), moons["label"]).history_
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "ours.gif"), Path(folder, "theirs.gif")
        ours, peer = race(
            lambda: history.save(paths[0]), lambda: with_matplotlib(history, paths[1]), repeats=2
        )
        with Image.open(paths[0]) as first, Image.open(paths[1]) as second:
            agree = (first.size, first.n_frames) == (second.size, second.n_frames) == ((640, 480), 140)
    row = Comparison("140 frames of 640 × 480, 200 points", ours.seconds, peer.seconds, 10, agree)
    return report([row], "ArtistAnimation")


if __name__ == "__main__":
    sys.exit(main())
