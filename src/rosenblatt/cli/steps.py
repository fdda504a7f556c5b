"""Printing and drawing a run of the textbook rule."""

from pathlib import Path
from typing import Any

from rosenblatt.cli.console import note, print_table
from rosenblatt.cli.failures import Failures
from rosenblatt.engine.log import Log
from rosenblatt.text import number, vector

MOST_STEPS = 10_000


def step_records(log: Log) -> list[dict[str, Any]]:
    """One record for each step and neuron."""
    shown = min(log.outcome.steps, MOST_STEPS)
    if shown < log.outcome.steps:
        note(f"Only the first {shown:,} of {log.outcome.steps:,} steps are listed.")
    return [
        {
            "step": step.number, "epoch": step.epoch, "neuron": k + 1, "x": step.x.tolist(),
            "t": int(step.t[k]), "score": float(step.scores[k]), "y": int(step.y[k]),
            "weight_change": step.change.weights[k].tolist(), "bias_change": float(step.change.biases[k]),
            "weights": step.after.weights[k].tolist(), "bias": float(step.after.biases[k]),
        }
        for step in log.steps(range(1, shown + 1))
        for k in range(len(step.t))
    ]  # fmt: skip


def print_steps(log: Log, exact: bool) -> None:
    digits, first = 16 if exact else 6, log.first
    several = len(first.biases) > 1
    columns = {
        "step": "step",
        "epoch": "epoch",
        **({"neuron": "neuron"} if several else {}),
        "x": "x",
        "t": "t",
    }
    columns |= {
        "score": "score",
        "y": "y",
        "weight_change": "Δw",
        "bias_change": "Δb",
        "weights": "w",
        "bias": "b",
    }
    starts = [
        {"step": "start", "neuron": k + 1, "weights": weights.tolist(), "bias": float(bias)}
        for k, (weights, bias) in enumerate(zip(first.weights, first.biases, strict=True))
    ]

    def written(value: Any) -> str:
        return (
            value
            if isinstance(value, str)
            else (vector if isinstance(value, list) else number)(value, digits)
        )

    rows = [[written(record.get(key, "")) for key in columns] for record in starts + step_records(log)]
    print_table([list(columns.values()), *rows], left=0)
    print()


def note_if_rounded(exact: bool) -> None:
    if not exact:
        note("The numbers are too long to work exactly, so floats were used: a tie may differ from paper.")


def save_pictures(history: Any, paths: list[Path | None], failures: Failures) -> None:
    for path in filter(None, paths):
        with failures.step():
            history.save(path)
            note(f"Wrote {path}")
