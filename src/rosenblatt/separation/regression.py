"""What a finding means for logistic regression, in words: the kind, coefficients, cause and remedies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rosenblatt.base.reporter import option
from rosenblatt.base.text import count, listing, printable, quoted
from rosenblatt.separation.causes import Cause
from rosenblatt.separation.coefficients import BIAS
from rosenblatt.separation.comparison import Finding
from rosenblatt.separation.table import GAP, ExactTable

MAX_NAMES, MAX_CAUSES_APART, MAX_LINES = 60, 12, 15
KINDS = {
    "complete": "Complete separation: logistic regression has no finite fit.",
    "quasi-complete": "Quasi-complete separation: logistic regression has no finite fit.",
    "overlapping": "The classes overlap: logistic regression has a finite fit.",
}
DIRECTIONS = {"+": "+Inf", "-": "-Inf", "either": "+Inf or -Inf"}


def is_due_to_text(table: ExactTable, finding: Finding) -> bool:
    """Whether the classes are separable, with too few rows for the terms of their free text."""
    return bool(finding.verdict.separable and finding.verdict.expected and _texts(table))


def text_warning(table: ExactTable, finding: Finding) -> list[str]:
    texts = _texts(table)
    terms = sum(len(table.blocks[name].features) for name in texts)
    drop = f" Leave it out with {option('drop', ','.join(texts))}." if len(texts) < len(table.blocks) else ""
    return [
        "Free text makes almost any labels separable, so this answer says little about new rows.",
        f"The text in {quoted(texts)} gives {count(terms, 'feature')}, one for each term, "
        f"and there are only {count(len(finding.question.rows), 'row')}.{drop}",
    ]


def explanation(table: ExactTable, finding: Finding) -> Iterator[str]:
    """For two classes that were proved separable or not."""
    if finding.kind is None:
        yield f"The kind of separation was not found in time. {more_time()}"
    else:
        yield KINDS[finding.kind]
    if finding.kind not in (None, "overlapping"):
        yield from coefficient_lines(table, finding)
        yield from _cause_lines(table, finding)
        yield _remedies(table, finding.causes or [])
    for (column, *_), causes in _grouped(finding.causes_as_factors).items():
        yield (
            f"As a factor, {column} would separate: {_cause(table, finding, causes)}. "
            f"If it is one, give {option('categorical', column)}."
        )


def coefficient_lines(table: ExactTable, finding: Finding) -> Iterator[str]:
    if not (coefficients := finding.coefficients):
        yield f"The infinite coefficients were not found in time. {more_time()}"
        return
    infinite = coefficients.infinite
    yield f"Infinite coefficients, where + is towards {_class(table, finding, 1)}:"
    for direction, word in DIRECTIONS.items():
        if names := [name for name in infinite if infinite[name] == direction]:
            yield f"  {word}: {_names(names)}"
    if "either" in infinite.values():
        yield "Where the sign is open, some separating planes have it one way and some the other."
    references = [
        f"{column} = {level}"
        for column, level in coefficients.references.items()
        if BIAS in infinite or not infinite.keys().isdisjoint(table.blocks[column].features)
    ]
    if references:
        yield f"Reference level{'s' * (len(references) > 1)}: {_names(references)}."
    if coefficients.aliased:
        yield f"Held at 0, as combinations of other features: {listing(coefficients.aliased, 12)}."


def lines_named(table: ExactTable, lines: Sequence[int], most: int) -> str:
    return f"{table.origin.unit}{'s' * (len(lines) > 1)} {listing(lines, most)}"


def _cause_lines(table: ExactTable, finding: Finding) -> Iterator[str]:
    causes, coefficients = finding.causes or [], finding.coefficients
    groups = (
        [[cause] for cause in causes] if len(causes) <= MAX_CAUSES_APART else [*_grouped(causes).values()]
    )
    if len(groups) == 1:
        yield f"Cause: {_cause(table, finding, causes)}."
    elif groups:
        yield "Causes:"
        yield from (f"  {_cause(table, finding, group)}" for group in groups[:MAX_NAMES])
        if len(groups) > MAX_NAMES:
            yield f"  and {len(groups) - MAX_NAMES:,} more"
    # Under complete separation every row is separated, and the plane shows how.
    if coefficients and finding.kind == "quasi-complete":
        explained = {row for cause in causes for row in cause.rows.tolist()}
        if others := finding.lines([row for row in coefficients.separated if row not in explained]):
            rows = count(len(others), "more row" if causes else "row")
            where = lines_named(table, others, MAX_LINES)
            yield f"{'Also' if causes else 'Cause'}: features together predict {rows} perfectly ({where})."
    if gaps := [cause.condition for cause in causes if cause.value == GAP]:
        yield (
            f"Gaps are a cause: {listing(gaps)}. R and statsmodels drop the rows with gaps, "
            f"and so does {option('complete_cases', True)}."
        )


def _grouped(causes: list[Cause]) -> dict[tuple[str, str, int], list[Cause]]:
    """Those that can share a sentence."""
    groups = defaultdict(list)
    for cause in causes:
        groups[cause.column, cause.relation, cause.side].append(cause)
    return groups


def _cause(table: ExactTable, finding: Finding, causes: list[Cause]) -> str:
    """Such as "all 13 rows with NV = 1 have HG = 1", for values of one column that give one class."""
    first, values = causes[0], [printable(cause.value, 50) for cause in causes]
    lines = finding.lines(sorted({row for cause in causes for row in cause.rows.tolist()}))
    shown = 6 if first.relation == "has" else MAX_NAMES
    if len(values) > shown:
        values = [*values[:shown], f"{len(values) - shown:,} more"]
    either = " or ".join(filter(None, [", ".join(values[:-1]), values[-1]]))
    column = printable(first.column, 50)
    condition = f"{either} in {column}" if first.relation == "has" else f"{column} {first.relation} {either}"
    rows = {1: "the only row", 2: "both rows"}.get(len(lines), f"all {len(lines):,} rows")
    outcome = f"{'has' if len(lines) == 1 else 'have'} {_class(table, finding, first.side)}"
    return f"{rows} with {condition} {outcome} ({lines_named(table, lines, MAX_LINES)})"


def _class(table: ExactTable, finding: Finding, side: int) -> str:
    label, sides = printable(table.label, 50), finding.question.sides
    if side == 0 and finding.question.against_rest:
        return f"{label} other than {printable(sides[1], 50)}"
    return f"{label} = {printable(sides[side], 50)}"


def _remedies(table: ExactTable, causes: list[Cause]) -> str:
    merge = "merge the level with another, " * any(table.blocks[c.column].kind == "category" for c in causes)
    return f"Remedies: {merge}drop {'the' if causes else 'a'} column, or use Firth's or a penalised fit."


def _names(names: list[str]) -> str:
    shown = ", ".join(printable(name, 120) for name in names[:MAX_NAMES])
    return shown if len(names) <= MAX_NAMES else f"{shown} and {len(names) - MAX_NAMES:,} more"


def more_time() -> str:
    return f"{option('kind', True)} searches for as long as {option('time_limit')} allows."


def _texts(table: ExactTable) -> list[str]:
    return [name for name, block in table.blocks.items() if block.kind == "text"]
