from typing import Annotated

from typer import Argument, Option

from rosenblatt.cli import options
from rosenblatt.cli.failures import Failures
from rosenblatt.errors import InputError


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
    json: options.Json = False,
) -> None:
    """Teach a truth table to one neuron, a circuit of neurons or a sigmoid network."""
    from rosenblatt.cli.lesson import print_lesson
    from rosenblatt.cli.steps import save_pictures
    from rosenblatt.logic.function import truth_table

    options.check_outputs([], gif=gif, html=html, plot=plot)
    table, pictures = truth_table(function, inputs), [gif, html, plot]
    learning = options.textbook_options(rate, init, order, max_steps, fires_at_zero)
    if hidden is not None:
        from rosenblatt.cli.gate_network import teach_network

        _refuse_with_hidden(circuit, [*learning, *(["steps"] if steps else [])], fires_at_zero)
        lesson = teach_network(table, hidden, seed, record=any(pictures))
    elif circuit:
        from rosenblatt.cli.gate_circuit import teach_circuit

        lesson = teach_circuit(table, learning | {"seed": seed}, steps, record=any(pictures))
    else:
        from rosenblatt.cli.gate_neuron import teach_neuron

        lesson = teach_neuron(table, learning | {"seed": seed}, steps)
    with Failures() as failures:
        save_pictures(lesson.history, pictures, failures)
        with failures.step():
            print_lesson(lesson, json)


def _refuse_with_hidden(circuit: bool, textbook: list[str], fires_at_zero: bool | None) -> None:
    if circuit:
        raise InputError("--hidden and --circuit do not go together: a circuit chooses its own neurons.")
    if textbook:
        option = textbook[0].replace("_", "-")
        option = f"no-{option}" if option == "fires-at-zero" and not fires_at_zero else option
        raise InputError(f"--{option} is for the textbook rule, and --hidden learns by backpropagation.")
