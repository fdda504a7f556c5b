"""`History`: a finished run that can be replayed, drawn and saved."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import islice
from typing import TYPE_CHECKING, Literal, Self, overload

import numpy as np

from rosenblatt.base.arrays import Array, Matrix, dense
from rosenblatt.base.decimals import decimal_places, enough_digits
from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import Linear
from rosenblatt.base.result import Diagnosis, Keep
from rosenblatt.base.text import ALL_DIGITS, printable, spreadsheet_safe, weighted_sum
from rosenblatt.engine.replay import Replay, Step
from rosenblatt.show.drawable import MAX_POINTS_ON_A_PAGE, Diagnose, Drawable, final_caption
from rosenblatt.show.geometry.scene import MAX_POINTS, Frame, Scene, choose_rows, linear_panel
from rosenblatt.show.names import MAX_TERMS, Names
from rosenblatt.show.page.facts import Facts, layer_facts, short, step_facts, strongest_inputs
from rosenblatt.show.words import Phrase

if TYPE_CHECKING:
    import polars as pl

MAX_STEPS_ON_A_PAGE, MAX_UPDATES_ON_A_PAGE, MAX_POSITIONS_ON_A_PAGE = 1500, 600, 60_000
DIGITS = 4  # the usual number of significant digits in a picture's equation
MAX_CSV_CELLS = 20_000_000


@dataclass(repr=False)
class History(Drawable):
    """The record of a linear model's training: a sequence of steps, one for each row that it was shown.

    Parameters
    ----------
    replay : Replay
        The run, from which any step can be recomputed.
    names : Names
        What to call the features, classes and rows.
    diagnosis, diagnose : optional
        Whether a line separates the rows, or a function of X and the labels that finds out.

    Examples
    --------
    >>> from rosenblatt import Neuron
    >>> history = Neuron().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]).history
    >>> len(history), [step.number for step in history if step.updated][:3]
    (24, [1, 4, 5])
    >>> history[-1].after.weights.tolist(), history.to_frame().shape
    ([[2.0, 1.0]], (24, 14))
    """

    replay: Replay
    names: Names
    _: KW_ONLY
    diagnosis: Diagnosis | None = None
    diagnose: Diagnose | None = None

    @classmethod
    def of(
        cls,
        replay: Replay,
        features: Iterable[object] | None,
        classes: Iterable[object],
        diagnose: Diagnose | None = None,
    ) -> Self:
        return cls(replay, Names.of(features, replay.start.X.shape[1], classes), diagnose=diagnose)

    def __len__(self) -> int:
        return self.replay.result.steps

    def __iter__(self) -> Iterator[Step]:
        return self.replay.steps()

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> list[Step]: ...
    def __getitem__(self, index: int | slice) -> Step | list[Step]:
        """A step, or a list of them. Each call replays the run up to there, so a loop should iterate."""
        try:
            numbers = range(1, len(self) + 1)[index]
        except IndexError:
            raise IndexError(f"A history of {len(self):,} steps has no index {index}.") from None
        if isinstance(numbers, int):
            return next(self.replay.steps([numbers]))
        steps = list(self.replay.steps(sorted(numbers)))
        return steps if numbers.step > 0 else steps[::-1]

    def __reversed__(self) -> Iterator[Step]:
        return iter(self[::-1])

    def to_frame(self) -> "pl.DataFrame":
        """The table of steps as a Polars frame: a row for each step and neuron, as in a saved .csv."""
        import polars as pl

        rows, names = self._table(as_text=str), dict[str, None]()
        header = list(map(str, next(rows)))
        start = header.index("row") + 1 + (len(self.replay.first.biases) > 1)
        inputs = range(start, start + len(self.names.features))
        # A frame's names must differ. The inputs are named last, so one called "b" is the one to get a *.
        for j in sorted(range(len(header)), key=inputs.__contains__):
            while header[j] in names:
                header[j] += "*"
            names[header[j]] = None
        # Python's numbers take far more memory than a frame's, so convert a few rows at a time.
        batches = iter(lambda: list(islice(rows, 1000)), [])
        parts = [
            pl.DataFrame(dict(zip(header, map(np.array, zip(*batch, strict=True)), strict=True)))
            for batch in batches
        ]
        return pl.concat(parts, rechunk=True) if parts else pl.DataFrame(schema=header)

    def __repr__(self) -> str:
        return f"<History of {len(self):,} steps, {self.replay.result.updates:,} of them updates>"

    @property
    def _kept(self) -> Keep | Literal["finished"]:
        return "finished" if self.finished else self.replay.result.kept

    def scene(self, frames: int, points: int = MAX_POINTS) -> Scene:
        """The start, one frame for each update (evenly thinned if there are too many), and the result."""
        return self._scene(self.replay.update_numbers(frames - 2) if frames > 1 else None, points)

    def _scene(
        self, numbers: Sequence[int] | None, points: int, needed: Sequence[int] | None = None
    ) -> Scene:
        """The scene of the steps with these numbers, or of the result alone if `numbers` is None.

        A page passes `needed`, the rows that it must show, and then also gets each step's arithmetic.
        """
        replay, names, fires = self.replay, self.names, self.replay.rule.fires_at_zero
        X, labels, trained = self._training_rows()
        inputs = strongest_inputs(replay.final)
        for_page = needed is not None
        shown = np.searchsorted(
            trained, [*(needed or ()), *(step.row for step in replay.steps(numbers or []))]
        )
        rows = trained[choose_rows(labels[trained], points, shown.tolist())]
        drawn = X[rows]
        frames: list[Frame] = []
        moments: list[tuple[Matrix, Linear]] = []

        def add_view(model: Linear) -> int:
            moments.append((drawn, model))
            return len(moments) - 1

        def static_frame(model: Linear, caption: Phrase) -> Frame:
            details: Facts = {"neurons": layer_facts(model, inputs, replay.digits)}
            return Frame(add_view(model), caption, self._equation(model, drawn), details=details)

        if numbers is not None:
            frames.append(static_frame(replay.first, Phrase("start")))
        last_number = 0
        for step in replay.steps(numbers or []):
            skipped = step.number > last_number + 1
            last_number = step.number
            previous = add_view(step.before) if skipped and for_page else frames[-1].view
            view = add_view(step.after) if step.updated else previous
            caption = Phrase("update", step.epoch, step.number, int(names.row_numbers(step.row)))
            equation = names.equation(step.after, fires, int(np.argmax(step.t != step.y)))
            details = step_facts(step, inputs, names.features, replay.digits) if for_page else {}
            frames.append(
                Frame(view, caption, equation, int(np.searchsorted(rows, step.row)), previous, details)
            )
        frames.append(static_frame(replay.final, final_caption(replay.result.reason, self._kept)))
        panel = linear_panel(moments, names.for_rows(rows), fires, fit_last=for_page)
        curve = np.asarray(replay.result.losses) if replay.rule.descends else replay.result.mistakes
        rule = replay.rule if replay.rule.variant else None
        return Scene(names, rows, len(trained), labels[rows], [panel], frames, curve, rule)

    def _equation(self, model: Linear, drawn: Matrix) -> str:
        """The model's equation, with more digits than usual if rounding would move a drawn row across it."""
        names, fires = self.names, self.replay.rule.fires_at_zero
        in_full = len(model.biases) == 1 and len(names.features) <= MAX_TERMS and not names.standardised
        if not in_full or (digits := enough_digits(dense(drawn), model, fires, DIGITS)) == DIGITS:
            return names.equation(model, fires)
        inputs = [printable(name, 12) for name in names.features]
        total = weighted_sum(model.weights[0].tolist(), inputs, model.biases[0], digits)
        return f"{total} {'≥' if fires else '>'} 0"

    def _training_rows(self) -> tuple[Matrix, Array, Array]:
        start = self.replay.start
        return self.replay.X, start.labels, start.take(np.arange(len(start.labels)))

    def _page(self, detail: float, needed: list[int]) -> tuple[Scene, Facts]:
        replay, start, rule, result = self.replay, self.replay.start, self.replay.rule, self.replay.result
        steps = max(4, int(detail * MAX_STEPS_ON_A_PAGE))
        updates = max(4, int(detail * MAX_UPDATES_ON_A_PAGE))
        projected = len(self.names.features) > 2
        if projected:  # every update then moves all the points, and their positions must be stored
            points = min(start.epoch_length, MAX_POINTS_ON_A_PAGE)
            updates = min(updates, max(4, int(detail * MAX_POSITIONS_ON_A_PAGE) // points))
        numbers = list(range(1, len(self) + 1)) if len(self) <= steps else []
        if not numbers or result.updates > updates:
            # Keep every one of the first steps, since students work those out by hand.
            updates_so_far = np.cumsum([step.updated for step in islice(self, steps // 4)])
            first = range(1, int(np.searchsorted(updates_so_far, updates // 3, side="right")) + 1)
            numbers = sorted({*first, *replay.update_numbers(max(2, updates // 3))})
        scene = self._scene(numbers, MAX_POINTS_ON_A_PAGE // 2 if projected else MAX_POINTS_ON_A_PAGE, needed)
        tie = "fires" if rule.fires_at_zero else "silent"
        weighted = any(w is not None and (w != 1).any() for w in (start.class_weights, start.row_weights))
        is_short = decimal_places(np.append(replay.final.weights, replay.final.biases)) in range(6)
        return scene, {
            "inputs": [printable(self.names.features[j], 40) for j in strongest_inputs(replay.final)],
            "totalInputs": len(self.names.features),
            "steps": len(self),
            "rounded": replay.digits != ALL_DIGITS and not is_short and (replay.digits or 5),
            "curveOf": "loss" if rule.descends else "mistakes",
            "rule": {
                "name": rule.name,
                "targets": rule.targets,
                "rate": short(rule.rate, replay.digits),
                "margin": short(rule.margin),
                "tie": "mistake" if rule.tie_if_0 != rule.tie_if_1 else tie,
                "joint": rule.joint,
                "learnsBias": rule.bias_input != 0,
                "adjusted": weighted or rule.shrink != 1 or rule.l1_step != 0,
            },
            "stop": {
                "reason": result.reason,
                "cycle": result.cycle,
                "kept": self._kept,
                "updates": int(result.updates),
                "losses": [result.losses[0], result.losses[-1]] if rule.descends else None,
            },
        }

    def _table(self, as_text: Callable[[str], str] = spreadsheet_safe) -> Iterator[list[object]]:
        """The table of steps, with a header and then a row for each step and neuron."""
        features, neurons = self.names.features, len(self.replay.first.biases)
        if len(self) * neurons * (3 * len(features) + 9) > MAX_CSV_CELLS:
            raise InputError(
                f"A table of steps holds at most {MAX_CSV_CELLS:,} cells. Train for fewer steps."
            )
        changes, weights = ([f"{kind}({name})" for name in features] for kind in ("Δw", "w"))
        neuron_column = ["neuron"] if neurons > 1 else []
        joint_columns = ["rival", "lead"] if self.replay.rule.joint else []  # these decide y
        header = ["step", "epoch", "row", *neuron_column, *features, "t", "score", *joint_columns, "y"]
        header += [*changes, "Δb", *weights, "b"]
        yield [as_text(name) for name in header]
        for step in self:
            rival = [] if step.rival is None else [as_text(self.names.classes[step.rival]), step.lead]
            for k in range(neurons):
                neuron_column = [as_text(self.names.classes[k])] if neurons > 1 else []
                yield [
                    step.number, step.epoch, self.names.row_numbers(step.row), *neuron_column,
                    *step.x, step.t[k], step.scores[k], *rival, step.y[k],
                    *step.change.weights[k], step.change.biases[k],
                    *step.after.weights[k], step.after.biases[k],
                ]  # fmt: skip
