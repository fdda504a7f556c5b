"""The command `sample`."""

from json import dumps
from typing import Annotated

from typer import Argument

from rosenblatt.base.errors import InputError
from rosenblatt.base.files import check_format, check_outputs, write_whole
from rosenblatt.cli import options


def sample(
    name: Annotated[str, Argument(help="gaussians, moons, circles, xor, iris or breast-cancer.")],
    seed: options.Seed = 0,
    out: options.Out = None,
    json: options.Json = False,
) -> None:
    """Write a built-in data set as CSV."""
    from rosenblatt.read import samples

    check_outputs([], out=out)
    check_format(out, "json" if json else "csv")
    if name not in samples.SAMPLES:
        raise InputError(f"There is no sample {name!r}. Choose from {', '.join(samples.SAMPLES)}.")
    frame = samples.sample(name, seed)
    text = dumps(frame.to_dict(as_series=False)) + "\n" if json else frame.write_csv()
    write_whole([text], out, "the sample")
