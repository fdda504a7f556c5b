"""The command `separable`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from rosenblatt.cli import options
from rosenblatt.cli.console import print_json


@options.with_reading
def separable(
    data: options.Data,
    label: options.Label = None,
    features: options.Features = None,
    drop: options.Drop = None,
    categorical: options.Categorical = None,
    text: options.Text = None,
    classes: Annotated[
        list[str] | None, Option(help="Two classes to compare, as a,b; or one, against the rest.")
    ] = None,
    positive: Annotated[
        str | None, Option(help="Of two classes, the one to which + points. [default: the later, as in R]")
    ] = None,
    weight: options.Weight = None,
    complete_cases: Annotated[
        bool, Option("--complete-cases", help="Leave out every row with a gap, as R and statsmodels do.")
    ] = False,
    margin: Annotated[bool, Option("--margin", help="Find the widest margin and its rows.")] = False,
    blame: Annotated[bool, Option("--blame", help="Find a few rows that prevent separation.")] = False,
    kind: Annotated[
        bool,
        Option(
            "--kind", help="Give the kind of separation and the infinite coefficients the whole time limit."
        ),
    ] = False,
    time_limit: Annotated[float, Option(help="Seconds for all the proofs together.")] = 60,
    plot: Annotated[Path | None, Option(help="Draw the proof (.png, .svg or .pdf).")] = None,
    lang: options.Lang = None,
    json: options.Json = False,
    **reading: Any,
) -> None:
    """Prove whether a line can separate the classes, and whether logistic regression has a finite fit.

    DATA may also be a gate, such as and, 0110 or "a and not b".
    """
    from rosenblatt.separation.separable import separable as prove

    findings = prove(
        data, label, features=features, drop=drop, categorical=categorical, text=text, classes=classes,
        positive=positive, weight=weight, complete_cases=complete_cases, margin=margin, blame=blame,
        kind=kind, time_limit=time_limit, plot=plot, lang=lang, **reading,
    )  # fmt: skip
    sys.set_int_max_str_digits(0)  # An exact proof can have more digits than Python prints by default.
    if json:
        print_json(findings.record)
    else:
        print(findings)
