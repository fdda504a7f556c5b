"""`gate --hidden`."""

from rosenblatt.cli.lesson import Lesson, layer_records, verdict
from rosenblatt.engine.network import train_network
from rosenblatt.engine.values import winners
from rosenblatt.errors import InputError
from rosenblatt.logic.truth import TruthTable, hidden_names
from rosenblatt.show.curved import CurvedHistory
from rosenblatt.show.names import Names
from rosenblatt.show.words import STOPPED
from rosenblatt.text import count, weighted_sum

MOST_INPUTS, MOST_HIDDEN = 10, 256
DIGITS = 6


def teach_network(table: TruthTable, hidden: int, seed: int, record: bool) -> Lesson:
    if len(table.names) > MOST_INPUTS:
        raise InputError(f"--hidden takes at most {MOST_INPUTS} inputs, not {len(table.names)}.")
    if hidden > MOST_HIDDEN:
        raise InputError(f"--hidden takes at most {MOST_HIDDEN} neurons, not {hidden:,}.")
    rows = table.rows.astype(float)
    course = train_network(rows, table.outputs, 2, hidden=hidden, seed=seed, record=record)
    network, names = course.model, hidden_names(hidden, table.names)
    outputs, epochs = winners(network.scores(rows)), len(course.mistakes)
    records, (last,) = layer_records(network.first), layer_records(network.output)
    lines = [
        f"{verdict(table, outputs)} The network has {count(hidden, 'sigmoid neuron')}.",
        *(
            f"  {name} = sigmoid({weighted_sum(neuron['weights'], table.names, neuron['bias'], DIGITS)})"
            for name, neuron in zip(names, records, strict=True)
        ),
        f"  The output fires when {weighted_sum(last['weights'], names, last['bias'], DIGITS)} > 0",
        f"Stopped after {count(epochs, 'epoch')} and {count(course.restarts, 'restart')}: "
        f"{STOPPED[course.reason]}.",
    ]
    history = CurvedHistory(rows, table.outputs, course, Names(table.names, ["0", "1"], table.title))
    return Lesson(
        "network", table, outputs, network.output, epochs, course.reason, history, lines,
        {"hidden": records, "restarts": course.restarts},
        advice="" if (outputs == table.outputs).all() else "Try more hidden neurons, or --circuit.",
    )  # fmt: skip
