"""Linear programs in floats, solved by HiGHS. What they return is only ever a proposal."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import highspy
import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.proof.certificate import Plane
from rosenblatt.proof.problem import Deadline, Problem, UndecidedError

SAMPLE_ROWS = 2000
NEGLIGIBLE = 1e-9
SMALL_PROGRAM = 20_000  # A program with fewer nonzero entries is solved too quickly to need interrupting.


class SolverError(UndecidedError):
    """HiGHS refused a part of a program."""


def require_accepted(status: highspy.HighsStatus) -> None:
    """Raise SolverError for a failed call, which HiGHS reports only by its return value."""
    if status == highspy.HighsStatus.kError:
        raise SolverError("The solver, HiGHS, refused the linear program.")


def new_program(lower: Array, upper: Array, costs: Array) -> highspy.Highs:
    """A program that minimises costs · v, with no constraints yet."""
    program = highspy.Highs()  # type: ignore[no-untyped-call]
    require_accepted(program.setOptionValue("output_flag", False))
    require_accepted(program.setOptionValue("presolve", "off"))
    require_accepted(program.addVars(len(costs), lower, upper))
    require_accepted(program.changeColsCost(len(costs), np.arange(len(costs), dtype=np.int32), costs))
    return program


def add_constraints(
    program: highspy.Highs, matrix: Matrix, lower: Array | float, upper: Array | float = np.inf
) -> None:
    """Add the constraints lower ≤ matrix · v ≤ upper."""
    height = matrix.shape[0]
    if isinstance(matrix, np.ndarray):
        rows, columns = np.nonzero(matrix)
        starts, values = np.searchsorted(rows, np.arange(height)), matrix[rows, columns]
    else:
        starts, columns, values = matrix.indptr[:-1], matrix.indices, matrix.data
    lower, upper = np.full(height, lower, np.float64), np.full(height, upper, np.float64)
    starts, columns = starts.astype(np.int32), columns.astype(np.int32)
    require_accepted(program.addRows(height, lower, upper, len(values), starts, columns, values))


def solved(program: highspy.Highs, deadline: Deadline) -> highspy.HighsSolution | None:
    """The solution, or None if HiGHS found none, which proves nothing."""
    require_accepted(program.setOptionValue("time_limit", program.getRunTime() + deadline.left()))
    status = _run(program) if program.getNumNz() < SMALL_PROGRAM else _run_interruptibly(program)
    deadline.left()
    if status == highspy.HighsStatus.kError or program.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    return program.getSolution()


def _run(program: highspy.Highs) -> highspy.HighsStatus:
    try:
        return program.run()
    finally:
        # A run fixes the size of this thread's worker pool, and HiGHS then fails any program that asks for
        # another size. To coexist with other code, we set no size and remove the pool afterwards.
        highspy.Highs.resetGlobalScheduler(True)


def _run_interruptibly(program: highspy.Highs) -> highspy.HighsStatus:
    """Run in another thread, since Python notices Ctrl-C only while the main one is not inside HiGHS."""
    program.HandleUserInterrupt = True
    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(_run, program).result()
        except BaseException:
            program.cancelSolve()  # type: ignore[no-untyped-call]
            raise


class Standardised:
    """The problem with columns of about unit size, which is what a solver's tolerances assume."""

    def __init__(self, problem: Problem) -> None:
        self.problem, rows = problem, problem.rows
        self.center, self.scale = np.zeros(problem.width), problem.sizes
        if isinstance(problem.X, np.ndarray):
            sample = problem.X[rows[:: max(1, len(rows) // SAMPLE_ROWS)]]
            self.center = np.sort(sample, axis=0)[len(sample) // 2]  # the median, without averaging
            # Halving first keeps the difference from overflowing.
            spread = np.abs(sample / 2 - self.center / 2).max(axis=0)
            self.scale = np.where(spread > 0, spread, problem.sizes)
        self.scale = np.where(self.scale > 1e-300, self.scale, 1.0)

    def signed_rows(self, rows: Array, constants: list[float] | None = None) -> Matrix:
        """sign · (x, 1) for each row, followed by these constants."""
        X, signs = self.problem.X[rows], self.problem.signs[rows, None].astype(np.float64)
        last = np.hstack([signs, np.tile(constants or [], (len(rows), 1))])
        if isinstance(X, np.ndarray):
            with np.errstate(over="ignore"):
                scaled = (X / self.scale - self.center / self.scale).clip(-1e12, 1e12)
            return np.hstack([signs * scaled, last])
        import scipy.sparse

        return scipy.sparse.csr_array(scipy.sparse.hstack([X.multiply(signs).multiply(1 / self.scale), last]))

    def margins(self, solution: Array) -> Array:
        """Every row's signed score under standardised weights and bias; infinite if it is left out."""
        with np.errstate(over="ignore", invalid="ignore"):
            weights = solution[:-1] / self.scale
            margins = self.problem.signs * (self.problem.X @ weights + (solution[-1] - self.center @ weights))
        margins[self.problem.signs == 0] = np.inf
        return np.asarray(margins)

    def plane(self, solution: Array, digits: int) -> Plane:
        """The same plane in the data's own units, in decimals of about this many digits."""
        solution = np.where(np.abs(solution) > 1e-14, solution, 0) / max(1.0, np.abs(solution).max())
        weights = tuple(
            Fraction(f"{weight:.{digits}g}") if weight else Fraction(0)
            for weight in solution[:-1] / self.scale
        )
        shift = sum(weights[j] * Fraction(self.center[j]) for j in np.flatnonzero(self.center))
        return Plane(weights, round(Fraction(solution[-1]) - shift, digits))


def maximise_least_score(
    standard: Standardised, start: Array, deadline: Deadline
) -> tuple[Array | None, Array]:
    """Maximise the least signed score, with weights in [−1, 1], adding rows only as they are violated.

    Returns the weights and bias if they seem to separate, and the rows whose constraints are binding. If
    nothing separates, those rows are the proposed witness.
    """
    width = standard.problem.width
    # The variables are the weights, the bias and the least score.
    bounds = np.append(np.ones(width), [np.inf, np.inf])
    program = new_program(-bounds, bounds, np.append(np.zeros(width + 1), -1))
    added, violators, binding = np.empty(0, np.intp), start, start[:0]
    while True:
        try:
            add_constraints(program, standard.signed_rows(violators, [-1.0]), lower=0)
        except SolverError:  # Exact arithmetic can still decide.
            return None, binding
        added = np.append(added, violators)
        if (solution := solved(program, deadline)) is None:
            return None, binding
        values, duals = np.array(solution.col_value), np.abs(solution.row_dual)
        binding = added[np.argsort(-duals)[: np.count_nonzero(duals > 1e-13)]]
        plane, least_score = values[:-1], values[-1]
        if least_score < 1e-13 or not np.isfinite(values).all():
            return None, binding
        margins = standard.margins(plane)
        margins[added] = np.inf
        violators = np.flatnonzero(margins < least_score * NEGLIGIBLE + min(least_score / 2, NEGLIGIBLE))
        if not len(violators):
            return plane, binding
        most = 2 * min(width, 500) + 20
        if len(violators) > most:
            violators = violators[np.argpartition(margins[violators], most)[:most]]


def shares_with_largest_support(rows: Array, deadline: Deadline) -> Array:
    """Non-negative shares with which the rows sum to 0. As many as possible are 1 or more, the rest 0."""
    # Each share is the sum of two variables: one up to 1, which the objective rewards, and one without limit.
    count = len(rows)
    program = new_program(np.zeros(2 * count), np.repeat([1, np.inf], count), np.repeat([-1.0, 0], count))
    add_constraints(program, np.hstack([rows.T, rows.T]), 0, 0)
    if (solution := solved(program, deadline)) is None:
        return np.zeros(count)
    return np.asarray(np.nan_to_num(solution.col_value).reshape(2, count).sum(axis=0))
