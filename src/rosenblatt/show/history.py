"""`History`: a finished run that can be replayed, drawn and saved."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

import numpy as np

from rosenblatt.engine.decimals import decimal_places
from rosenblatt.engine.log import Log, Step
from rosenblatt.engine.values import Array, Linear, Matrix
from rosenblatt.errors import InputError
from rosenblatt.show.drawable import MOST_POINTS, MOST_POINTS_ON_A_PAGE, Drawable
from rosenblatt.show.facts import short, step_facts, strongest_inputs, weights_facts
from rosenblatt.show.names import Names
from rosenblatt.show.scene import Frame, LinearPanel, Scene, choose_rows
from rosenblatt.show.words import KEPT, STOPPED
from rosenblatt.text import printable, spreadsheet_safe

MOST_STEPS_ON_A_PAGE, MOST_UPDATES_ON_A_PAGE = 1500, 600
MOST_CSV_CELLS = 20_000_000


@dataclass(repr=False)
class History(Drawable):
    """Iterate over it for every step. `len` is the number of rows shown."""

    log: Log
    names: Names

    @classmethod
    def of(cls, log: Log, features: Iterable[Any] | None, classes: Iterable[Any]) -> Self:
        return cls(log, Names.of(features, log.start.X.shape[1], classes))

    def __len__(self) -> int:
        return self.log.outcome.steps

    def __iter__(self) -> Iterator[Step]:
        return self.log.steps()

    def __repr__(self) -> str:
        return f"<History of {len(self):,} steps, {self.log.outcome.updates.sum():,} of them updates>"

    def scene(self, frames: int, points: int = MOST_POINTS) -> Scene:
        """The start, one frame for each update (evenly thinned if there are too many), and the result."""
        return self._scene(self.log.update_numbers(frames - 2) if frames > 1 else None, points)

    def _scene(
        self, numbers: Sequence[int] | None, points: int, needed: Sequence[int] | None = None
    ) -> Scene:
        """For a page, which passes `needed`, each step also has its arithmetic and its true old line."""
        log, names, fires = self.log, self.names, self.log.rule.fires_at_zero
        (X, labels, trained), inputs = self._training_rows(), strongest_inputs(log.result)
        shown = np.searchsorted(trained, [*(needed or ()), *(step.row for step in log.steps(numbers or []))])
        rows = trained[choose_rows(labels[trained], points, shown.tolist())]
        panel, frames, last = LinearPanel(X[rows], log.result, names, fires), [], 0

        def still(model: Linear, caption: str) -> Frame:
            details = {"neurons": weights_facts(model, inputs)}
            return Frame(panel.add(model), caption, names.equation(model, fires), details=details)

        if numbers is not None:
            frames.append(still(log.first, "Start"))
        for step in log.steps(numbers or []):
            skipped, last = step.number > last + 1, step.number
            previous = panel.add(step.before) if skipped and needed is not None else frames[-1].view
            view = panel.add(step.after) if step.updated else previous
            caption = f"Epoch {step.epoch:,}, step {step.number:,}: row {step.row + 1:,} needs an update"
            equation = names.equation(step.after, fires, int(np.argmax(step.t != step.y)))
            details = {} if needed is None else step_facts(step, inputs, names.features)
            frames.append(
                Frame(view, caption, equation, int(np.searchsorted(rows, step.row)), previous, details)
            )
        frames.append(still(log.result, f"Final: {KEPT[log.outcome.kept]}{STOPPED[log.outcome.reason]}"))
        return Scene(names, rows, len(trained), labels[rows], [panel.finish()], frames, log.outcome.updates)

    def _training_rows(self) -> tuple[Matrix, Array, Array]:
        start = self.log.start
        return self.log.X, start.labels, start.take(np.arange(len(start.labels)))

    def _page(self, detail: float, needed: list[int]) -> tuple[Scene, dict[str, Any]]:
        log, rule, outcome = self.log, self.log.rule, self.log.outcome
        steps, updates = (
            max(4, int(detail * most)) for most in (MOST_STEPS_ON_A_PAGE, MOST_UPDATES_ON_A_PAGE)
        )
        if len(self.names.features) > 2:  # every update moves all the points, which takes room
            updates = min(
                updates, max(4, int(detail * 60_000) // min(log.start.epoch_length, MOST_POINTS_ON_A_PAGE))
            )
        numbers = list(range(1, len(self) + 1)) if len(self) <= steps else []
        if not numbers or outcome.updates.sum() > updates:
            # The first steps are kept one by one, since they are the ones that a class works by hand.
            so_far = np.cumsum([step.updated for step in islice(self, steps // 4)])
            first = range(1, int(np.searchsorted(so_far, updates // 3, side="right")) + 1)
            numbers = sorted({*first, *log.update_numbers(max(2, updates // 3))})
        scene = self._scene(
            numbers, MOST_POINTS_ON_A_PAGE // (1 if len(self.names.features) <= 2 else 2), needed
        )
        weighted = log.start.class_weights is not None or log.start.row_weights is not None
        return scene, {
            "inputs": [printable(self.names.features[j], 40) for j in strongest_inputs(log.result)],
            "totalInputs": len(self.names.features),
            "steps": len(self),
            "rounded": any(
                decimal_places(values) not in range(6) for values in (log.result.weights, log.result.biases)
            ),
            "rule": {
                "rate": short(rule.rate),
                "margin": short(rule.margin),
                "tie": "mistake"
                if rule.tie_if_0 != rule.tie_if_1
                else "fires"
                if rule.fires_at_zero
                else "silent",
                "learnsBias": rule.bias_input != 0,
                "adjusted": weighted or rule.shrink != 1 or rule.l1_step != 0,
            },
            "stop": {
                "reason": outcome.reason,
                "cycle": outcome.cycle,
                "kept": outcome.kept,
                "updates": int(outcome.updates.sum()),
            },
        }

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
