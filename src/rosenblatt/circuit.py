"""`Circuit`: learnt step neurons, wired together to compute any truth table."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from html import escape
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from rosenblatt.base.arrays import Array
from rosenblatt.base.checks import NONE, WHOLE, Allowed, is_list
from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import Linear, winners
from rosenblatt.base.reporter import option
from rosenblatt.base.result import STOPPED, FitResult, Moment, StopReason
from rosenblatt.base.text import count, hidden_names, printable
from rosenblatt.engine.textbook import MIN_EPOCHS
from rosenblatt.logic.function import Function, truth_table
from rosenblatt.logic.hidden import hidden_parts
from rosenblatt.logic.truth import TruthTable
from rosenblatt.neuron import Neuron
from rosenblatt.proof.quick_check import diagnose
from rosenblatt.show.drawable import MAX_FRAMES, Drawable
from rosenblatt.show.names import Names
from rosenblatt.show.nonlinear import NonlinearHistory
from rosenblatt.show.words import Phrase

MAX_INPUTS = 10
BOOLEAN_FUNCTION = Allowed(
    "a gate's name, an expression or a list of outputs",
    lambda function: isinstance(function, str | TruthTable) or is_list(function),
)


class Circuit:
    """A hidden layer of `Neuron`s and an output `Neuron`, each taught its own part of a truth table.

    Parameters
    ----------
    function : str or sequence of 0 and 1
        A gate's name, an expression, or the outputs in counting order. It has at most 10 inputs.
    inputs : int or None
        How many inputs a named gate has.
    **learning
        `Neuron`'s parameters, for every neuron. A list of starting weights is for the neurons that read
        the inputs; an output neuron behind them starts from zeros. The rule is "step", "sign" or "mistake".

    Examples
    --------
    >>> from rosenblatt import Circuit
    >>> xor = Circuit("(a or b) and not (a and b)")
    >>> xor(0, 1), xor(1, 1), xor.learned, xor.meanings
    (1, 0, True, ['at least 1 of a, b', 'at least 2 of a, b'])
    """

    def __init__(self, function: Function, inputs: int | None = None, **learning: Any) -> None:
        BOOLEAN_FUNCTION.check(function=function)
        (WHOLE | NONE).check(inputs=inputs)
        if Neuron(**learning).rule in ("adaline", "sigmoid"):
            raise InputError(
                f"{option('rule', learning['rule'])} seeks a low loss, but each neuron of a circuit must get "
                "every row right. Use step, sign or mistake."
            )
        self.table = table = truth_table(function, inputs)
        if len(table.names) > MAX_INPUTS:
            raise InputError(f"A circuit has at most {MAX_INPUTS} inputs, not {len(table.names)}.")
        parts, rows, names = hidden_parts(table), table.rows, table.names
        self.meanings = [part.meaning for part in parts]
        self.meaning_phrases = [
            Phrase("atLeast", *part.at_least) if part.at_least else part.meaning for part in parts
        ]
        self.hidden_neurons: list[Neuron] = []
        for part in parts:
            neuron = Neuron(**learning).fit(rows, part.outputs.astype(int), names)
            self.hidden_neurons.append(neuron)
            if neuron.stop_reason != "separated" and neuron.max_steps is None:
                # The circuit has already failed, so limit the other neurons, which could each take seconds.
                learning["max_steps"] = MIN_EPOCHS * len(rows)
        if parts:
            rows, names = self.hidden(rows), hidden_names(len(parts), names)
            # A list of starting weights is sized for the inputs, so it does not suit the output neuron.
            if is_list(learning.get("init")):
                learning["init"] = "zeros"
        self.output_neuron = Neuron(**learning).fit(rows, table.outputs, names)

    @property
    def neurons(self) -> list[Neuron]:
        """The hidden neurons, and then the output neuron."""
        return [*self.hidden_neurons, self.output_neuron]

    @property
    def fires_at_zero(self) -> bool:
        return self.output_neuron.fires_at_tie

    @property
    def learned(self) -> bool:
        """Whether every row of the truth table comes out right."""
        return np.array_equal(self.predict(self.table.rows), self.table.outputs)

    @property
    def updates(self) -> int:
        """The number of updates, of all the neurons together."""
        return sum(neuron.updates for neuron in self.neurons)

    @property
    def stop_reason(self) -> StopReason:
        """Why the first neuron to fail stopped, or "separated" if every row is right."""
        if self.learned:
            return "separated"
        return next((n.stop_reason for n in self.neurons if n.stop_reason != "separated"), "max_iter")

    @property
    def first(self) -> Linear:
        """The hidden neurons' weights. Without any, the inputs pass straight through."""
        inputs = len(self.table.names)
        if not self.hidden_neurons:
            return Linear(np.eye(inputs), np.zeros(inputs))
        return _layer(self.hidden_neurons)

    @property
    def output(self) -> Linear:
        """The output neuron's weights."""
        return _layer([self.output_neuron])

    def hidden(self, X: ArrayLike) -> Array:
        """The hidden neurons' outputs, as rows × hidden neurons."""
        if not self.hidden_neurons:
            return np.asarray(X)
        return np.column_stack([neuron.predict(X) for neuron in self.hidden_neurons]).astype(float)

    def scores(self, X: ArrayLike) -> Array:
        """The output neuron's score, as rows × 1."""
        return self.output_neuron.decision_function(self.hidden(X) if self.hidden_neurons else X)[:, None]

    def predict(self, X: ArrayLike) -> Array:
        """The output for each row."""
        return winners(self.scores(X), self.fires_at_zero)

    def __call__(self, *inputs: float) -> int:
        """The output for one row, so that circuits compose with each other and with neurons."""
        return int(self.predict([inputs])[0])

    @cached_property
    def history(self) -> Drawable:
        """The record of the neurons learning in turn: `history.save("xor.gif")`."""
        table, names = self.table, Names(self.table.names, ["0", "1"], self.table.title)
        if not self.hidden_neurons:
            return replace(self.output_neuron.history, names=names)
        mistakes = [neuron.history.replay.result.mistakes for neuron in self.neurons]
        result = FitResult(self, self.stop_reason, np.concatenate(mistakes), moments=list(self._moments()))
        return NonlinearHistory(
            table.rows.astype(float), table.outputs, result, names, self.fires_at_zero, diagnose=diagnose,
            meanings=self.meaning_phrases, turns=[len(epochs) for epochs in mistakes],
        )  # fmt: skip

    def _moments(self) -> Iterator[Moment[Self]]:
        """Snapshots of the circuit for its animation, as the neurons learn one after another."""
        replays = [neuron.history.replay for neuron in self.neurons]
        so_far = [self._neuron_with(replay.first) for replay in replays]
        yield Moment(self._with_neurons(so_far))
        for place, replay in enumerate(replays):
            for step in replay.steps(replay.update_numbers(max(2, MAX_FRAMES // len(replays)))):
                so_far[place] = self._neuron_with(step.after)
                yield Moment(self._with_neurons(so_far), step.epoch, step.number, neuron=place + 1)
            so_far[place] = self.neurons[place]

    def _neuron_with(self, model: Linear) -> Neuron:
        fires = self.fires_at_zero
        return Neuron.with_weights(model.weights[0].tolist(), bias=model.biases[0], fires_at_zero=fires)

    def _with_neurons(self, neurons: Sequence[Neuron]) -> Self:
        circuit = copy(self)
        *circuit.hidden_neurons, circuit.output_neuron = neurons
        return circuit

    def _repr_html_(self) -> str:
        names = [*hidden_names(len(self.hidden_neurons), self.table.names), "output"]
        meanings = [*self.meanings, self.table.title]
        rows = [("neuron", "was taught", "fires when")]
        rows += zip(names, meanings, (neuron.equation for neuron in self.neurons), strict=True)
        body = "".join(
            "<tr>" + "".join(f"<{tag}>{escape(printable(cell))}</{tag}>" for cell in row) + "</tr>"
            for tag, row in zip(["th"] + ["td"] * len(names), rows, strict=True)
        )
        failure = (
            f"<p><strong>✗ Not learnt:</strong> {STOPPED[self.stop_reason]}, and some rows are wrong.</p>"
        )
        return f"{'' if self.learned else failure}<table>{body}</table>"

    def __repr__(self) -> str:
        failure = "" if self.learned else f"; not learnt: {STOPPED[self.stop_reason]}"
        return f"<Circuit of {count(len(self.neurons), 'neuron')} for {self.table.title}{failure}>"


def _layer(neurons: Sequence[Neuron]) -> Linear:
    return Linear(np.array([n.weights for n in neurons]), np.array([n.bias for n in neurons]))
