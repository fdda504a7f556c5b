"""What `gate` reports, whichever kind of model was taught."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rosenblatt.cli.console import note, print_json, print_table
from rosenblatt.cli.steps import print_steps, step_records
from rosenblatt.engine.values import Array, Linear, StopReason
from rosenblatt.logic.truth import TruthTable
from rosenblatt.neuron import Neuron
from rosenblatt.show.drawable import Drawable
from rosenblatt.text import count

MOST_ROWS_PRINTED = 64


@dataclass(frozen=True)
class Lesson:
    learner: str  # "neuron", "circuit" or "network"
    table: TruthTable
    outputs: Array
    output: Linear
    updates: int
    stop_reason: StopReason
    history: Drawable | None  # may be left out when no picture is wanted
    lines: list[str]  # printed under the truth table
    details: dict[str, Any]  # more JSON keys
    worked: Sequence[tuple[str, Neuron]] = ()  # whose steps to print, each under a heading
    advice: str = ""


def verdict(table: TruthTable, outputs: Array) -> str:
    right = int((outputs == table.outputs).sum())
    if right == len(outputs):
        return f"Learnt: all {right:,} rows are right."
    return f"Not learnt: {right:,} of {count(len(outputs), 'row')} {'is' if right == 1 else 'are'} right."


def layer_records(layer: Linear) -> list[dict[str, Any]]:
    pairs = zip(layer.weights.tolist(), layer.biases.tolist(), strict=True)
    return [{"weights": weights, "bias": bias} for weights, bias in pairs]


def print_lesson(lesson: Lesson, json: bool) -> None:
    if json:
        print_json(_record(lesson))
    else:
        for heading, neuron in lesson.worked:
            if heading:
                print(heading)
            print_steps(neuron.history.log, neuron.exact)
        _print_truth(lesson)
        print("", *lesson.lines, sep="\n")
    if lesson.advice:
        (note if json else print)(lesson.advice)


def _record(lesson: Lesson) -> dict[str, Any]:
    record = {
        "learned": bool((lesson.outputs == lesson.table.outputs).all()),
        "inputs": lesson.table.names,
        "outputs": lesson.outputs.tolist(),
        **layer_records(lesson.output)[0],
        "updates": lesson.updates,
        "stop_reason": lesson.stop_reason,
        **lesson.details,
    }
    if lesson.worked:
        record["steps"] = [
            step | {"neuron": place}
            for place, (_, neuron) in enumerate(lesson.worked, 1)
            for step in step_records(neuron.history.log)
        ]
    return record


def _print_truth(lesson: Lesson) -> None:
    table, outputs = lesson.table, lesson.outputs
    shown = zip(table.rows[:MOST_ROWS_PRINTED], outputs, table.outputs, strict=False)
    print(table.title)
    print_table(
        [
            [f"{table.written(row)} = {t}", "" if y == t else f"but the {lesson.learner} gives {y}"]
            for row, y, t in shown
        ],
        2,
    )
    if len(outputs) > MOST_ROWS_PRINTED:
        print(f"  … {int((outputs == table.outputs).sum()):,} of all {len(outputs):,} rows are right")
