"""The `rosenblatt` command. Each command has a file, and imports the heavy libraries only when it runs."""

import atexit
import gc
import os
import signal
import sys
from typing import Annotated

import typer

from rosenblatt.base.reporter import reporting_to, separately
from rosenblatt.cli import evaluate, export, gate, inspect, play, predict, sample, separable, tag, train
from rosenblatt.cli.console import install_ascii_fallback
from rosenblatt.cli.streams import guarded_streams
from rosenblatt.cli.terminal import Terminal, interrupt

app = typer.Typer(
    help="The perceptron toolkit: train it, watch it learn, prove whether it can.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command(short_help="Teach a truth table to a neuron, a circuit or a network.")(gate.gate)
app.command(short_help="Write a page on which students place the points.")(play.play)
app.command()(train.train)
app.command(short_help="Prove whether a line can separate the classes.")(separable.separable)
app.command(short_help="Write each row's predicted class.")(predict.predict)
app.command()(evaluate.evaluate)
app.command(short_help="Show a saved model's leading columns and weights.")(inspect.inspect)
app.command(short_help="Write a linear model as one plain Python file.")(export.export)
app.command()(sample.sample)
app.add_typer(tag.app, name="tag")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version  # slow to load

        print(f"rosenblatt {version('rosenblatt')}")
        raise typer.Exit


@app.callback()
def _shared_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def _tune_interpreter() -> None:
    # The libraries create a million long-lived objects. Garbage collection over them, during import and
    # again at exit, would take much of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # While another thread imports Numba, the reader must wait for the GIL after each call to Polars.
    sys.setswitchinterval(0.0002)
    # Idle BLAS threads would spin for 2²⁶ cycles, on the cores that are wanted for parsing.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")


def main(arguments: list[str] | None = None) -> None:
    """Run the command and exit. Without `arguments`, it reads the process's own and handles its signals."""
    install_ascii_fallback()
    if arguments is None:
        # Signals become exceptions, so that the usual clean-up removes any half-written file.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # A background job ignores it.
            signal.signal(signal.SIGINT, interrupt)
        _tune_interpreter()
    with guarded_streams(), Terminal() as terminal, reporting_to(terminal):
        try:
            with separately():
                # On Windows, Typer would expand every argument as a path, even the expression "~a & b".
                app(arguments, prog_name="rosenblatt", windows_expand_args=False, obj=terminal)
        finally:
            with separately():
                sys.stdout.flush()
