"""Printing a run: its steps, as they are worked on paper."""

from typing import TYPE_CHECKING, Any

from rosenblatt.base.linear import Scorer
from rosenblatt.base.reporter import note
from rosenblatt.base.result import FitResult
from rosenblatt.base.text import ALL_DIGITS, number, rounded_as_on_paper
from rosenblatt.cli.console import print_table
from rosenblatt.show.words import Language, Phrase, Text, say

if TYPE_CHECKING:  # Importing it would load the engine, which `inspect` does not need.
    from rosenblatt.engine.replay import Replay

MAX_STEPS = 10_000
STEP_COLUMNS: dict[str, Text] = {
    "step": Phrase("step"), "epoch": Phrase("epoch"), "neuron": Phrase("neuron"), "x": "x", "t": "t",
    "score": Phrase("score"), "y": "y",
    "weight_change": "Δw", "bias_change": "Δb", "weights": "w", "bias": "b",
}  # fmt: skip


def step_records(replay: "Replay", lang: Language = "en") -> list[dict[str, Any]]:
    """One record for each step and neuron."""
    shown = min(replay.result.steps, MAX_STEPS)
    if shown < replay.result.steps:
        note(say(Phrase("firstSteps", shown, replay.result.steps), lang))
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


def print_steps(replay: "Replay", lang: Language = "en") -> None:
    """Print the starting weights, then a line for each step and neuron."""

    def written(value: str | float | list[float]) -> str:
        if isinstance(value, list):
            return f"({', '.join(map(written, value))})"
        if isinstance(value, str):
            return value
        return number(rounded_as_on_paper(value, replay.digits or ALL_DIGITS), ALL_DIGITS)

    first, rule = replay.first, replay.rule
    if rule.name != "step":
        print(
            say(Phrase(f"output_{rule.name}"), lang),
            say(Phrase(f"formula_{rule.name}", written(rule.rate)), lang),
        )
    columns = {key: title for key, title in STEP_COLUMNS.items() if key != "neuron" or len(first.biases) > 1}
    start = say(Phrase("startingRow"), lang)
    records = [
        {"step": start, "neuron": k + 1, "weights": weights.tolist(), "bias": float(bias)}
        for k, (weights, bias) in enumerate(zip(first.weights, first.biases, strict=True))
    ] + step_records(replay, lang)
    rows = [[written(record.get(key, "")) for key in columns] for record in records]
    print_table([[say(title, lang) for title in columns.values()], *rows], left=0)
    print()


def note_if_rounded(exact: bool, result: FitResult[Scorer], lang: Language = "en") -> None:
    """Say so if floats replaced exact arithmetic, unless the rule has a loss and so ignores ties."""
    if not exact and not len(result.losses):
        note(say(Phrase("usedFloats"), lang))
