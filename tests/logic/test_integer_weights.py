import itertools

import numpy as np
import pytest

from rosenblatt import integer_weights
from rosenblatt.base.errors import InputError


def corners(inputs):
    return np.array(list(itertools.product((0, 1), repeat=inputs)))


def neurons(inputs):
    tables = itertools.product((0, 1), repeat=2**inputs)
    return {table: found for table in tables if (found := integer_weights(table))}


@pytest.mark.slow
@pytest.mark.parametrize(("inputs", "count", "largest"), [(1, 4, 1), (2, 14, 1), (3, 104, 2), (4, 1882, 3)])
def test_the_counts_of_oeis_a000609_and_the_largest_weights(inputs, count, largest):
    found, rows = neurons(inputs), corners(inputs)
    assert len(found) == count
    assert max(abs(weight) for weights, _ in found.values() for weight in weights) == largest
    assert all(tuple(rows @ weights >= threshold) == table for table, (weights, threshold) in found.items())


@pytest.mark.parametrize("inputs", [1, 2, 3])
def test_no_smaller_weights_exist(inputs):
    least, rows = {}, corners(inputs)
    for numbers in itertools.product(range(-5, 6), repeat=inputs + 1):
        table = tuple((rows @ numbers[:-1] >= numbers[-1]).tolist())
        least[table] = min(least.get(table, np.inf), sum(map(abs, numbers)))
    assert {table: sum(map(abs, (*w, t))) for table, (w, t) in neurons(inputs).items()} == least


@pytest.mark.parametrize("outputs", ["011", "01x0", [0, 2], []])
def test_what_is_not_a_truth_table_is_refused(outputs):
    with pytest.raises(InputError):
        integer_weights(outputs)


@pytest.mark.parametrize(
    "outputs", [5, None, 0.5, {0, 1}, {0: 1, 1: 0}, np.eye(2), [np.ones(2)] * 2, iter([0, 1])]
)
def test_what_is_not_a_list_of_outputs_is_refused(outputs):
    with pytest.raises(InputError, match="truth table"):
        integer_weights(outputs)
