"""`NonlinearHistory`: the training of a circuit, a network or a kernel, as a series of models."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from rosenblatt.base.arrays import Array, Matrix, dense, evenly
from rosenblatt.base.linear import Layered, Scorer, winners
from rosenblatt.base.result import Diagnosis, FitResult, Moment
from rosenblatt.base.text import count, hidden_names, printable
from rosenblatt.show.drawable import MAX_POINTS_ON_A_PAGE, Diagnose, Drawable, final_caption
from rosenblatt.show.geometry.curved import MAX_GUIDES, hidden_panel, is_circuit, nonlinear_panel
from rosenblatt.show.geometry.scene import MAX_POINTS, Frame, Scene, choose_rows
from rosenblatt.show.names import Names
from rosenblatt.show.page.facts import MAX_INPUTS, Facts, layer_facts, short
from rosenblatt.show.words import Phrase, Text

MAX_LISTED_POINTS = 8  # a page lists each neuron's output for so few points


@dataclass(repr=False)
class NonlinearHistory(Drawable):
    """The training rows, and a result whose `moments` are snapshots of the model during training."""

    X: Matrix
    labels: Array
    result: FitResult[Scorer]
    names: Names
    fires_at_zero: bool = False
    _: KW_ONLY
    diagnosis: Diagnosis | None = None
    diagnose: Diagnose | None = None
    # A circuit trains its neurons in turn. These are each hidden neuron's function, and each neuron's epochs.
    meanings: Sequence[Text] = ()
    turns: Sequence[int] = ()

    def __repr__(self) -> str:
        return f"<History of {count(self.result.epochs, 'epoch')}>"

    def scene(self, frames: int, points: int = MAX_POINTS, needed: Sequence[int] = ()) -> Scene:
        result, rows = self.result, choose_rows(self.labels, points, needed)
        moments = [result.moments[index] for index in evenly(len(result.moments), frames - 1)]
        captions = [
            *map(self._caption, moments),
            final_caption(result.reason, "finished" if self.finished else "last"),
        ]
        moments.append(Moment(result.model))
        X, labels, names = self.X[rows], self.labels[rows], self.names.for_rows(rows)
        models = [moment.model for moment in moments]
        panels = [nonlinear_panel(X, models, names, self.fires_at_zero)]
        if layered := [model for model in models if isinstance(model, Layered)]:
            panels = [replace(panels[0], title="inputs"), hidden_panel(X, layered, names, self.fires_at_zero)]
        shown = []
        for index, (moment, caption) in enumerate(zip(moments, captions, strict=True)):
            wrong = Phrase("wrong", int(np.sum(panels[0].views[index].predicted != labels)), len(rows))
            shown.append(
                Frame(index, caption, wrong, details={"caption": caption, **self._details(moment, X)})
            )
        return Scene(self.names, rows, len(self.labels), labels, panels, shown, result.mistakes)

    def _caption(self, moment: Moment[Scorer]) -> Phrase:
        if moment.neuron and isinstance(moment.model, Layered):
            hidden = hidden_names(len(moment.model.first.biases), self.names.features)
            if moment.neuron > len(hidden):
                return Phrase("outputLearns", moment.epoch, moment.step)
            return Phrase("hiddenLearns", hidden[moment.neuron - 1], moment.epoch, moment.step)
        if moment.mistake:
            return Phrase("atMistake", moment.epoch, moment.mistake)
        if moment.restart:
            return Phrase("atRestart", moment.epoch, moment.restart)
        return Phrase("atEpoch", moment.epoch) if moment.epoch else Phrase("start")

    def _details(self, moment: Moment[Scorer], X: Matrix) -> Facts:
        earlier = sum(self.turns[: moment.neuron - 1]) if moment.neuron else 0  # earlier neurons' epochs
        details: Facts = {"epoch": int(earlier + moment.epoch)}
        model, few_inputs = moment.model, len(self.names.features) <= MAX_INPUTS
        if isinstance(model, Layered) and few_inputs and len(model.first.biases) <= MAX_GUIDES:
            first = self.names.original_weights(model.first)
            details["layers"] = {"first": layer_facts(first), "output": layer_facts(model.output)}
            if X.shape[0] <= MAX_LISTED_POINTS:
                inputs = dense(X) * self.names.scale + self.names.center
                outputs = winners(model.scores(X), self.fires_at_zero).tolist()
                details["outputs"] = list(
                    zip(map(short, inputs), map(short, model.hidden(X)), outputs, strict=True)
                )
        return details

    def _training_rows(self) -> tuple[Matrix, Array, Array]:
        return self.X, self.labels, np.arange(len(self.labels))

    def _page(self, detail: float, needed: list[int]) -> tuple[Scene, Facts]:
        model = self.result.model
        neurons = len(model.first.biases) if isinstance(model, Layered) else 0
        return self.scene(max(2, int(100 * detail)), MAX_POINTS_ON_A_PAGE // 2, needed), {
            "inputs": [printable(name, 40) for name in self.names.features[:MAX_INPUTS]],
            "activation": "step" if is_circuit(model, self.X) else "σ",
            "hidden": hidden_names(neurons, self.names.features),
            "meanings": list(self.meanings),
            "turns": list(self.turns),
            "tie": "fires" if self.fires_at_zero else "silent",
            "stop": {
                "reason": self.result.reason,
                "restarts": self.result.restarts,
                "kept": "finished" if self.finished else "last",
            },
        }
