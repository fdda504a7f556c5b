"""`separability`, and the answer that it gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Self

from rosenblatt.base.errors import InputError
from rosenblatt.proof.blame import Blame, blame
from rosenblatt.proof.certificate import Plane, Witness, means_coincide, separates
from rosenblatt.proof.cone import Cone, cone_of
from rosenblatt.proof.infinite import Infinite, infinite_of
from rosenblatt.proof.margin import Margin, widest_margin
from rosenblatt.proof.problem import Deadline, Problem, UndecidedError, exactly
from rosenblatt.proof.separation_kind import Kind, complete_separation, quasi_complete_or_overlapping
from rosenblatt.proof.solve import decide

TIME_LIMIT = 60.0


def separability(X: Any, y: Any, time_limit: float | None = TIME_LIMIT) -> "Verdict":
    """Prove whether a plane separates the two classes in `y`.

    Parameters
    ----------
    X : list of rows, array, data frame or sparse matrix
        A float stands for the shortest decimal that prints it. Integers, Fractions and Decimals are exact.
    y : two labels, one for each row
    time_limit : float or None
        Seconds, after which the answer is undecided.

    Examples
    --------
    >>> from rosenblatt import separability
    >>> xor = separability([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    >>> xor.separable, [str(share) for share in xor.witness.values()]
    (False, ['1/2', '1/2', '1/2', '1/2'])
    """
    return Verdict.of(Problem.of(X, y), time_limit)


@dataclass
class Verdict:
    """Whether two classes are separable, with the proof.

    `margin`, `blame`, `kind` and `infinite` each get the time limit afresh. Past it, `blame` gives the best
    set so far, and the others raise TimeoutError.
    """

    separable: bool | None  # None if the time ran out
    weights: tuple[Fraction, ...] | None  # the score is > 0 on the greater label, and < 0 on the other
    bias: Fraction | None
    witness: Witness | None  # {row from 0: share}; the shares sum to 1 in each class, and the means coincide
    problem: Problem = field(repr=False)
    time_limit: float | None = field(repr=False)
    _cone: Cone | None = field(default=None, repr=False, compare=False)  # shared by `kind` and `infinite`

    @classmethod
    def of(cls, problem: Problem, time_limit: float | None = TIME_LIMIT) -> Self:
        """Decide a problem. If the time runs out, the verdict is undecided."""
        try:
            proof = decide(problem, Deadline(time_limit))
        except UndecidedError:
            return cls(None, None, None, None, problem, time_limit)
        if isinstance(proof, Plane):
            return cls(True, proof.weights, proof.bias, None, problem, time_limit)
        return cls(False, None, None, proof, problem, time_limit)

    @property
    def expected(self) -> bool:
        """Whether there are so few rows that any labels are separable, in general position (Cover, 1965)."""
        return len(self.problem.rows) <= self.problem.width + 1

    def __bool__(self) -> bool:
        return isinstance(self._proof(), Plane)

    def verify(self, X: Any, y: Any) -> bool:
        """Check the proof against the data, exactly and without any solver."""
        problem = Problem.of(X, y)
        if self.separable and self.weights is not None and self.bias is not None:
            plane = Plane(tuple(Fraction(exactly(w)) for w in self.weights), Fraction(exactly(self.bias)))
            return separates(problem, plane, Deadline(None))
        if self.separable is False and self.witness is not None:
            return means_coincide(problem, {i: Fraction(exactly(share)) for i, share in self.witness.items()})
        return False

    def margin(self) -> Margin:
        """The widest margin, its plane and supporting rows, and Novikoff's bound on the updates."""
        has_both_classes = self.problem.signs.min() < 0 < self.problem.signs.max()
        if not (self and has_both_classes):
            raise InputError("Only two separable classes have a margin.")
        return widest_margin(self.problem, Deadline(self.time_limit))

    def blame(self) -> Blame:
        """A few rows, from 0, whose removal makes the rest separable.

        None of them could be put back, unless the time ran out; then the list's `minimal` is False.
        """
        proof = self._proof()
        return Blame() if isinstance(proof, Plane) else blame(self.problem, proof, Deadline(self.time_limit))

    def kind(self) -> Kind:
        """One of "complete", "quasi-complete" and "overlapping", with the `columns` that separate."""
        if isinstance(proof := self._proof(), Plane):
            return complete_separation(self.problem, proof, self.time_limit)
        return quasi_complete_or_overlapping(self._find_cone(Deadline(self.time_limit)), self.time_limit)

    def infinite(self, order: Sequence[int] | None = None) -> Infinite:
        """The coefficients of a logistic regression that have no finite estimate, with their directions.

        A column that is a combination of the bias and of columns before it in `order` (by default, left
        to right) is fixed at 0, as in R's glm. So put each category's reference level last.

        >>> separability([[0], [0], [1], [1]], [0, 1, 1, 1]).infinite()
        Infinite(directions={0: '+'}, aliased=[], separated=[2, 3])
        """
        deadline = Deadline(self.time_limit)
        return infinite_of(self._find_cone(deadline), order, deadline)

    def _find_cone(self, deadline: Deadline) -> Cone:
        if self._cone is None:
            self._cone = cone_of(self.problem, self._proof(), deadline)
        return self._cone

    def _proof(self) -> Plane | Witness:
        if self.weights is not None and self.bias is not None:
            return Plane(self.weights, self.bias)
        if self.witness is None:
            raise UndecidedError("Separability is undecided. Give a longer time_limit.")
        return self.witness
