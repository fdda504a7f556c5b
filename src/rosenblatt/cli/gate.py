from difflib import get_close_matches
from typing import Annotated, Any

from typer import Argument, Option

from rosenblatt.cli import options
from rosenblatt.cli.console import note, print_json, print_table
from rosenblatt.errors import InputError
from rosenblatt.text import number, weighted_sum

MOST_ROWS_PRINTED = 64
SECONDS_FOR_INTEGERS = 1.0


def gate(
    function: Annotated[
        str, Argument(help="and, or, not, nand, nor, xor, xnor, majority, or bits such as 0001.")
    ],
    inputs: Annotated[int | None, Option(help="How many inputs a named gate has. [default: 2]")] = None,
    rate: options.Rate = None,
    init: options.Init = None,
    order: options.Order = None,
    seed: options.Seed = 0,
    max_steps: options.MaxSteps = None,
    fires_at_zero: options.FiresAtZero = None,
    steps: options.Steps = False,
    gif: options.Gif = None,
    plot: options.Plot = None,
    json: options.Json = False,
) -> None:
    """Teach one neuron a truth table, by the textbook rule."""
    from dataclasses import replace

    from rosenblatt.cli.steps import note_if_rounded, print_steps, save_pictures, step_records
    from rosenblatt.model.diagnosis import diagnose_truth_table
    from rosenblatt.neuron import Neuron
    from rosenblatt.show.words import why_stopped

    options.check_outputs([], gif=gif, plot=plot)
    table = _truth_table(function, inputs)
    learning = options.textbook_options(rate, init, order, max_steps, fires_at_zero)
    neuron = Neuron(seed=seed, **learning).fit(table.rows, table.outputs, table.names)
    history, outputs = neuron.history, neuron.predict(table.rows)
    history.names = replace(history.names, title=table.title)
    learned = bool((outputs == table.outputs).all())
    note_if_rounded(neuron.exact)
    save_pictures(history, gif, plot)  # before printing, which a closed pipe cuts short
    smallest = _integer_weights(table)
    if json:
        result = {"learned": learned, "outputs": outputs.tolist(), "weights": neuron.weights.tolist()}
        result |= {"bias": neuron.bias, "updates": neuron.updates, "stop_reason": neuron.stop_reason}
        print_json(result | smallest | ({"steps": step_records(history.log)} if steps else {}))
    else:
        if steps:
            print_steps(history.log, neuron.exact)
        _print_truth(table, outputs)
        print(f"\n{'Learnt' if learned else 'Not learnt'}. The neuron fires when {neuron.equation}")
        print(f"With a threshold: {neuron.threshold_equation}")
        print(why_stopped(history.log.outcome))
        if smallest.get("integer_weights"):
            weights, threshold = smallest["integer_weights"].values()
            total = weighted_sum(weights, table.names)
            print(f"The smallest integer weights: {total} ≥ {number(threshold)}")
    if not learned and (diagnosis := diagnose_truth_table(table)):
        (note if json else print)(diagnosis.sentence)


def _integer_weights(table: Any) -> dict[str, Any]:
    """The JSON entry. It is absent if the time runs out, because null says that there are none."""
    from rosenblatt.logic.integers import integer_weights

    try:
        found = integer_weights(table.outputs, SECONDS_FOR_INTEGERS)
    except TimeoutError:
        note("The smallest integer weights were not found in time. In Python, integer_weights tries longer.")
        return {}
    return {"integer_weights": found and {"weights": list(found[0]), "threshold": found[1]}}


def _truth_table(function: str, inputs: int | None) -> Any:
    from rosenblatt.logic.truth import GATES, TruthTable

    name = function.strip().lower()
    if name in GATES:
        return TruthTable.of_gate(name, inputs)
    if not name.isdecimal():
        near = get_close_matches(name, list(GATES), n=1)
        hint = (
            f"Did you mean '{near[0]}'?" if near else f"Give one of {', '.join(GATES)}, or bits such as 0001."
        )
        raise InputError(f"There is no gate {function!r}. {hint}")
    table = TruthTable.of_bits(name)
    if inputs not in (None, len(table.names)):
        raise InputError(f"This truth table has {len(table.names)} inputs, but --inputs says {inputs}.")
    return table


def _print_truth(table: Any, outputs: Any) -> None:
    shown = zip(table.rows[:MOST_ROWS_PRINTED], outputs, table.outputs, strict=False)
    print(table.title)
    print_table(
        [
            [f"{table.written(row)} = {t}", "" if y == t else f"but the neuron gives {y}"]
            for row, y, t in shown
        ],
        2,
    )
    if len(outputs) > MOST_ROWS_PRINTED:
        print(f"  … {int((outputs == table.outputs).sum()):,} of all {len(outputs):,} rows are right")
