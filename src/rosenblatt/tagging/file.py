"""A tagger's file: versioned JSON, of which loading builds only the plain values declared here."""

from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike, UpdateGuard
from rosenblatt.base.json_file import TAGGER_FORMAT, JsonFile, write_json
from rosenblatt.base.limits import MAX_TAG_WEIGHTS, MAX_TAGS, MAX_TOKEN_COLUMNS
from rosenblatt.base.linear import Linear
from rosenblatt.engine.viterbi import transitions_of
from rosenblatt.tagging.chain import Chain
from rosenblatt.tagging.features import PARTS, Features, Kind, attribute_names, shown

VERSION = 1
Weight = Annotated[float, Meta(ge=-1e30, le=1e30)]
Index = Annotated[int, Meta(ge=0, le=MAX_TAGS)]
Offset = Annotated[int, Meta(ge=-100, le=100)]


class Template(msgspec.Struct):
    """The features of one template, and their weights."""

    attributes: Annotated[list[tuple[str, Offset]], Meta(min_length=1, max_length=PARTS)]
    values: list[
        list[str | None]
    ]  # for each attribute, its value in each feature; None is beyond the sentence
    counts: list[Index]  # how many of the `tags` and `weights` belong to each feature
    tags: list[Index]
    weights: list[Weight]

    def __post_init__(self) -> None:
        if [len(values) for values in self.values] != [len(self.counts)] * len(self.attributes):
            raise ValueError("`values` must have a value for each attribute and feature")
        if not sum(self.counts) == len(self.tags) == len(self.weights):
            raise ValueError("`counts` must add up to the number of `tags` and of `weights`")


class TaggerFile(msgspec.Struct, kw_only=True):
    """The keys of the file, in order. `docs/tagging.md` says what each holds."""

    format: str = TAGGER_FORMAT
    version: int = VERSION
    tokens: Kind
    columns: Annotated[int, Meta(ge=1, le=MAX_TOKEN_COLUMNS)]
    tags: Annotated[list[Annotated[str, Meta(min_length=1)]], Meta(min_length=1, max_length=MAX_TAGS)]
    scheme: Literal["BIO", "IOB1", "BIOES"] | None
    label: str | None = None
    epochs: Annotated[int, Meta(ge=1)]
    seed: Annotated[int, Meta(ge=0)]
    biases: list[Weight]
    transitions: list[list[Weight]]
    templates: Annotated[list[Template], Meta(min_length=1)]
    words: dict[str, Annotated[dict[str, int], Meta(min_length=1)]]

    def __post_init__(self) -> None:
        tags, names = len(self.tags), attribute_names(self.columns)
        if len(set(self.tags)) != tags:
            raise ValueError("`tags` must all differ")
        if [len(row) for row in (self.biases, *self.transitions)] != [tags] * (tags + 1):
            raise ValueError("`biases` must have a weight for each tag, and `transitions` for each pair")
        if tags * sum(len(template.counts) for template in self.templates) > MAX_TAG_WEIGHTS:
            raise ValueError(f"`templates` need more than {MAX_TAG_WEIGHTS:,} weights")
        for template in self.templates:
            if max(template.tags, default=0) >= tags or any(
                name not in names for name, _ in template.attributes
            ):
                raise ValueError("`templates` must have only known tags and attributes")


def write_chain(
    model: Chain, epochs: int, seed: int, label: str | None, path: PathLike, guard: UpdateGuard | None
) -> None:
    features, templates = model.features, []
    texts = np.array([None, *features.values], object)
    for number, attributes in enumerate(features.templates):
        own = np.flatnonzero(features.keys[:, 0] == number)
        weights = model.linear.weights.T[own]
        values = texts[features.keys[own, 1 : 1 + len(attributes)].T].tolist()
        counts, tags = np.count_nonzero(weights, axis=1).tolist(), weights.nonzero()[1].tolist()
        templates.append(Template(attributes, values, counts, tags, _shortest(weights[weights != 0])))
    contents = TaggerFile(
        tokens=features.kind,
        columns=features.columns,
        tags=model.tags,
        scheme=model.scheme,  # type: ignore[arg-type]
        label=label,
        epochs=epochs,
        seed=seed,
        biases=_shortest(model.linear.biases),
        transitions=[_shortest(row) for row in transitions_of(model.linear.weights)],
        templates=templates,
        words=model.word_tags,
    )
    try:
        write_json(contents, path, guard, spaced=False)
    except UnicodeEncodeError as error:
        raise InputError(f"{path}: cannot be written: {shown(error.object)} is not valid Unicode.") from error


def _shortest(weights: Array) -> list[float]:
    """The shortest decimals that give these float32 weights again."""
    distinct, places = np.unique(weights, return_inverse=True)
    return list(distinct.astype(str).astype(float)[places].tolist())


def read_chain(file: JsonFile) -> tuple[Chain, int, int, str | None]:
    """The model, with its epochs, seed and label."""
    with file.decoding(VERSION):
        saved = msgspec.json.decode(file.text, type=TaggerFile)
        features = Features(
            saved.tokens, saved.columns, [template.attributes for template in saved.templates]
        )
        count = 1 + sum(len(template.counts) for template in saved.templates)
        weights = np.zeros((len(saved.tags), count + len(saved.tags)), np.float32, order="F")
        for number, template in enumerate(saved.templates):
            keys = np.zeros((len(template.counts), 1 + PARTS), np.int32)
            keys[:, 0] = number
            for part, values in enumerate(template.values, 1):
                keys[:, part] = features.value_numbers(values, grow=True)
            columns = features.numbers(keys, grow=True).repeat(template.counts)
            weights[template.tags, columns] = template.weights
        if features.count != count:
            raise ValueError("`templates` must not repeat a feature")
    transitions_of(weights)[:] = saved.transitions
    linear = Linear(weights, np.array(saved.biases, np.float32))
    model = Chain(features, saved.tags, linear, saved.scheme, saved.words)
    return model, saved.epochs, saved.seed, saved.label
