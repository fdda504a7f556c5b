"""The command `play`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from rosenblatt.cli import options


@options.with_reading
def play(
    data: Annotated[
        str | None,
        Argument(
            help="A gate, a sample, or a file with two columns of numbers and a label. [default: and]",
            callback=options.matching_path,
        ),
    ] = None,
    html: Annotated[Path, Option(help="The page to write.")] = Path("play.html"),
    label: options.Label = None,
    features: options.Features = None,
    drop: options.Drop = None,
    classes: Annotated[
        list[str] | None, Option(help="Two classes to compare, as a,b; or one, against the rest.")
    ] = None,
    rule: options.Rule = None,
    rate: options.Rate = None,
    init: options.Init = None,
    order: options.Order = None,
    seed: options.Seed = 0,
    max_steps: options.MaxSteps = None,
    fires_at_zero: options.FiresAtZero = None,
    lang: options.Lang = None,
    **reading: Any,
) -> None:
    """Write a page on which students place the points and the neuron learns again."""
    from rosenblatt.playground import play as write_page

    learning = options.textbook_options(rate, init, order, max_steps, fires_at_zero, rule)
    write_page(
        data, html, label=label, features=features, drop=drop, classes=classes, seed=seed, lang=lang,
        **learning, **reading,
    )  # fmt: skip
