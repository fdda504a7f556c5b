"""Writing a linear model as one Python file: the package's own one-row modules, and then the model's data."""

import ast
import json
from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike, check_outputs, is_pipe, replacing
from rosenblatt.base.reporter import option
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.schema import Schema
from rosenblatt.model.classifier import Classifier
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.serving import plain_data

# Each comes after those that it imports from. They share one namespace, so no two may define the same name.
MODULES = [
    "base/errors.py",
    "base/spellings.py",
    "features/values.py",
    "features/characters.py",
    "features/words.py",
    "features/row_cells.py",
    "features/row.py",
    "model/scorer.py",
]
HEADING = '''"""A linear model, written by `rosenblatt export`. It needs only Python 3.11 or later.

    predict_one(row)          the class of a dict {column: value}
    predict_proba_one(row)    {class: probability}
    classes

The code comes first, and the model's data is at the end.
"""
'''
ENDING = """_scorer = Scorer(MODEL)
classes = _scorer.classes
predict_one = _scorer.predict_one
predict_proba_one = _scorer.predict_proba_one
"""


def write_scorer(kind: str, schema: Schema, encoder: Encoder, classifier: Classifier, path: PathLike) -> None:
    if not KINDS[kind].linear:
        raise InputError(
            f"Only a linear model can be exported, and this is a {kind} model. "
            f"Train one with {option('model', 'perceptron')}."
        )
    check_outputs([], out=path)
    if Path(path).suffix != ".py" and not is_pipe(path):
        raise InputError(f"{option('out', str(path))}: this writes Python, so end the name in .py.")
    # JSON loads far faster than Python's literals, and inside `repr` no name or word can become code.
    data = "".join(f"    {line!r}\n" for line in _json_lines(plain_data(schema, encoder, classifier)))
    source = f"{HEADING}\n{_code()}\n\n\n# The model.\n\nMODEL = json.loads(\n{data})\n{ENDING}"
    with replacing(path) as scratch:
        scratch.write_bytes(source.encode())


def _code() -> str:
    """The modules' imports from the standard library, and then their code."""
    modules, names, sections = {"json"}, defaultdict(set, warnings={"warn"}), []
    for path in MODULES:
        source = files("rosenblatt").joinpath(path).read_text(encoding="utf-8")
        tree = ast.parse(source)
        end = tree.body[0].end_lineno  # of the docstring, and then of the last import
        for statement in tree.body:
            if isinstance(statement, ast.Import):
                modules.update(alias.name for alias in statement.names)
                end = statement.end_lineno
            elif isinstance(statement, ast.ImportFrom):
                if not str(statement.module).startswith("rosenblatt."):
                    names[str(statement.module)].update(alias.name for alias in statement.names)
                end = statement.end_lineno
        about = "".join(f"# {line}".rstrip() + "\n" for line in str(ast.get_docstring(tree)).split("\n"))
        sections.append(f"# ---- rosenblatt/{path}\n{about}\n" + "\n".join(source.split("\n")[end:]).strip())
    imports = [f"import {module}" for module in sorted(modules)]
    imports += [f"from {module} import {', '.join(sorted(names[module]))}" for module in sorted(names)]
    return "\n\n\n".join(["\n".join(imports), *sections])


def _json_lines(model: dict[str, Any]) -> Iterator[str]:
    """A line for each key, column and neuron."""
    for place, (key, value) in enumerate(model.items()):
        start = f'{", " if place else "{"}"{key}": '
        if key in ("columns", "weights"):
            yield start + "["
            yield from (f"  {_json(item)}{',' * (n < len(value))}" for n, item in enumerate(value, 1))
            yield "]"
        else:
            yield start + _json(value)
    yield "}"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=list)
