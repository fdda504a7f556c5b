"""The report of `separable`. Its words are written once, for the command, `print` and a notebook."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from rosenblatt.base.reporter import option
from rosenblatt.base.text import count, listing, number, printable, quoted
from rosenblatt.proof.margin import Margin
from rosenblatt.proof.quick_check import why_not
from rosenblatt.separation import regression
from rosenblatt.separation.comparison import ANSWERS, Finding, exact_numbers
from rosenblatt.separation.render import Grid, Paragraph
from rosenblatt.separation.table import ExactTable

MAX_CLASSES_IN_PAIRS = 20
MAX_PRINTED, MAX_DIGITS = 40, 40


def report(table: ExactTable, each: list[Finding], is_gate: bool) -> list[Paragraph]:
    first, paragraphs = each[0], list[Paragraph]()
    if by_text := [finding for finding in each if regression.is_due_to_text(table, finding)]:
        paragraphs.append([*regression.text_warning(table, by_text[0])])
    if len(each) > 1:
        return [*paragraphs, *_many_classes(table, each)]
    if first.kind and (is_gate or (by_text and not first.coefficients)):  # there is no model to mend
        paragraphs.append([regression.KINDS[first.kind]])
    elif first.verdict.separable is not None:
        paragraphs.append([*regression.explanation(table, first)])
    return [*paragraphs, [*_proof(table, first), *_remarks(table, first, cover=not by_text and not is_gate)]]


def _proof(table: ExactTable, finding: Finding) -> Iterator[str | Grid]:
    question, verdict, features, unit = finding.question, finding.verdict, table.features, table.origin.unit
    below, above = (printable(side, 50) for side in question.sides)
    size = f"{count(len(question.lines), 'row')}, {count(len(features), 'feature')}"
    yield f"{ANSWERS[verdict.separable].capitalize()}: {finding.title} ({size})."
    if finding.kind == "quasi-complete":
        yield "A plane can have no row on its wrong side, but some rows then lie on it."
    if verdict.weights is not None and verdict.bias is not None:
        yield f"This plane scores above 0 on every row of {above}, and below 0 on every row of {below}:"
        *weights, bias = exact_numbers([*verdict.weights, verdict.bias])
        terms = [([name], weight) for name, weight in zip(features, weights, strict=True) if weight]
        yield _exact_grid(["feature", "weight"], [*terms, (["(bias)"], bias)])
    elif verdict.witness is not None:
        sides = [[i for i in sorted(verdict.witness) if question.problem.signs[i] == s] for s in (-1, 1)]
        yield why_not(list(zip(question.sides, map(finding.lines, sides), strict=True)), unit)
        shares = [
            ([str(question.lines[i]), name], verdict.witness[i])
            for name, rows in zip(question.sides, sides, strict=True)
            for i in rows
        ]
        yield (exact := _exact_grid([unit, "class", "share"], [*shares]))
        if not isinstance(exact, Grid) and len(shares) <= MAX_PRINTED:
            rounded = [[*cells, number(float(share))] for cells, share in shares]
            yield Grid([[unit, "class", "share, rounded"], *rounded])
    else:
        yield f"There was no proof either way in the time allowed. Give a longer {option('time_limit')}."


def _exact_grid(header: list[str], rows: list[tuple[list[str], Fraction | float]]) -> Grid | str:
    """The table if it is short, or else where to find it. A part of a proof would prove nothing."""
    # Python refuses to print a very long int, so its size is checked first.
    if len(rows) <= MAX_PRINTED and all(
        max(map(abs, value.as_integer_ratio())).bit_length() < 2000 and len(str(value)) <= MAX_DIGITS
        for _, value in rows
    ):
        return Grid([header, *([*cells, str(value)] for cells, value in rows)])
    return (
        f"  The {len(rows):,} exact {header[-1]}s are too long to print here. --json, or `record`, has them."
    )


def _many_classes(table: ExactTable, each: list[Finding]) -> Iterator[Paragraph]:
    against_rest, pairs = each[: len(table.classes)], each[len(table.classes) :]
    # A plane that cuts one class from the rest separates the multinomial model too; one between a pair need
    # not. But any direction that separates that model separates some pair.
    if apart := [one.question.sides[1] for one in against_rest if one.kind not in (None, "overlapping")]:
        cause = f"{listing(apart)} {'is' if len(apart) == 1 else 'are each'} separated from the rest"
        yield [f"Multinomial logistic regression has no finite fit: {cause}."]
    elif pairs and all(pair.kind == "overlapping" for pair in pairs):
        yield ["Every pair of classes overlaps: multinomial logistic regression has a finite fit."]
    lines = ["Each class against the rest:", *_summary(table, against_rest)]
    lines += ["Each pair:" if pairs else f"Pairs are listed for up to {MAX_CLASSES_IN_PAIRS} classes."]
    lines += _summary(table, pairs)
    if any(finding.kind is None and finding.verdict.separable is False for finding in each):
        lines.append(f"Some kinds of separation were not found in time. {regression.more_time()}")
    yield [*lines, f"To see a proof, name two classes, or one against the rest, with {option('classes')}."]


def _summary(table: ExactTable, findings: list[Finding]) -> Iterator[str]:
    for finding in findings:
        kind = f" ({finding.kind})" if finding.kind and not finding.verdict.separable else ""
        yield f"  {finding.title}: {ANSWERS[finding.verdict.separable]}{kind}"
        if finding.coefficients and finding.coefficients.infinite:
            yield from (f"    {line}" for line in regression.coefficient_lines(table, finding))
        cover = not regression.is_due_to_text(table, finding)
        yield from (f"    {line}" for line in _remarks(table, finding, cover))


def _remarks(table: ExactTable, finding: Finding, cover: bool) -> Iterator[str]:
    def named(rows: list[int]) -> str:
        return regression.lines_named(table, finding.lines(rows), MAX_PRINTED)

    if cover and finding.verdict.separable and finding.verdict.expected:
        yield (
            "This is expected: with so few rows for so many features, almost any labels are separable "
            "(Cover's theorem). It says little about new rows."
        )
    if finding.kind == "complete" and finding.kind_columns:
        features = table.features
        enough = quoted([features[j] for j in finding.kind_columns], 12)
        yield f"One set of features that is enough to separate: {enough}."
    if margin := finding.margin:
        yield f"The widest margin is {margin.distance:.6g}, and it rests on {named(margin.rows)}."
        yield from _novikoff(margin)
    if finding.blame:
        minimal = "None could be put back."
        if not finding.blame_minimal:
            minimal = "Time ran out, so this is the best set so far, not proved minimal."
        yield f"Without {named(finding.blame)}, the rest is separable. {minimal}"
    elif finding.blame is not None:
        yield "No row is to blame."


def _novikoff(margin: Margin) -> Iterator[str]:
    def with_square(name: str, value: float) -> str:
        square = Decimal(value) ** 2  # which may be beyond the range of floats
        return f"{name} = {value:.6g} ({name}² = {float(square) if 1e-300 < square < 1e300 else square:.6g})"

    bound = margin.mistake_bound
    updates = f"{bound:,}" if bound < 1e16 else f"10^{Decimal(bound).adjusted() + 1}"
    yield f"From zero weights, a perceptron needs at most {updates} updates on these numbers."
    yield "That is Novikoff's bound, R²/γ², for the rows with the constant input 1 added:"
    yield f"  the longest row has {with_square('R', margin.radius)}"
    yield f"  the widest margin through the origin is {with_square('γ', margin.gamma)}"
