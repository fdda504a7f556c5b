"""The model file: versioned JSON. Loading builds only the plain values named here, and runs no code."""

import json
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args, get_origin

import numpy as np

from rosenblatt.engine.course import Layered, Scorer
from rosenblatt.engine.values import Array, Linear, neuron_count
from rosenblatt.errors import InputError
from rosenblatt.files import PathLike, replacing
from rosenblatt.model.model import Model
from rosenblatt.tables.columns import KINDS, Column, FreeText, Indexed
from rosenblatt.tables.encode import Encoder
from rosenblatt.tables.limits import HIGHEST_FEATURE_INDEX

FORMAT, VERSION = "rosenblatt-model", 1


def save(model: Model, path: PathLike) -> None:
    columns = [
        {"kind": column.kind, **{part.name: getattr(column, part.name) for part in fields(column)}}
        for column in model.encoder.columns
    ]
    contents = {
        "format": FORMAT,
        "version": VERSION,
        "model": model.kind,
        "label": model.label,
        "classes": model.classes,
        "training": model.training,
        "table": {"columns": model.columns, "named": model.named, "left_out": model.encoder.left_out},
        "columns": columns,
        "features": model.encoder.features,
        "fires_at_zero": model.fires_at_zero,
        "exact": model.exact,
        "learnt": _plain(model.learnt),
    }
    # One key a line keeps the file readable without giving every weight a line of its own.
    lines = (
        f'  "{key}": {json.dumps(value, ensure_ascii=False, allow_nan=False)}'
        for key, value in contents.items()
    )
    with replacing(path) as scratch:
        scratch.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def _plain(learnt: Any) -> dict[str, Any]:
    if isinstance(learnt, Linear):
        return {"weights": learnt.weights.tolist(), "biases": learnt.biases.tolist()}
    if isinstance(learnt, Layered):
        return {"first": _plain(learnt.first), "output": _plain(learnt.output)}
    return dict(learnt.to_plain())


def load(path: PathLike) -> Model:
    """Open a model saved by `rosenblatt train --out` or `Model.save`."""
    try:
        contents = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: this is not a model file, or it is cut short ({error}).") from error
    if not isinstance(contents, dict) or contents.get("format") != FORMAT:
        raise InputError(f"{path}: this is not a rosenblatt model file.")
    version = contents.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"{path}: its format, version {version}, is newer than our {VERSION}. Upgrade rosenblatt."
        )
    try:
        _require(version == VERSION, "version")
        return _model(contents)
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: the model file is damaged: {cause}.") from error


def _model(contents: dict[str, Any]) -> Model:
    table, classes = contents["table"], contents["classes"]
    encoder = Encoder([_column(entry) for entry in contents["columns"]], _typed(table, "left_out", dict))
    _require(bool(encoder.columns) and contents["features"] == encoder.features, "features")
    _require(
        len(encoder.columns) == 1 or not any(isinstance(one, Indexed) for one in encoder.columns), "columns"
    )
    centers, scales = encoder.units()
    _require(centers.shape == scales.shape == (len(encoder.features),) and bool((scales > 0).all()), "scale")
    _require(
        isinstance(classes, list) and all(isinstance(label, str | int | float) for label in classes),
        "classes",
    )
    _require(len(set(classes)) == len(classes) > 1, "classes")
    columns = _typed(table, "columns", list[str])
    _require(encoder.reads_libsvm or {column.name for column in encoder.columns} <= set(columns), "columns")
    learnt = _LOADERS[contents["model"]](
        contents["learnt"], neuron_count(len(classes)), len(encoder.features)
    )
    label, training = _typed(contents, "label", str), _typed(contents, "training", dict)
    ties = _typed(contents, "fires_at_zero", bool), _typed(contents, "exact", bool)
    named = _typed(table, "named", bool)
    return Model(contents["model"], learnt, encoder, classes, label, columns, named, *ties, training)


def _column(entry: dict[str, Any]) -> Column:
    kind = KINDS[entry["kind"]]
    column = kind(*(_typed(entry, part.name, part.type) for part in fields(kind)))
    for key in entry.keys() & {"flags", "values", "terms", "indices"}:
        _require(len(set(entry[key])) == len(entry[key]), key)
    _require(bool(column.features()), column.name)
    if isinstance(column, FreeText):
        _require(len(column.terms) == len(column.rarities) and min(column.rarities) > 0, "rarities")
    if isinstance(column, Indexed):
        _require(all(0 <= index <= HIGHEST_FEATURE_INDEX for index in column.indices), "indices")
    return column


def _linear(learnt: dict[str, Any], neurons: int, features: int) -> Linear:
    return Linear(_array(learnt, "weights", (neurons, features)), _array(learnt, "biases", (neurons,)))


def _network(learnt: dict[str, Any], neurons: int, features: int) -> Scorer:
    from rosenblatt.engine.network import Network

    hidden = len(learnt["first"]["biases"])
    return Network(_linear(learnt["first"], hidden, features), _linear(learnt["output"], neurons, hidden))


def _kernel(learnt: dict[str, Any], neurons: int, features: int) -> Scorer:
    from rosenblatt.engine.kernel import KernelModel

    return KernelModel.from_plain(learnt, neurons, features)


_LOADERS: dict[str, Callable[[dict[str, Any], int, int], Scorer]] = {
    "perceptron": _linear,
    "neuron": _linear,
    "network": _network,
    "kernel": _kernel,
}


def _array(holder: dict[str, Any], key: str, shape: tuple[int, ...]) -> Array:
    array = np.array(holder[key], dtype=np.float64)
    _require(array.shape == shape and bool(np.isfinite(array).all()), key)
    return array


def _typed(holder: dict[str, Any], key: str, kind: Any) -> Any:
    value, is_list = holder[key], get_origin(kind) is list
    _require(not is_list or isinstance(value, list), key)
    items, kind = (value, get_args(kind)[0]) if is_list else ([value], kind)
    _require(all(isinstance(item, int | float if kind is float else kind) for item in items), key)
    _require(kind is not float or bool(np.isfinite(np.array(items, dtype=np.float64)).all()), key)
    return value


def _require(holds: bool, key: str) -> None:
    if not holds:
        raise ValueError(f"'{key}' is not as it should be")
