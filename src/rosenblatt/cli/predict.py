from pathlib import Path
from typing import Annotated

from typer import Option

from rosenblatt.cli import options
from rosenblatt.cli.console import csv_output, speaking


def predict(
    model: options.ModelFile,
    data: options.Data,
    out: Annotated[Path | None, Option(help="Write to this file, not to standard output.")] = None,
    keep: Annotated[
        list[str] | None, Option(help="Columns to copy beside the prediction, such as an ID.")
    ] = None,
    json: options.Json = False,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    dates: options.Dates = None,
    sheet: options.Sheet = None,
) -> None:
    """Write each row's predicted class as CSV."""
    import shutil
    from contextlib import closing
    from dataclasses import replace
    from json import dumps

    import polars as pl

    from rosenblatt.errors import InputError
    from rosenblatt.files import ScratchFile
    from rosenblatt.model.file import load
    from rosenblatt.tables.table import ReadOptions
    from rosenblatt.text import spreadsheet_safe

    options.check_outputs([model, data], out=out)
    options.check_format(out, json)
    if keep and json:
        raise InputError("--keep adds columns to the CSV, so it cannot go with --json.")
    loaded = load(model)
    names = pl.Series(
        "prediction", [(str if json else spreadsheet_safe)(str(label)) for label in loaded.classes]
    )
    reading = ReadOptions(encoding, delimiter, header, decimal, dates, sheet)
    # Nothing is printed until every row has been read, so that an error leaves no half result in a pipe.
    with closing(ScratchFile("the predictions")) as pending:
        with speaking() as voice, loaded.open(data, reading) as table:
            kept = table.find_all(keep or [])
            as_typed = replace(table, batches=lambda numeric: table.batches(set(numeric) - set(kept)))
            for place, (batch, numbers) in enumerate(loaded.classify(as_typed, voice)):
                if json:
                    pending.write(
                        (
                            (", " if place else '{"predictions": [') + dumps(names[numbers].to_list())[1:-1]
                        ).encode()
                    )
                    continue
                copies = [
                    batch.cells[name].cast(pl.String).map_elements(spreadsheet_safe, pl.String)
                    .rename("input prediction" if name == "prediction" else spreadsheet_safe(name))
                    for name in kept
                ]  # fmt: skip
                pending.write(
                    pl.DataFrame([*copies, names[numbers]]).write_csv(include_header=not place).encode()
                )
        pending.write(b"]}\n" if json else b"")
        pending.file.seek(0)
        with csv_output(out) as output:
            shutil.copyfileobj(pending.file, output)
