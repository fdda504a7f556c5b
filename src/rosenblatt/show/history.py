"""`History`: a finished run that can be replayed, drawn and saved."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from rosenblatt.engine.log import Log, Step
from rosenblatt.errors import InputError
from rosenblatt.files import PathLike, replacing
from rosenblatt.logic.truth import input_names
from rosenblatt.show.names import Names
from rosenblatt.show.scene import Frame, LinearPanel, Scene, choose_rows
from rosenblatt.show.words import KEPT, STOPPED
from rosenblatt.text import spreadsheet_safe

MOST_FRAMES = 140
MOST_POINTS = 1500
MOST_CSV_CELLS = 20_000_000


class Drawable:
    """Anything that can make a scene can be saved as a picture."""

    def scene(self, frames: int, points: int = MOST_POINTS) -> Scene:
        """At most this many frames; the last shows the result."""
        raise NotImplementedError

    def save(self, path: PathLike, frames: int = MOST_FRAMES) -> None:
        """Write an animation (.gif), the result (.png, .svg, .pdf) or every step (.csv)."""
        kind = Path(path).suffix.lower()
        with replacing(path) as scratch:
            if kind == ".gif":
                from rosenblatt.show.gif import write_gif

                write_gif(self.scene(frames), scratch)
            elif kind in (".png", ".svg", ".pdf"):
                from rosenblatt.show.plot import write_plot

                write_plot(self.scene(1), scratch)
            elif kind == ".csv":
                with scratch.open("w", encoding="utf-8", newline="") as file:
                    csv.writer(file).writerows(self._table())
            else:
                raise InputError(f"{path}: the name must end in .gif, .png, .svg, .pdf or .csv.")

    def _table(self) -> Iterator[list[Any]]:
        raise InputError("Only a linear model has a table of steps.")


@dataclass(repr=False)
class History(Drawable):
    """Iterate over it for every step. `len` is the number of rows shown."""

    log: Log
    names: Names

    @classmethod
    def of(cls, log: Log, features: Iterable[Any] | None, classes: Iterable[Any]) -> Self:
        names = input_names(log.start.X.shape[1]) if features is None else [str(name) for name in features]
        return cls(log, Names(names, [str(label) for label in classes]))

    def __len__(self) -> int:
        return self.log.outcome.steps

    def __iter__(self) -> Iterator[Step]:
        return self.log.steps()

    def __repr__(self) -> str:
        return f"<History of {len(self):,} steps, {self.log.outcome.updates.sum():,} of them updates>"

    def scene(self, frames: int, points: int = MOST_POINTS) -> Scene:
        """The start, one frame for each update (evenly thinned if there are too many), and the result."""
        return self._scene(self.log.update_numbers(frames - 2) if frames > 1 else None, points)

    def _scene(self, numbers: Sequence[int] | None, points: int) -> Scene:
        log, names, fires = self.log, self.names, self.log.rule.fires_at_zero
        labels, trained = log.start.labels, log.start.take(np.arange(len(log.start.labels)))
        shown = np.searchsorted(trained, [step.row for step in log.steps(numbers or [])])
        rows = trained[choose_rows(labels[trained], points, shown.tolist())]
        panel = LinearPanel(log.X[rows], log.result, names, fires)
        frames = []
        if numbers is not None:
            frames.append(Frame(panel.add(log.first), "Start", names.equation(log.first, fires)))
        for step in log.steps(numbers or []):
            previous = frames[-1].view
            caption = f"Epoch {step.epoch:,}, step {step.number:,}: row {step.row + 1:,} needs an update"
            equation = names.equation(step.after, fires, int(np.argmax(step.t != step.y)))
            point = int(np.searchsorted(rows, step.row))
            frames.append(Frame(panel.add(step.after), caption, equation, point, previous))
        caption = f"Final: {KEPT[log.outcome.kept]}{STOPPED[log.outcome.reason]}"
        frames.append(Frame(panel.add(log.result), caption, names.equation(log.result, fires)))
        return Scene(names, rows, len(trained), labels[rows], [panel.finish()], frames, log.outcome.updates)

    def _table(self) -> Iterator[list[Any]]:
        """A line for each step and neuron, as on a worksheet."""
        features, neurons = self.names.features, len(self.log.first.biases)
        if len(self) * neurons * (3 * len(features) + 9) > MOST_CSV_CELLS:
            raise InputError(
                f"A table of steps holds at most {MOST_CSV_CELLS:,} cells. Train for fewer steps."
            )
        changes, weights = ([f"{kind}({name})" for name in features] for kind in ("Δw", "w"))
        whose = ["neuron"] if neurons > 1 else []
        header = ["step", "epoch", "row", *whose, *features, "t", "score", "y", *changes, "Δb", *weights, "b"]
        yield [spreadsheet_safe(name) for name in header]
        for step in self:
            for k in range(neurons):
                whose = [spreadsheet_safe(self.names.classes[k])] if neurons > 1 else []
                yield [
                    step.number, step.epoch, step.row + 1, *whose,
                    *step.x, step.t[k], step.scores[k], step.y[k],
                    *step.change.weights[k], step.change.biases[k],
                    *step.after.weights[k], step.after.biases[k],
                ]  # fmt: skip
