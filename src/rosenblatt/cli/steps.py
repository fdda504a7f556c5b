"""Printing a run: its steps, as they are worked on paper, and why it stopped."""

from typing import TYPE_CHECKING, Any

from rosenblatt.base.linear import Scorer
from rosenblatt.base.reporter import note
from rosenblatt.base.result import FitResult
from rosenblatt.base.text import ALL_DIGITS, number, vector
from rosenblatt.cli.console import print_table

if TYPE_CHECKING:  # Importing it would load the engine, which `inspect` does not need.
    from rosenblatt.engine.replay import Replay

MAX_STEPS = 10_000
STEP_COLUMNS = {
    "step": "step", "epoch": "epoch", "neuron": "neuron", "x": "x", "t": "t", "score": "score", "y": "y",
    "weight_change": "Δw", "bias_change": "Δb", "weights": "w", "bias": "b",
}  # fmt: skip
FORMULAS = {
    "sign": "t and y are −1 or +1. Δw = η(t − y)x and Δb = η(t − y)",
    "mistake": "t is −1 or +1. When t·score ≤ 0, Δw = ηtx and Δb = ηt",
    "adaline": "t is −1 or +1, and y is the score. Δw = η(t − y)x and Δb = η(t − y)",
    "sigmoid": "t is 0 or 1, and y = 1 / (1 + e^−score). Δw = η(t − y)x and Δb = η(t − y)",
}


def step_records(replay: "Replay") -> list[dict[str, Any]]:
    """One record for each step and neuron."""
    shown = min(replay.result.steps, MAX_STEPS)
    if shown < replay.result.steps:
        note(f"Only the first {shown:,} of {replay.result.steps:,} steps are listed.")
    return [
        {
            "step": step.number, "epoch": step.epoch, "neuron": k + 1, "x": step.x.tolist(),
            "t": int(step.t[k]), "score": float(step.scores[k]), "y": step.y[k].item(),
            "weight_change": step.change.weights[k].tolist(), "bias_change": float(step.change.biases[k]),
            "weights": step.after.weights[k].tolist(), "bias": float(step.after.biases[k]),
        }
        for step in replay.steps(range(1, shown + 1))
        for k in range(len(step.t))
    ]  # fmt: skip


def print_steps(replay: "Replay", exact: bool) -> None:
    """Print the starting weights, then a line for each step and neuron."""
    digits, first = ALL_DIGITS if exact else 6, replay.first
    if formula := FORMULAS.get(replay.rule.name):
        print(f"{formula}, with η = {number(replay.rule.rate, digits)}.")
    columns = {key: title for key, title in STEP_COLUMNS.items() if key != "neuron" or len(first.biases) > 1}
    starts = [
        {"step": "start", "neuron": k + 1, "weights": weights.tolist(), "bias": float(bias)}
        for k, (weights, bias) in enumerate(zip(first.weights, first.biases, strict=True))
    ]

    def written(value: str | float | list[float]) -> str:
        if isinstance(value, list):
            return vector(value, digits)
        return value if isinstance(value, str) else number(value, digits)

    rows = [[written(record.get(key, "")) for key in columns] for record in starts + step_records(replay)]
    print_table([list(columns.values()), *rows], left=0)
    print()


def note_if_rounded(exact: bool, result: FitResult[Scorer]) -> None:
    """Say so if floats replaced exact arithmetic, unless the rule has a loss and so ignores ties."""
    if not exact and not len(result.losses):
        note("The numbers are too long to work exactly, so floats were used: a tie may differ from paper.")
