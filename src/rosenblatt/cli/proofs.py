"""Printing what `separable` found."""

from fractions import Fraction

from rosenblatt.base.text import count, listing, number, printable, quoted
from rosenblatt.cli.console import print_table
from rosenblatt.proof.diagnose import why_not
from rosenblatt.workflows.findings import ANSWERS, Finding, Findings, exact_numbers
from rosenblatt.workflows.separable import MAX_CLASSES_IN_PAIRS

MAX_PRINTED, MAX_DIGITS = 40, 40
KINDS = {
    "complete": "Complete separation: logistic regression has no finite fit.",
    "quasi-complete": "Quasi-complete separation: a plane has no row on its wrong side, though some lie on "
    "it, so logistic regression has no finite fit.",
    "overlapping": "The classes overlap, so logistic regression has a finite fit.",
}


def print_findings(findings: Findings) -> None:
    table, each = findings.table, findings.each
    features, classes, unit = table.features, len(table.classes), table.origin.unit
    if len(each) == 1:
        print_proof(each[0], features, unit)
        return
    print("Each class against the rest:")
    print_summary(each[:classes], features, unit)
    print("Each pair:" if each[classes:] else f"Pairs are listed for up to {MAX_CLASSES_IN_PAIRS} classes.")
    print_summary(each[classes:], features, unit)
    print("To see a proof, name two classes, or one against the rest, with --classes.")


def print_proof(finding: Finding, features: list[str], unit: str) -> None:
    question, verdict = finding.question, finding.verdict
    below, above = (printable(side, 50) for side in question.sides)
    size = f"{count(len(question.lines), 'row')}, {count(len(features), 'feature')}"
    print(f"{ANSWERS[verdict.separable].capitalize()}: {finding.title} ({size}).")
    if verdict.weights is not None and verdict.bias is not None:
        print(f"This plane scores above 0 on every row of {above}, and below 0 on every row of {below}:")
        *weights, bias = exact_numbers([*verdict.weights, verdict.bias])
        terms = [[name, str(weight)] for name, weight in zip(features, weights, strict=True) if weight]
        _print_exact(["feature", "weight"], [*terms, ["(bias)", str(bias)]])
    elif verdict.witness is not None:
        sides = [[i for i in sorted(verdict.witness) if question.problem.signs[i] == s] for s in (-1, 1)]
        print(why_not(list(zip(question.sides, map(finding.lines, sides), strict=True)), unit))
        shares = [
            [str(question.lines[i]), name, str(verdict.witness[i])]
            for name, rows in zip(question.sides, sides, strict=True)
            for i in rows
        ]
        if not _print_exact([unit, "class", "share"], shares) and len(shares) <= MAX_PRINTED:
            rounded = [[line, side, number(float(Fraction(share)))] for line, side, share in shares]
            print_table([[unit, "class", "share, rounded"], *rounded], left=2)
    else:
        print("There was no proof either way in the time allowed. Give a longer --time-limit.")
    for sentence in remarks(finding, features, unit):
        print(sentence)


def _print_exact(header: list[str], rows: list[list[str]]) -> bool:
    """Print the table if it is short, and return whether it was. A part of a proof would prove nothing."""
    if len(rows) > MAX_PRINTED or max(len(row[-1]) for row in rows) > MAX_DIGITS:
        print(f"  The {len(rows):,} exact {header[-1]}s are too long to print here. --json gives them.")
        return False
    print_table([header, *rows], left=len(header) - 1)
    return True


def print_summary(findings: list[Finding], features: list[str], unit: str) -> None:
    for finding in findings:
        print(f"  {finding.title}: {ANSWERS[finding.verdict.separable]}")
        for sentence in remarks(finding, features, unit):
            print(f"    {sentence}")


def remarks(finding: Finding, features: list[str], unit: str) -> list[str]:
    def named(rows: list[int]) -> str:
        return f"{unit}{'s' * (len(rows) > 1)} {listing(finding.lines(rows), MAX_PRINTED)}"

    sentences = []
    if finding.verdict.separable and finding.verdict.expected:
        sentences.append(
            "This is expected: with so few rows for so many features, almost any labels are separable "
            "(Cover's theorem). It says little about new rows."
        )
    if margin := finding.margin:
        sentences.append(f"The widest margin is {margin.distance:.6g}, and it rests on {named(margin.rows)}.")
        bound = margin.mistake_bound
        updates = f"{bound:,}" if bound < 1e16 else f"10^{number(len(str(bound)))}"
        sentences.append(f"From zero weights, a perceptron needs at most {updates} updates on these numbers.")
    if finding.blame:
        sentences.append(f"Without {named(finding.blame)}, the rest is separable. None could be put back.")
    elif finding.blame is not None:
        sentences.append("No row is to blame.")
    if kind := finding.kind:
        columns = f" Columns involved: {quoted([features[j] for j in kind.columns], 12)}."
        sentences.append(KINDS[kind] + (columns if kind.columns else ""))
    return sentences
