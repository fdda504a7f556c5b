"""The sentences of `separable`'s report, which the command, `print` and a notebook share.

The report says first what the result means for logistic regression, and then gives the proof.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction

from rosenblatt.base.reporter import option
from rosenblatt.base.text import count, listing, number, printable, quoted
from rosenblatt.features.columns.base import CONSTANT
from rosenblatt.features.exact import GAP
from rosenblatt.proof.margin import Margin
from rosenblatt.proof.quick_check import describe_witness
from rosenblatt.separation.causes import Cause
from rosenblatt.separation.coefficients import BIAS
from rosenblatt.separation.comparison import Comparison, text_columns
from rosenblatt.separation.render import Grid, Paragraph
from rosenblatt.separation.table import ExactTable

MAX_CLASSES_IN_PAIRS = 20
MAX_PROOF_ROWS, MAX_PROOF_DIGITS = 40, 40
MAX_NAMES, MAX_UNGROUPED_CAUSES, MAX_CAUSE_LINES = 60, 12, 15
ANSWERS = {True: "separable", False: "not separable", None: "undecided"}
KINDS = {
    "complete": "Complete separation: logistic regression has no finite fit",
    "quasi-complete": "Quasi-complete separation: logistic regression has no finite fit",
    "overlapping": "The classes overlap: logistic regression has a finite fit",
}
DIRECTIONS = {"+": "+Inf", "-": "-Inf", "either": "+Inf or -Inf"}


def report(table: ExactTable, comparisons: list[Comparison], is_gate: bool) -> list[Paragraph]:
    """The whole report, paragraph by paragraph."""
    paragraphs: list[Paragraph] = []
    due_to_text = [comparison for comparison in comparisons if comparison.is_due_to_text]
    if due_to_text:
        paragraphs.append([*_text_warning(due_to_text[0])])
    if len(comparisons) > 1:
        return [*paragraphs, *_multiclass(table, comparisons)]

    (comparison,) = comparisons
    # Nobody fits a regression to a gate or to every term of a text, so causes and remedies would not help.
    kind_is_enough = is_gate or (due_to_text and not comparison.coefficients)
    if comparison.kind and kind_is_enough:
        paragraphs.append([_verdict(KINDS[comparison.kind], table)])
    elif comparison.verdict.separable is not None:
        paragraphs.append([*_logistic_regression(comparison)])
    remarks = _remarks(comparison, cite_cover=not due_to_text and not is_gate)
    return [*paragraphs, [*_proof(comparison), *remarks]]


def without_columns(table: ExactTable) -> str:
    """The clause by which a verdict names the columns left out, since it may not hold with them."""
    names = sorted(table.left_out, key=lambda name: table.left_out[name] == CONSTANT)
    described = [f"{quoted([name])} ({table.left_out[name]})" for name in names]
    return f", without {_list_names(described)}" if names else ""


def _verdict(sentence: str, table: ExactTable) -> str:
    return f"{sentence}{without_columns(table)}."


def _text_warning(comparison: Comparison) -> list[str]:
    table, texts = comparison.table, text_columns(comparison.table)
    terms = sum(len(table.blocks[name].features) for name in texts)
    drop = f" Leave it out with {option('drop', ','.join(texts))}." if len(texts) < len(table.blocks) else ""
    return [
        "Free text makes almost any labels separable, so this answer says little about new rows.",
        f"The text in {quoted(texts)} gives {count(terms, 'feature')}, one for each term, "
        f"and there are only {count(comparison.question.size, 'row')}.{drop}",
    ]


def _multiclass(table: ExactTable, comparisons: list[Comparison]) -> Iterator[Paragraph]:
    against_rest, pairs = comparisons[: len(table.classes)], comparisons[len(table.classes) :]
    # Separation of one class from the rest is separation of the multinomial model too. Separation of a pair
    # need not be. But if the multinomial model is separated, then so is some pair.
    if separated := [each.question.sides[1] for each in against_rest if each.is_separated]:
        verb = "is" if len(separated) == 1 else "are each"
        cause = f"{listing(separated)} {verb} separated from the rest"
        yield [_verdict(f"Multinomial logistic regression has no finite fit: {cause}", table)]
    elif pairs and all(pair.kind == "overlapping" for pair in pairs):
        yield [
            _verdict(
                "Every pair of classes overlaps: multinomial logistic regression has a finite fit", table
            )
        ]
    lines = [f"Each class against the rest{without_columns(table)}:", *_summaries(against_rest)]
    lines += ["Each pair:" if pairs else f"Pairs are listed for up to {MAX_CLASSES_IN_PAIRS} classes."]
    lines += _summaries(pairs)
    if any(each.kind is None and each.verdict.separable is False for each in comparisons):
        lines.append(f"Some kinds of separation were not found in time. {_how_to_allow_more_time()}")
    yield [*lines, f"To see a proof, name two classes, or one against the rest, with {option('classes')}."]


def _summaries(comparisons: list[Comparison]) -> Iterator[str]:
    for comparison in comparisons:
        kind = f" ({comparison.kind})" if comparison.kind and not comparison.verdict.separable else ""
        yield f"  {comparison.title}: {ANSWERS[comparison.verdict.separable]}{kind}"
        if comparison.coefficients and comparison.coefficients.infinite:
            yield from (f"    {line}" for line in _coefficients(comparison))
        yield from (f"    {line}" for line in _remarks(comparison, cite_cover=not comparison.is_due_to_text))


def _logistic_regression(comparison: Comparison) -> Iterator[str]:
    """The kind of separation, the infinite coefficients, the causes and the remedies."""
    if comparison.kind is None:
        yield f"The kind of separation was not found in time. {_how_to_allow_more_time()}"
    else:
        yield _verdict(KINDS[comparison.kind], comparison.table)
    if comparison.is_separated:
        yield from _coefficients(comparison)
        yield from _causes(comparison)
        yield _remedies(comparison.table, comparison.causes or [])
    for causes in _grouped(comparison.causes_as_factors):
        column = causes[0].column
        yield (
            f"As a factor, {column} would separate: {_describe_causes(comparison, causes)}. "
            f"If it is one, give {option('categorical', column)}."
        )


def _coefficients(comparison: Comparison) -> Iterator[str]:
    if not (coefficients := comparison.coefficients):
        yield f"The infinite coefficients were not found in time. {_how_to_allow_more_time()}"
        return
    infinite = coefficients.infinite
    yield f"Infinite coefficients, where + is towards {_describe_class(comparison, 1)}:"
    for direction, word in DIRECTIONS.items():
        if names := [name for name in infinite if infinite[name] == direction]:
            yield f"  {word}: {_list_names(names)}"
    if "either" in infinite.values():
        yield "Where the sign is open, some separating planes have it one way and some the other."
    references = [
        f"{column} = {level}"
        for column, level in coefficients.references.items()
        if BIAS in infinite or any(name in infinite for name in comparison.table.blocks[column].features)
    ]
    if references:
        heading = "Reference levels" if len(references) > 1 else "Reference level"
        yield f"{heading}: {_list_names(references)}."
    if coefficients.aliased:
        yield f"Held at 0, as combinations of other features: {listing(coefficients.aliased, 12)}."


def _causes(comparison: Comparison) -> Iterator[str]:
    causes, coefficients = comparison.causes or [], comparison.coefficients
    groups = _grouped(causes) if len(causes) > MAX_UNGROUPED_CAUSES else [[cause] for cause in causes]
    if len(groups) == 1:
        yield f"Cause: {_describe_causes(comparison, causes)}."
    elif groups:
        yield "Causes:"
        yield from (f"  {_describe_causes(comparison, group)}" for group in groups[:MAX_NAMES])
        if len(groups) > MAX_NAMES:
            yield f"  and {len(groups) - MAX_NAMES:,} more"
    # Complete separation needs no list of rows, since every row is separated.
    if coefficients and comparison.kind == "quasi-complete":
        explained = {row for cause in causes for row in cause.rows.tolist()}
        if others := [row for row in coefficients.separated if row not in explained]:
            rows = count(comparison.count(others), "more row" if causes else "row")
            where = _list_lines(comparison.table, comparison.lines(others), MAX_CAUSE_LINES)
            yield f"{'Also' if causes else 'Cause'}: features together predict {rows} perfectly ({where})."
    if missing := [cause.condition for cause in causes if cause.value == GAP]:
        yield (
            f"Gaps are a cause: {listing(missing)}. R and statsmodels drop the rows with gaps, "
            f"and so does {option('complete_cases', True)}."
        )


def _grouped(causes: list[Cause]) -> list[list[Cause]]:
    """The causes, in groups that differ only in their values and so can share a sentence."""
    groups = defaultdict(list)
    for cause in causes:
        groups[cause.column, cause.relation, cause.side].append(cause)
    return list(groups.values())


def _describe_causes(comparison: Comparison, causes: list[Cause]) -> str:
    """One group of causes in words, such as "all 13 rows with NV = 1 have HG = 1"."""
    first, values = causes[0], [printable(cause.value, 50) for cause in causes]
    caused = sorted({row for cause in causes for row in cause.rows.tolist()})
    lines, size = comparison.lines(caused), comparison.count(caused)
    shown = 6 if first.relation == "has" else MAX_NAMES
    if len(values) > shown:
        values = [*values[:shown], f"{len(values) - shown:,} more"]
    either = values[0] if len(values) == 1 else f"{', '.join(values[:-1])} or {values[-1]}"
    column = printable(first.column, 50)
    condition = f"{either} in {column}" if first.relation == "has" else f"{column} {first.relation} {either}"
    rows = {1: "the only row", 2: "both rows"}.get(size, f"all {size:,} rows")
    outcome = f"{'has' if size == 1 else 'have'} {_describe_class(comparison, first.side)}"
    return f"{rows} with {condition} {outcome} ({_list_lines(comparison.table, lines, MAX_CAUSE_LINES)})"


def _describe_class(comparison: Comparison, side: int) -> str:
    label, sides = printable(comparison.table.label, 50), comparison.question.sides
    if side == 0 and comparison.question.against_rest:
        return f"{label} other than {printable(sides[1], 50)}"
    return f"{label} = {printable(sides[side], 50)}"


def _remedies(table: ExactTable, causes: list[Cause]) -> str:
    has_level = any(table.blocks[cause.column].kind == "category" for cause in causes)
    merge = "merge the level with another, " if has_level else ""
    return f"Remedies: {merge}drop {'the' if causes else 'a'} column, or use Firth's or a penalised fit."


def _proof(comparison: Comparison) -> Iterator[str | Grid]:
    """The verdict, with its separating plane or its witness."""
    question, verdict, features = comparison.question, comparison.verdict, comparison.table.features
    below, above = (printable(side, 50) for side in question.sides)
    size = f"{count(question.size, 'row')}, {count(len(features), 'feature')}"
    yield _verdict(
        f"{ANSWERS[verdict.separable].capitalize()}: {comparison.title} ({size})", comparison.table
    )
    if comparison.kind == "quasi-complete":
        yield "A plane can have no row on its wrong side, but some rows then lie on it."
    if plane := comparison.printable_plane():
        yield f"This plane scores above 0 on every row of {above}, and below 0 on every row of {below}:"
        *weights, bias = plane
        terms = [([name], weight) for name, weight in zip(features, weights, strict=True) if weight]
        yield _exact_grid(["feature", "weight"], [*terms, ([BIAS], bias)])
    elif verdict.witness is not None:
        yield from _witness(comparison, verdict.witness)
    else:
        yield f"There was no proof either way in the time allowed. Give a longer {option('time_limit')}."


def _witness(comparison: Comparison, witness: dict[int, Fraction]) -> Iterator[str | Grid]:
    question, unit = comparison.question, comparison.table.origin.unit
    sides = [
        (name, [i for i in sorted(witness) if question.problem.signs[i] == sign])
        for name, sign in zip(question.sides, (-1, 1), strict=True)
    ]
    yield describe_witness([(name, comparison.lines(rows)) for name, rows in sides], unit)
    shares = [([str(question.lines[i]), name], witness[i]) for name, rows in sides for i in rows]
    exact = _exact_grid([unit, "class", "share"], shares)
    yield exact
    if not isinstance(exact, Grid) and len(shares) <= MAX_PROOF_ROWS:
        rounded = [[*cells, number(float(share))] for cells, share in shares]
        yield Grid([[unit, "class", "share, rounded"], *rounded])


def _exact_grid(header: list[str], rows: Sequence[tuple[list[str], Fraction | float]]) -> Grid | str:
    """The table if it is short, or else where to find it. A part of a proof would prove nothing."""
    if len(rows) <= MAX_PROOF_ROWS and all(_is_short(value) for _, value in rows):
        return Grid([header, *([*cells, str(value)] for cells, value in rows)])
    return (
        f"  The {len(rows):,} exact {header[-1]}s are too long to print here. --json, or `record`, has them."
    )


def _is_short(value: Fraction | float) -> bool:
    # Python refuses to print a very long int, so its size in bits is checked first.
    bits = max(part.bit_length() for part in value.as_integer_ratio())
    return bits < 2000 and len(str(value)) <= MAX_PROOF_DIGITS


def _remarks(comparison: Comparison, cite_cover: bool) -> Iterator[str]:
    """What follows the proof: Cover's theorem, the features that suffice, the margin and the blame."""
    table = comparison.table

    def list_rows(rows: list[int]) -> str:
        return _list_lines(table, comparison.lines(rows), MAX_PROOF_ROWS)

    if cite_cover and comparison.verdict.separable and comparison.is_expected:
        yield (
            "This is expected: with so few rows for so many features, almost any labels are separable "
            "(Cover's theorem). It says little about new rows."
        )
    if comparison.kind == "complete" and comparison.kind_columns:
        features = table.features
        enough = quoted([features[j] for j in comparison.kind_columns], 12)
        yield f"One set of features that is enough to separate: {enough}."
    if margin := comparison.margin:
        yield f"The widest margin is {margin.distance:.6g}, and it rests on {list_rows(margin.rows)}."
        yield from _mistake_bound(margin)
    if comparison.blame:
        minimal = "None could be put back."
        if not comparison.blame_minimal:
            minimal = "Time ran out, so this is the best set so far, not proved minimal."
        yield f"Without {list_rows(comparison.blame)}, the rest is separable. {minimal}"
    elif comparison.blame is not None:
        yield "No row is to blame."


def _mistake_bound(margin: Margin) -> Iterator[str]:
    def with_square(name: str, value: float) -> str:
        square = Decimal(value) ** 2  # The square may be beyond the range of floats.
        return f"{name} = {value:.6g} ({name}² = {float(square) if 1e-300 < square < 1e300 else square:.6g})"

    bound = margin.mistake_bound
    updates = f"{bound:,}" if bound < 1e16 else f"10^{Decimal(bound).adjusted() + 1}"
    yield f"From zero weights, a perceptron needs at most {updates} updates on these numbers."
    yield "That is Novikoff's bound, R²/γ², for the rows with the constant input 1 added:"
    yield f"  the longest row has {with_square('R', margin.radius)}"
    yield f"  the widest margin through the origin is {with_square('γ', margin.gamma)}"


def _list_lines(table: ExactTable, lines: Sequence[int], most: int) -> str:
    """Line numbers after their unit, such as "lines 2, 5" or "row 3"."""
    unit = f"{table.origin.unit}s" if len(lines) > 1 else table.origin.unit
    return f"{unit} {listing(lines, most)}"


def _list_names(names: list[str]) -> str:
    shown = ", ".join(printable(name, 120) for name in names[:MAX_NAMES])
    return shown if len(names) <= MAX_NAMES else f"{shown} and {len(names) - MAX_NAMES:,} more"


def _how_to_allow_more_time() -> str:
    return f"{option('kind', True)} searches for as long as {option('time_limit')} allows."
