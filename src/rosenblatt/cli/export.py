"""The command `export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from rosenblatt.base.files import check_outputs
from rosenblatt.cli import options


def export(
    model: options.ModelFile,
    out: Annotated[Path, Option(metavar="FILE", help="The Python file to write, such as scorer.py.")],
) -> None:
    """Write a linear model as one Python file that needs only the standard library."""
    from rosenblatt.model.model import load

    check_outputs([model], out=out)
    load(model).export(out)
