"""Writing a model's predictions for a table: as CSV, as JSON or as a workbook."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import polars as pl

from rosenblatt.base.checks import BOOL, listed
from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike, check_format, check_outputs, write_now, write_whole
from rosenblatt.base.reporter import keeping_warnings, note, option
from rosenblatt.base.spool import Spool
from rosenblatt.base.text import count, spreadsheet_safe
from rosenblatt.features.matching import MatchedTable, open_matched
from rosenblatt.model.answers import Answerer, Answers, Wanted
from rosenblatt.model.model import Model, load
from rosenblatt.model.pipeline import Pipeline
from rosenblatt.read.open import paths_among
from rosenblatt.read.options import Data
from rosenblatt.read.several import sources_of

_CSV_RECORD = re.compile(r'(?:[^"\n]++|"[^"]*+")*+\n')


def predict(
    model: Model | PathLike,
    data: Data,
    out: PathLike | None = None,
    *,
    keep: str | int | Sequence[str | int] | None = None,
    keep_all: bool = False,
    probabilities: bool = False,
    threshold: float | None = None,
    explain: bool = False,
    json: bool = False,
    **reading: Any,
) -> None:
    """Write each row's predicted class, as the command `predict` does. `Model.predict` returns them instead.

    Parameters
    ----------
    model : Model or path
    data : path, list of paths, "-" for standard input, or a frame
    out : path, optional
        A workbook if it ends in .xlsx, and otherwise CSV. By default, standard output. On a terminal,
        control characters are escaped.
    keep : column or list of columns, optional
        Columns to copy beside the prediction, such as an ID.
    keep_all : bool
        Copy every column.
    probabilities, explain : bool
        Add the probability of each class; add the score, and the columns that count most in it.
    threshold : float, optional
        Predict the second of two classes where its probability reaches this. By default, the model decides.
    json : bool
        Write one JSON object.
    **reading
        How to read a file, as for `Model.predict`.

    Examples
    --------
    >>> import rosenblatt
    >>> rosenblatt.predict(rosenblatt.train("iris"), "iris", "answers.xlsx", keep_all=True)
    """
    BOOL.check(keep_all=keep_all, probabilities=probabilities, explain=explain, json=json)
    wanted, warnings = Wanted(listed(keep), keep_all, probabilities, explain, threshold), list[str]()
    with keeping_warnings(warnings):
        write_predictions(model, data, out, wanted, reading, warnings if json else None)


def write_predictions(
    model: Model | PathLike,
    data: Data,
    out: PathLike | None,
    wanted: Wanted,
    reading: Mapping[str, Any],
    json_warnings: list[str] | None,
) -> Pipeline:
    """Returns what answered. With `json_warnings`, the list in which warnings gather, it writes JSON."""
    is_json = json_warnings is not None
    check_outputs(paths_among([model, *sources_of(data)]), out=out)
    check_format(out, *(["json"] if is_json else ["csv", "xlsx"]))
    if is_json and (wanted.keep or wanted.keep_all):
        keep = option("keep") if wanted.keep else option("keep_all")
        raise InputError(f"{keep} adds columns to the CSV, so it cannot go with {option('json')}.")
    pipeline = (model if isinstance(model, Model) else load(model)).pipeline
    answerer, live = Answerer(pipeline, wanted), out is None and not is_json
    with open_matched(data, reading, pipeline.schema, pipeline.encoder, live, wanted.keep_all) as matched:
        if json_warnings is not None:
            write_whole(_as_json(pipeline, answerer.answers(matched), json_warnings), out, "the predictions")
        elif out is not None and Path(out).suffix.lower() == ".xlsx":
            from rosenblatt.model.excel import write_workbook  # its library is loaded only now

            write_workbook(answerer, matched, out)
        elif matched.table.origin.is_paused:
            _answer_as_they_come(answerer, matched)
        else:
            write_whole(_csv_text(answerer, matched), out, "the predictions")
    return pipeline


def _csv_text(answerer: Answerer, matched: MatchedTable) -> Iterator[str]:
    yield _csv_header(answerer, matched)
    yield from (text for text, _ in _csv_batches(answerer, matched))


def _csv_batches(answerer: Answerer, matched: MatchedTable) -> Iterator[tuple[str, int]]:
    """Each batch's answers, and their number. A pipe gets an empty line for each line that is no row."""
    kept = answerer.kept(matched)
    for batch, X in matched.batches(kept):
        text = "".join(_csv_rows(answerer, answers) for answers in answerer.answers_for(batch, X, kept))
        if matched.table.live and batch.skipped:
            records = dict(zip(batch.lines.tolist(), _CSV_RECORD.findall(text), strict=True))
            text = "".join(records.get(line, "\n") for line in sorted([*records, *batch.skipped]))
        yield text, len(batch)


def _answer_as_they_come(answerer: Answerer, matched: MatchedTable) -> None:
    """Our header goes first, so that a header line gets its answer like any other."""
    write_now(_csv_header(answerer, matched))
    rows = 0
    try:
        for text, answered in _csv_batches(answerer, matched):
            write_now(text)
            rows += answered
    except InputError:
        if rows:
            note(f"Answered {count(rows, 'row')} before this error.")
        raise


def _csv_header(answerer: Answerer, matched: MatchedTable) -> str:
    return as_csv([pl.Series([name]) for name in answerer.header(matched)])


def _csv_rows(answerer: Answerer, answers: Answers) -> str:
    return as_csv([column.cast(pl.String) for column in answers.kept] + answerer.columns(answers))


def as_csv(columns: list[pl.Series]) -> str:
    """Rows with no header, in which no text would run as a formula."""
    numbered = {str(place): _safe(column) for place, column in enumerate(columns)}
    return pl.DataFrame(numbered).write_csv(include_header=False)


def _safe(column: pl.Series) -> pl.Series:
    if column.dtype != pl.String:
        return column
    cells = column.drop_nulls().unique().to_list()
    changed = {cell: safe for cell in cells if (safe := spreadsheet_safe(cell)) != cell}
    return column.replace(changed) if changed else column


def _as_json(pipeline: Pipeline, parts: Iterator[Answers], warnings: list[str]) -> Iterator[str]:
    """`warnings` is read last, so it may grow meanwhile. The lists wait on disk for their turn."""
    with ExitStack() as scratch:
        lists: dict[str, Spool[str]] = defaultdict(lambda: scratch.enter_context(closing(Spool[str]())))
        for answers in parts:
            lists["predictions"].append(json.dumps(answers.predictions.to_list()))
            if answers.probabilities is not None:
                lists["probabilities"].append(json.dumps(answers.probabilities.tolist()))
            if answers.explanations is not None:
                lists["explanations"].append(json.dumps(answers.explanations))
        yield "{"
        for key, pieces in lists.items():
            yield f'"{key}": ['
            yield from (", " * bool(place) + piece[1:-1] for place, piece in enumerate(pieces))
            yield "], "
    classes = {"classes": [str(name) for name in pipeline.schema.classes]} if "probabilities" in lists else {}
    yield json.dumps(classes | {"warnings": warnings})[1:] + "\n"
