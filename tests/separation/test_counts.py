"""`separable` on a table of counts says what it says of the rows written out."""

import re

import numpy as np
import pytest

import rosenblatt

WARDS = {"ward": list("AABBCC"), "cured": [0, 1] * 3, "n": [10, 5, 7, 9, 0, 9]}


def repeated(data):
    return {name: np.repeat(np.array(data[name], object), data["n"]).tolist() for name in data if name != "n"}


def summary(found):
    """All that does not name rows by their numbers."""
    keys = "separable", "kind", "infinite", "references", "aliased", "rows", "expected", "features"
    first_paragraph = re.sub(r" \(rows? [^)]*\)", "", str(found).split("\n\n")[0])
    return [found.record[key] for key in keys], first_paragraph, "Cover" in str(found)


def test_a_count_of_0_is_no_row():
    found = rosenblatt.separable(WARDS, "cured", weight="n")
    assert (found.infinite, found.rows) == ({"ward = C": "+"}, 40)
    assert "all 9 rows with ward = C have cured = 1 (row 6)" in str(found)
    assert "(40 rows, 3 features)" in str(found)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("complete_cases", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_counts_agree_with_repeated_rows(seed, complete_cases):
    random = np.random.default_rng(seed)
    data = {
        "ward": [*"ABC", *random.choice(["A", "B", "C", None], 9)],
        "dose": [0, 1, 2, *random.integers(3, size=9).tolist()],
        "cured": [0, 1] * 6,
        "n": [2, 3, 1, *random.integers(6, size=9).tolist()],
    }
    options = {"complete_cases": complete_cases, "kind": True}
    assert summary(rosenblatt.separable(data, "cured", weight="n", **options)) == summary(
        rosenblatt.separable(repeated(data), "cured", **options)
    )


def test_covers_theorem_is_cited_only_if_the_rows_counted_are_few():
    for counts, few in (([1, 1], True), ([30, 20], False)):
        found = rosenblatt.separable({"dose": [0, 5], "cured": [0, 1], "n": counts}, "cured", weight="n")
        assert found.expected == ("Cover" in str(found)) == few


def test_a_huge_count_costs_nothing():
    assert rosenblatt.separable(WARDS | {"n": [10**12] * 6}, "cured", weight="n").rows == 6 * 10**12


def test_weights_that_are_not_whole_leave_each_row_one_row():
    found = rosenblatt.separable(WARDS | {"n": [1.5, 0.2, 1, 1, 0, 0.3]}, "cured", weight="n")
    assert (found.infinite, found.rows) == ({"ward = C": "+"}, 5)
