"""The command `gate`."""

from typing import Annotated

from typer import Argument, Option

from rosenblatt.base.errors import InputError
from rosenblatt.base.files import check_outputs
from rosenblatt.base.reporter import option
from rosenblatt.cli import options


def gate(
    function: Annotated[
        str,
        Argument(
            help="and, or, not, nand, nor, xor, xnor, majority, bits such as 0001, "
            'or an expression such as "a and not b".'
        ),
    ],
    inputs: Annotated[int | None, Option(help="How many inputs a named gate has. [default: 2]")] = None,
    circuit: Annotated[
        bool, Option("--circuit", help="Wire learnt neurons together, which works for any truth table.")
    ] = False,
    hidden: Annotated[
        int | None, Option(min=1, help="Train this many sigmoid neurons and an output, by backpropagation.")
    ] = None,
    rule: options.Rule = None,
    rate: options.Rate = None,
    init: options.Init = None,
    order: options.Order = None,
    seed: options.Seed = 0,
    max_steps: options.MaxSteps = None,
    fires_at_zero: options.FiresAtZero = None,
    steps: options.Steps = False,
    gif: options.Gif = None,
    html: options.Html = None,
    plot: options.Plot = None,
    lang: options.Lang = None,
    json: options.Json = False,
) -> None:
    """Teach a truth table to one neuron, a circuit of neurons or a sigmoid network."""
    from rosenblatt.cli.gate_report import GateReport
    from rosenblatt.logic.function import truth_table

    check_outputs([], gif=gif, html=html, plot=plot)
    pictures = [path for path in (gif, html, plot) if path]
    report = GateReport(truth_table(function, inputs), pictures, steps, json, lang)
    learning = options.textbook_options(rate, init, order, max_steps, fires_at_zero, rule)
    if hidden is not None:
        if circuit:
            raise InputError("--hidden and --circuit do not go together: a circuit chooses its own neurons.")
        given = [option(name, value) for name, value in learning.items()]
        if steps:
            given.append(option("steps", True))
        if given:
            raise InputError(f"{given[0]} is for the textbook rule; --hidden uses backpropagation.")
        report.network(hidden, seed)
    elif circuit:
        report.circuit(learning | {"seed": seed})
    else:
        report.neuron(learning | {"seed": seed})
