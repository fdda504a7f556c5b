"""The commands `tag train`, `tag predict` and `tag evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Option, Typer

from rosenblatt.cli import options
from rosenblatt.cli.console import print_json

app = Typer(
    help="Tag the words of sentences, or split text into words.", no_args_is_help=True, rich_markup_mode=None
)

Corpora = Annotated[
    list[str],
    Argument(
        help="CoNLL or CoNLL-U files, - for standard input, or the sample names.",
        callback=options.matching_paths,
    ),
]
Model = Annotated[Path, Argument(help="A file written by tag train --out.")]
Label = Annotated[
    str | None,
    Option(
        help="The column of tags, by number from 1 or CoNLL-U name. [default: the model's; the last; UPOS]"
    ),
]
Layout = Annotated[
    Literal["columns", "lines"] | None,
    Option(help="Whether a line is a token, or a sentence. [default: by the file]"),
]
Encoding = Annotated[str | None, Option(help="The text encoding, such as cp932.")]


@app.command()
def train(
    context: Context,
    data: Corpora,
    label: Label = None,
    test: Annotated[
        str | None,
        Option(help="A file to test on, in place of held-out sentences.", callback=options.matching_path),
    ] = None,
    holdout: Annotated[
        float | None,
        Option(help="The share of sentences kept for testing. [default: 0.2; 0 under 100, or with --from]"),
    ] = None,
    segment: Annotated[bool, Option("--segment", help="Learn where words begin and end, not tags.")] = False,
    words_only: Annotated[
        bool, Option("--words-only", help="Learn from the words, and no other column.")
    ] = False,
    start: Annotated[
        Path | None, Option("--from", help="Learn on from this saved model. --out may name it too.")
    ] = None,
    epochs: Annotated[int | None, Option(help="The passes over the sentences. [default: 10]")] = None,
    seed: options.Seed = 0,
    out: Annotated[Path | None, Option(help="Save the model as JSON.")] = None,
    layout: Layout = None,
    encoding: Encoding = None,
    json: options.Json = False,
) -> None:
    """Learn a tagger from a corpus, and say how good it is."""
    from rosenblatt.tagging.train import train_tagger

    trained = train_tagger(
        data, label, test=test, holdout=holdout, segment=segment, words_only=words_only, start=start,
        epochs=epochs, seed=seed, out=out, layout=layout, encoding=encoding,
    )  # fmt: skip
    if json:
        tested = trained.test.summary() if trained.test else None
        measures = {f"test_{name}": tested and tested[name] for name in ("accuracy", "f1")}
        sizes = {"sentences": trained.sentences, "tokens": trained.tokens}
        print_json(sizes | measures | {"test": tested, "warnings": context.obj.warnings})
    else:
        print(trained)


@app.command()
def predict(
    model: Model,
    data: Annotated[
        str,
        Argument(help="Columns or a sentence a line; - for standard input.", callback=options.matching_path),
    ],
    out: options.Out = None,
    layout: Layout = None,
    encoding: Encoding = None,
    json: options.Json = False,
) -> None:
    """Write the text back with its tags, or with its words apart."""
    from rosenblatt.tagging.predict import tag

    tag(model, data, out, json=json, layout=layout, encoding=encoding)


@app.command()
def evaluate(
    context: Context,
    model: Model,
    data: Corpora,
    label: Label = None,
    layout: Layout = None,
    encoding: Encoding = None,
    json: options.Json = False,
) -> None:
    """Measure a saved tagger on a corpus."""
    from rosenblatt.tagging.train import evaluate_tagger

    found = evaluate_tagger(model, data, label, layout=layout, encoding=encoding)
    if json:
        print_json(found.summary() | {"warnings": context.obj.warnings})
    else:
        print(found)
