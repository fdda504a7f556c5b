"""`gate` with one neuron."""

from dataclasses import replace
from typing import Any

import numpy as np

from rosenblatt.cli.console import note
from rosenblatt.cli.lesson import Lesson
from rosenblatt.cli.steps import note_if_rounded
from rosenblatt.engine.values import Linear
from rosenblatt.logic.integers import integer_weights
from rosenblatt.logic.truth import TruthTable
from rosenblatt.model.diagnosis import diagnose_truth_table
from rosenblatt.neuron import Neuron
from rosenblatt.show.words import why_stopped
from rosenblatt.text import number, weighted_sum

SECONDS_FOR_INTEGERS = 1.0


def teach_neuron(table: TruthTable, learning: dict[str, Any], steps: bool) -> Lesson:
    neuron = Neuron(**learning).fit(table.rows, table.outputs, table.names)
    history, outputs = neuron.history, neuron.predict(table.rows)
    history.names = replace(history.names, title=table.title)
    learned = bool((outputs == table.outputs).all())
    note_if_rounded(neuron.exact)
    lines = [
        f"{'Learnt' if learned else 'Not learnt'}. The neuron fires when {neuron.equation}",
        f"With a threshold: {neuron.threshold_equation}",
        why_stopped(history.log.outcome),
    ]
    details = _integer_weights(table)
    if details.get("integer_weights"):
        weights, threshold = details["integer_weights"].values()
        total = weighted_sum(weights, table.names)
        lines.append(f"The smallest integer weights: {total} ≥ {number(threshold)}")
    output = Linear(neuron.weights[None], np.array([neuron.bias]))
    return Lesson(
        "neuron", table, outputs, output, neuron.updates, neuron.stop_reason, history, lines, details,
        worked=[("", neuron)] if steps else [], advice="" if learned else _advice(table),
    )  # fmt: skip


def _advice(table: TruthTable) -> str:
    if (diagnosis := diagnose_truth_table(table)) is None:
        return ""
    return diagnosis.sentence + ("" if diagnosis.separable else " Try --circuit or --hidden.")


def _integer_weights(table: TruthTable) -> dict[str, Any]:
    """The JSON entry. It is absent if the time runs out, because null says that there are none."""
    try:
        found = integer_weights(table.outputs, SECONDS_FOR_INTEGERS)
    except TimeoutError:
        note("The smallest integer weights were not found in time. In Python, integer_weights tries longer.")
        return {}
    return {"integer_weights": found and {"weights": list(found[0]), "threshold": found[1]}}
