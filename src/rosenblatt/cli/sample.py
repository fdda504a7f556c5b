from json import dumps
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rosenblatt.cli import options
from rosenblatt.cli.console import csv_output
from rosenblatt.errors import InputError


def sample(
    name: Annotated[
        str, Argument(help="gaussians, moons, circles, xor, iris or breast-cancer.", show_default=False)
    ],
    seed: options.Seed = 0,
    out: Annotated[Path | None, Option(help="Write to this file, not to standard output.")] = None,
    json: options.Json = False,
) -> None:
    """Write a built-in data set as CSV."""
    from rosenblatt.tables import samples

    options.check_outputs([], out=out)
    options.check_format(out, json)
    if name not in samples.SAMPLES:
        raise InputError(f"There is no sample {name!r}. Choose from {', '.join(samples.SAMPLES)}.")
    frame = samples.sample(name, seed)
    with csv_output(out) as output:
        output.write((dumps(frame.to_dict(as_series=False)) + "\n" if json else frame.write_csv()).encode())
