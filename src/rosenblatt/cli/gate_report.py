"""What `gate` prints for one neuron, a circuit and a network."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import Linear, winners
from rosenblatt.base.reporter import note, separately
from rosenblatt.base.text import hidden_names, number, vector, weighted_sum
from rosenblatt.circuit import Circuit
from rosenblatt.cli.console import print_json, print_table
from rosenblatt.cli.steps import note_if_rounded, print_steps, step_records
from rosenblatt.logic.integers import integer_weights
from rosenblatt.logic.truth import TruthTable
from rosenblatt.neuron import Neuron
from rosenblatt.proof.problem import Problem
from rosenblatt.proof.quick_check import diagnose
from rosenblatt.show.drawable import Drawable
from rosenblatt.show.names import Names
from rosenblatt.show.nonlinear import NonlinearHistory
from rosenblatt.show.stopping import why_stopped
from rosenblatt.show.words import Language, Phrase, Text, say

MAX_ROWS_PRINTED, MAX_NEURONS_WITH_STEPS = 64, 12
MAX_NETWORK_INPUTS, MAX_HIDDEN = 10, 256
SECONDS_FOR_INTEGERS = 1.0
DIGITS = 6
MAX_WITNESS_ROWS = 6
# What to try when a line exists, by the reason for stopping.
ADVICE = {
    "converged": Phrase("seeksLowLoss"),
    "stalled": Phrase("needsSmallerRate"),
    "diverged": Phrase("needsSmallerRate"),
}


@dataclass(frozen=True)
class GateReport:
    """Trains one of the three learners on a truth table, prints the result and saves the pictures."""

    table: TruthTable
    pictures: list[Path]
    steps: bool
    json: bool
    lang: Language | None = None

    @property
    def language(self) -> Language:
        return self.lang or "en"

    def neuron(self, learning: dict[str, Any]) -> None:
        table = self.table
        neuron = Neuron(**learning).fit(table.rows, table.outputs, table.names)
        history, outputs = neuron.history, neuron.predict(table.rows)
        history.names = replace(history.names, title=table.title)
        learned = neuron.learned
        note_if_rounded(neuron.exact, history.replay.result, self.language)
        lines = [
            Phrase("neuronLearnt" if learned else "neuronNotLearnt", neuron.equation),
            Phrase("asThreshold", neuron.threshold_equation),
        ]
        # A rule with a loss can stop badly with every row right, so there the reason comes first.
        lines.insert(0 if neuron.losses else len(lines), why_stopped(history.replay.result))
        record = {"weights": neuron.weights.tolist(), "bias": neuron.bias, "updates": neuron.updates}
        record |= {"stop_reason": neuron.stop_reason, "learned": learned}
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
                lines.append(Phrase("smallestIntegers", f"{total} ≥ {number(threshold)}"))
        except TimeoutError:  # The key is left out, because null would say that no such weights exist.
            note(self._say(Phrase("noIntegersYet")))
        self._draw(history)
        advice = "" if learned else self._explain_failure(neuron)
        self._print("neuronGives", outputs, lines, record, advice, [("", neuron)])

    def circuit(self, learning: dict[str, Any]) -> None:
        circuit = Circuit(self.table, **learning)
        neurons, outputs = circuit.neurons, circuit.predict(self.table.rows)
        if self.steps and len(neurons) > MAX_NEURONS_WITH_STEPS:
            raise InputError(
                f"--steps lists at most {MAX_NEURONS_WITH_STEPS} neurons, and this has {len(neurons)}."
            )
        note_if_rounded(
            all(neuron.exact for neuron in neurons), neurons[-1].history.replay.result, self.language
        )
        meanings = zip(neurons[-1].names, circuit.meaning_phrases, strict=False)
        names = [Phrase("hiddenNeuron", name, meaning) for name, meaning in meanings]
        named = list(zip([*names, Phrase("theOutput")], neurons, strict=True))
        lines = [
            self._verdict(outputs, Phrase("circuitSize", len(names)) if names else Phrase("oneIsEnough"))
        ]
        for name, neuron in named:
            key = "partLearnt" if neuron.stop_reason == "separated" else "partNotLearnt"
            lines.append(Phrase(key, name, neuron.equation, Phrase("updateCount", neuron.updates)))
        (record,) = _neuron_records(circuit.output)
        record |= {"updates": circuit.updates, "stop_reason": circuit.stop_reason}
        hidden = zip(_neuron_records(circuit.first), circuit.meanings, strict=False)
        record["hidden"] = [weights | {"meaning": meaning} for weights, meaning in hidden]
        if self.pictures:
            self._draw(circuit.history)
        self._print("circuitGives", outputs, lines, record, Phrase("partsNeedLonger"), named)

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
            self._verdict(outputs, Phrase("networkSize", hidden)),
            *(
                Phrase("sigmoidNeuron", name, weighted_sum(one["weights"], table.names, one["bias"], DIGITS))
                for name, one in zip(names, first, strict=True)
            ),
            Phrase("outputFires", weighted_sum(last["weights"], names, last["bias"], DIGITS)),
            why_stopped(result),
        ]
        record = last | {"updates": result.epochs, "stop_reason": result.reason, "hidden": first}
        record["restarts"] = result.restarts
        names_shown = Names(table.names, ["0", "1"], table.title)
        self._draw(NonlinearHistory(rows, table.outputs, result, names_shown, diagnose=diagnose))
        self._print("networkGives", outputs, lines, record, Phrase("needsMoreNeurons"))

    def _draw(self, history: Drawable) -> None:
        for path in self.pictures:
            with separately():
                history.save(path, lang=self.lang)

    def _say(self, text: Text) -> str:
        return say(text, self.language)

    def _print(
        self,
        gives: str,
        outputs: Array,
        lines: list[Phrase],
        record: dict[str, Any],
        advice: Text,
        neurons: Sequence[tuple[Text, Neuron]] = (),
    ) -> None:
        """Print the steps of the `neurons`, the truth table, the `lines`, and on failure the `advice`.

        `gives` is the key of the phrase for a wrong output.
        """
        table, with_steps = self.table, neurons if self.steps else ()
        right = outputs == table.outputs
        answer = {"learned": bool(right.all()), "inputs": table.names, "outputs": outputs.tolist()}
        record = answer | record
        if self.json:
            for place, (_, neuron) in enumerate(with_steps, 1):
                steps = step_records(neuron.history.replay, self.language)
                record.setdefault("steps", []).extend(step | {"neuron": place} for step in steps)
            print_json(record)
        else:
            for heading, neuron in with_steps:
                if heading:
                    print(self._say(heading))
                print_steps(neuron.history.replay, self.language)
            print(table.title)
            rows = [
                [f"{table.written(x)} = {t}", "" if y == t else self._say(Phrase(gives, int(y)))]
                for x, y, t in zip(table.rows[:MAX_ROWS_PRINTED], outputs, table.outputs, strict=False)
            ]
            print_table(rows, left=2)
            if len(outputs) > MAX_ROWS_PRINTED:
                print(self._say(Phrase("rowsRight", int(right.sum()), len(outputs))))
            print("", *map(self._say, lines), sep="\n")
        if advice and not record["learned"]:
            if self.json:  # Standard output must hold only the JSON.
                note(self._say(advice))
            else:
                print(self._say(advice))

    def _verdict(self, outputs: Array, size: Phrase) -> Phrase:
        right = int((outputs == self.table.outputs).sum())
        if right == len(outputs):
            return Phrase("allRowsRight", right, size)
        return Phrase("someRowsRight", right, len(outputs), size)

    def _explain_failure(self, neuron: Neuron) -> Text:
        """Why one neuron did not learn the table: it is not separable, or the settings are at fault."""
        rows = self.table.rows
        if (found := diagnose(Problem.of(rows, self.table.outputs), self.table.outputs)) is None:
            return ""
        if found.separable:
            return ADVICE.get(neuron.stop_reason, Phrase("needsLonger"))
        return Phrase(
            "noLineCan", *(_average_of([vector(rows[i]) for i in found.witness[t]]) for t in (1, 0))
        )


def _average_of(rows: list[str]) -> Phrase:
    """One side of a witness."""
    if len(rows) == 1:
        return Phrase("oneRow", rows[0])
    if len(rows) > MAX_WITNESS_ROWS:
        more = Phrase("moreRows", len(rows) - MAX_WITNESS_ROWS)
        return Phrase("averageOf", ", ".join(rows[:MAX_WITNESS_ROWS]), more)
    return Phrase("averageOf", ", ".join(rows[:-1]), rows[-1])


def _neuron_records(layer: Linear) -> list[dict[str, Any]]:
    """The weights and bias of each neuron of a layer, for JSON."""
    pairs = zip(layer.weights.tolist(), layer.biases.tolist(), strict=True)
    return [{"weights": weights, "bias": bias} for weights, bias in pairs]
