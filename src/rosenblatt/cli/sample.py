"""The command `sample`."""

from json import dumps
from typing import Annotated

from typer import Argument

from rosenblatt.base.errors import InputError
from rosenblatt.base.files import check_format, check_outputs, write_whole
from rosenblatt.cli import options


def sample(
    name: Annotated[
        str, Argument(help="gaussians, moons, circles, xor, iris, breast-cancer, digits or names.")
    ],
    seed: options.Seed = 0,
    out: options.Out = None,
    json: options.Json = False,
) -> None:
    """Write a built-in data set as CSV, or the corpus `names` as CoNLL columns."""
    from rosenblatt.read import samples
    from rosenblatt.tagging.sample import SAMPLE, sample_text

    check_outputs([], out=out)
    if name == SAMPLE:
        if json:
            raise InputError(f"{SAMPLE!r} is a corpus, which is not written as JSON.")
        check_format(out, "txt", "tsv")
        return write_whole([sample_text(seed)], out, "the sample")
    check_format(out, "json" if json else "csv")
    if name not in samples.SAMPLES:
        raise InputError(f"There is no sample {name!r}. Choose from {', '.join([*samples.SAMPLES, SAMPLE])}.")
    frame = samples.sample(name, seed)
    text = dumps(frame.to_dict(as_series=False)) + "\n" if json else frame.write_csv()
    write_whole([text], out, "the sample")
