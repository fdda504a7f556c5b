"""What `gate` prints for one neuron, a circuit and a network."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import Linear, winners
from rosenblatt.base.reporter import note, separately
from rosenblatt.base.result import why_stopped
from rosenblatt.base.text import count, hidden_names, number, vector, weighted_sum
from rosenblatt.circuit import Circuit
from rosenblatt.cli.console import print_json, print_table
from rosenblatt.cli.steps import note_if_rounded, print_steps, step_records
from rosenblatt.logic.integers import integer_weights
from rosenblatt.logic.truth import TruthTable
from rosenblatt.neuron import Neuron
from rosenblatt.proof.problem import Problem
from rosenblatt.proof.quick_check import BOTH_SIDES, average_of, diagnose
from rosenblatt.show.drawable import Drawable
from rosenblatt.show.names import Names
from rosenblatt.show.nonlinear import NonlinearHistory
from rosenblatt.show.words import Language

MAX_ROWS_PRINTED, MAX_NEURONS_WITH_STEPS = 64, 12
MAX_NETWORK_INPUTS, MAX_HIDDEN = 10, 256
SECONDS_FOR_INTEGERS = 1.0
DIGITS = 6
NEEDS_LONGER = "A line exists, so the perceptron needs longer: give it more steps."
LINE_EXISTS = {
    "converged": "A line exists, but this rule seeks a low loss, which can leave rows wrong. "
    "Try a smaller --rate, or --rule step.",
    "diverged": "A line exists: try a smaller --rate.",
}


@dataclass(frozen=True)
class GateReport:
    """Trains one of the three learners on a truth table, prints the result and saves the pictures."""

    table: TruthTable
    pictures: list[Path]
    steps: bool
    json: bool
    lang: Language | None = None

    def neuron(self, learning: dict[str, Any]) -> None:
        table = self.table
        neuron = Neuron(**learning).fit(table.rows, table.outputs, table.names)
        history, outputs = neuron.history, neuron.predict(table.rows)
        history.names = replace(history.names, title=table.title)
        learned = neuron.learned
        note_if_rounded(neuron.exact, history.replay.result)
        lines = [
            f"{'Learnt' if learned else 'Not learnt'}. The neuron fires when {neuron.equation}",
            f"With a threshold: {neuron.threshold_equation}",
            why_stopped(history.replay.result),
        ]
        record = {"weights": neuron.weights.tolist(), "bias": neuron.bias, "updates": neuron.updates}
        record["stop_reason"] = neuron.stop_reason
        if neuron.losses:
            record["losses"] = neuron.losses
        try:
            found = integer_weights(table.outputs, SECONDS_FOR_INTEGERS)
            if found is None:
                record["integer_weights"] = None
            else:
                weights, threshold = found
                record["integer_weights"] = {"weights": list(weights), "threshold": threshold}
                total = weighted_sum(weights, table.names)
                lines.append(f"The smallest integer weights: {total} ≥ {number(threshold)}")
        except TimeoutError:  # The key is left out, because null would say that no such weights exist.
            note("The smallest integer weights were not found in time. integer_weights tries longer.")
        self._draw(history)
        advice = "" if learned else self._explain_failure(neuron)
        self._print("neuron", outputs, lines, record, advice, [("", neuron)])

    def circuit(self, learning: dict[str, Any]) -> None:
        circuit = Circuit(self.table, **learning)
        neurons, outputs = circuit.neurons, circuit.predict(self.table.rows)
        if self.steps and len(neurons) > MAX_NEURONS_WITH_STEPS:
            raise InputError(
                f"--steps lists at most {MAX_NEURONS_WITH_STEPS} neurons, and this has {len(neurons)}."
            )
        note_if_rounded(all(neuron.exact for neuron in neurons), neurons[-1].history.replay.result)
        names = [f"{neurons[-1].names[k]} ({meaning})" for k, meaning in enumerate(circuit.meanings)]
        named = list(zip([*names, "The output"], neurons, strict=True))
        size = f"The circuit has {count(len(names), 'hidden neuron')}." if names else "One neuron is enough."
        lines = [f"{self._verdict(outputs)} {size}"]
        for name, neuron in named:
            failure = "" if neuron.stop_reason == "separated" else ", not learnt"
            effort = count(neuron.updates, "update") + failure
            lines.append(f"  {name} fires when {neuron.equation}  [{effort}]")
        (record,) = _neuron_records(circuit.output)
        record |= {"updates": circuit.updates, "stop_reason": circuit.stop_reason}
        hidden = zip(_neuron_records(circuit.first), circuit.meanings, strict=False)
        record["hidden"] = [weights | {"meaning": meaning} for weights, meaning in hidden]
        if self.pictures:
            self._draw(circuit.history)
        advice = "Each neuron can learn its part: raise --max-steps or --rate."
        self._print("circuit", outputs, lines, record, advice, named)

    def network(self, hidden: int, seed: int) -> None:
        from rosenblatt.engine.network.train import train_network  # loads SciPy

        table, rows = self.table, self.table.rows.astype(float)
        if len(table.names) > MAX_NETWORK_INPUTS:
            raise InputError(f"--hidden takes at most {MAX_NETWORK_INPUTS} inputs, not {len(table.names)}.")
        if hidden > MAX_HIDDEN:
            raise InputError(f"--hidden takes at most {MAX_HIDDEN} neurons, not {hidden:,}.")
        result = train_network(rows, table.outputs, 2, hidden=hidden, seed=seed, record=bool(self.pictures))
        names, outputs = hidden_names(hidden, table.names), winners(result.model.scores(rows))
        first, (last,) = _neuron_records(result.model.first), _neuron_records(result.model.output)
        lines = [
            f"{self._verdict(outputs)} The network has {count(hidden, 'sigmoid neuron')}.",
            *(
                f"  {name} = sigmoid({weighted_sum(neuron['weights'], table.names, neuron['bias'], DIGITS)})"
                for name, neuron in zip(names, first, strict=True)
            ),
            f"  The output fires when {weighted_sum(last['weights'], names, last['bias'], DIGITS)} > 0",
            why_stopped(result),
        ]
        record = last | {"updates": result.epochs, "stop_reason": result.reason, "hidden": first}
        record["restarts"] = result.restarts
        names_shown = Names(table.names, ["0", "1"], table.title)
        self._draw(NonlinearHistory(rows, table.outputs, result, names_shown, diagnose=diagnose))
        self._print("network", outputs, lines, record, "Try more hidden neurons, or --circuit.")

    def _draw(self, history: Drawable) -> None:
        for path in self.pictures:
            with separately():
                history.save(path, lang=self.lang)

    def _print(
        self,
        learner: str,
        outputs: Array,
        lines: list[str],
        record: dict[str, Any],
        advice: str,
        neurons: Sequence[tuple[str, Neuron]] = (),
    ) -> None:
        """Print the steps of the `neurons`, the truth table, the `lines`, and on failure the `advice`."""
        table, with_steps = self.table, neurons if self.steps else ()
        right = outputs == table.outputs
        if self.json:
            answer = {"learned": bool(right.all()), "inputs": table.names, "outputs": outputs.tolist()}
            record = answer | record
            for place, (_, neuron) in enumerate(with_steps, 1):
                steps = [step | {"neuron": place} for step in step_records(neuron.history.replay)]
                record.setdefault("steps", []).extend(steps)
            print_json(record)
        else:
            for heading, neuron in with_steps:
                if heading:
                    print(heading)
                print_steps(neuron.history.replay, neuron.exact)
            print(table.title)
            rows = [
                [f"{table.written(x)} = {t}", "" if y == t else f"but the {learner} gives {y}"]
                for x, y, t in zip(table.rows[:MAX_ROWS_PRINTED], outputs, table.outputs, strict=False)
            ]
            print_table(rows, left=2)
            if len(outputs) > MAX_ROWS_PRINTED:
                print(f"  … {right.sum():,} of all {len(outputs):,} rows are right")
            print("", *lines, sep="\n")
        if advice and not right.all():
            if self.json:  # Standard output must hold only the JSON.
                note(advice)
            else:
                print(advice)

    def _verdict(self, outputs: Array) -> str:
        right = int((outputs == self.table.outputs).sum())
        if right == len(outputs):
            return f"Learnt: all {right:,} rows are right."
        return f"Not learnt: {right:,} of {count(len(outputs), 'row')} {'is' if right == 1 else 'are'} right."

    def _explain_failure(self, neuron: Neuron) -> str:
        """Why one neuron did not learn the table: it is not separable, or the settings are at fault."""
        rows = self.table.rows
        if (found := diagnose(Problem.of(rows, self.table.outputs), self.table.outputs)) is None:
            return ""
        if found.separable:
            return LINE_EXISTS.get(neuron.stop_reason, NEEDS_LONGER)
        silent, firing = (average_of([vector(rows[i]) for i in found.witness[t]]) for t in (0, 1))
        same = f"{firing}, which must fire, equals {silent}, which must not"
        return f"No line can do it: {same}, and {BOTH_SIDES}. Try --circuit or --hidden."


def _neuron_records(layer: Linear) -> list[dict[str, Any]]:
    """The weights and bias of each neuron of a layer, for JSON."""
    pairs = zip(layer.weights.tolist(), layer.biases.tolist(), strict=True)
    return [{"weights": weights, "bias": bias} for weights, bias in pairs]
