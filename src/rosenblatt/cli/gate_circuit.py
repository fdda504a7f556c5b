"""`gate --circuit`."""

from typing import Any

from rosenblatt.circuit import Circuit
from rosenblatt.cli.lesson import Lesson, layer_records, verdict
from rosenblatt.cli.steps import note_if_rounded
from rosenblatt.errors import InputError
from rosenblatt.logic.truth import TruthTable
from rosenblatt.text import count

MOST_NEURONS_WORKED = 12


def teach_circuit(table: TruthTable, learning: dict[str, Any], steps: bool, record: bool) -> Lesson:
    circuit = Circuit(table, **learning)
    neurons, last, outputs = circuit.neurons, circuit.output_neuron, circuit.predict(table.rows)
    if steps and len(neurons) > MOST_NEURONS_WORKED:
        raise InputError(f"--steps lists at most {MOST_NEURONS_WORKED} neurons, and this has {len(neurons)}.")
    note_if_rounded(all(neuron.exact for neuron in neurons))
    names = [f"{name} ({meaning})" for name, meaning in zip(last.names, circuit.meanings, strict=False)]
    named = list(zip([*names, "The output"], neurons, strict=True))
    hidden = count(len(names), "hidden neuron")
    lines = [
        f"{verdict(table, outputs)} " + (f"The circuit has {hidden}." if names else "One neuron is enough.")
    ]
    for name, neuron in named:
        failure = "" if neuron.stop_reason == "separated" else ", not learnt"
        lines.append(f"  {name} fires when {neuron.equation}  [{count(neuron.updates, 'update')}{failure}]")
    records = [
        weights | {"meaning": meaning}
        for weights, meaning in zip(layer_records(circuit.first), circuit.meanings, strict=False)
    ]
    history = circuit.history if record else None
    return Lesson(
        "circuit", table, outputs, circuit.output, circuit.updates, circuit.stop_reason, history,
        lines, {"hidden": records}, worked=named if steps else [],
        advice="" if circuit.learned else "Each neuron can learn its part: raise --max-steps or --rate.",
    )  # fmt: skip
