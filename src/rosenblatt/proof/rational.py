"""Matrices of rational numbers, for exact linear algebra with FLINT."""

from collections.abc import Sequence
from fractions import Fraction

from flint import fmpq, fmpq_mat

from rosenblatt.proof.problem import Deadline, Row, UndecidedError

MAX_CELLS = 20_000_000


def exact_matrix(rows: Sequence[Row], columns: Sequence[int]) -> fmpq_mat:
    """A dense matrix of these sparse rows, on these columns."""
    if len(rows) * len(columns) > MAX_CELLS:
        raise UndecidedError(f"An exact proof would need more than {MAX_CELLS:,} numbers at once.")
    matrix = fmpq_mat(len(rows), len(columns))
    places = {column: place for place, column in enumerate(columns)}
    for i, row in enumerate(rows):
        for j, value in row.items():
            matrix[i, places[j]] = fmpq(value.numerator, value.denominator)
    return matrix


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def pivots(reduced: fmpq_mat, rank: int) -> list[int]:
    """The leading column of each row of a matrix in echelon form."""
    return [next(j for j in range(i, reduced.ncols()) if reduced[i, j]) for i in range(rank)]


def require_time_for_elimination(matrix: fmpq_mat, deadline: Deadline) -> None:
    """Give up before a Gaussian elimination on this matrix that would end well past the time limit."""
    height, width = matrix.nrows(), matrix.ncols()
    bits = max((matrix[0, j].height_bits() for j in range(width)), default=0) if height else 0
    deadline.require_time_for(height * width * min(height, width) * (bits + 30))
