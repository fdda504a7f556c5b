"""Writing a linear model as one Python file: the package's own one-row code, and then the model's data."""

import ast
import inspect
import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from graphlib import TopologicalSorter
from importlib import import_module
from pathlib import Path
from typing import Any

from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike, check_outputs, is_pipe, replacing
from rosenblatt.base.reporter import option
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.pipeline import Pipeline
from rosenblatt.model.scorer import plain_data

ROOT_MODULE = "rosenblatt.model.scorer"
STAND_INS = {"warn": "warnings"}  # our names that the exported file takes from the standard library
HEADING = '''"""A linear model, written by `rosenblatt export`. It needs only Python 3.11 or later.

    predict_one(row)          the class of a dict {column: value}
    predict_proba_one(row)    {class: probability}
    classes

The code comes first, and the model's data is at the end.
"""
'''
ENDING = """_scorer = RowScorer(MODEL)
classes = _scorer.classes
predict_one = _scorer.predict_one
predict_proba_one = _scorer.predict_proba_one
"""


def write_scorer(pipeline: Pipeline, path: PathLike) -> None:
    if not KINDS[pipeline.kind].linear:
        raise InputError(
            f"Only a linear model can be exported, and this is a {pipeline.kind} model. "
            f"Train one with {option('model', 'perceptron')}."
        )
    check_outputs([], out=path)
    if Path(path).suffix != ".py" and not is_pipe(path):
        raise InputError(f"{option('out', str(path))}: this writes Python, so end the name in .py.")
    # JSON loads far faster than Python's literals, and inside `repr` no name or word can become code.
    data = "".join(f"    {line!r}\n" for line in _json_lines(plain_data(pipeline)))
    source = f"{HEADING}\n{_code()}\n\n\n# The model.\n\nMODEL = json.loads(\n{data})\n{ENDING}"
    with replacing(path) as scratch:
        scratch.write_bytes(source.encode())


def _code() -> str:
    """The definition of `RowScorer` and of all that it needs, module by module."""
    needed = _Definitions()
    needed.add(ROOT_MODULE, "RowScorer")
    sections = ["\n".join(sorted(needed.imports))]
    for module in TopologicalSorter(needed.uses).static_order():
        lines, tree = _parsed(module)
        section, end = f"# ---- {module}\n", 0
        for number, statement in enumerate(tree.body):
            # A statement takes along the comments and blank lines above it.
            start, end = end, statement.end_lineno or 0
            if (module, number) in needed.statements:
                section += "".join(lines[start:end])
        sections.append(section.strip())
    return "\n\n\n".join(sections)


@cache
def _parsed(module: str) -> tuple[list[str], ast.Module]:
    source = inspect.getsource(import_module(module))
    return [line + "\n" for line in source.split("\n")], ast.parse(source)


class _Definitions:
    """The top-level statements that some names depend on. They will share one namespace."""

    def __init__(self) -> None:
        self.imports = {"import json"}
        self.statements: set[tuple[str, int]] = set()  # each as its module and its number there
        self.uses: defaultdict[str, list[str]] = defaultdict(list)  # the modules that each imports from

    def add(self, module: str, name: str) -> None:
        """Add whatever binds this name in the module, and then the names that it mentions."""
        self.uses.setdefault(module, [])
        for number, statement in enumerate(_parsed(module)[1].body):
            if name not in _bound_names(statement) or (module, number) in self.statements:
                continue
            if isinstance(statement, ast.Import):
                self.imports.add(f"import {name}")
            elif isinstance(statement, ast.ImportFrom):
                source = STAND_INS.get(name, str(statement.module))
                if source.startswith("rosenblatt."):
                    self.uses[module].append(source)
                    self.add(source, name)
                else:
                    self.imports.add(f"from {source} import {name}")
            else:
                self.statements.add((module, number))
                for used in sorted({node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}):
                    self.add(module, used)


@cache
def _bound_names(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.FunctionDef() | ast.ClassDef():
            return {statement.name}
        case ast.Import() | ast.ImportFrom():
            return {alias.asname or alias.name for alias in statement.names}
        case ast.Assign():
            targets = statement.targets
        case ast.AnnAssign() | ast.AugAssign():
            targets = [statement.target]
        case _:
            targets = []
    return {node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)}


def _json_lines(model: dict[str, Any]) -> Iterator[str]:
    """A line for each key, column and neuron."""
    for number, (key, value) in enumerate(model.items()):
        opening = ", " if number else "{"
        if key in ("columns", "weights"):
            yield f'{opening}"{key}": ['
            yield from (f"{', ' if n else '  '}{_json(item)}" for n, item in enumerate(value))
            yield "]"
        else:
            yield f'{opening}"{key}": {_json(value)}'
    yield "}"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=list)
