"""A bad table gets exit 2, the place and the cause, and leaves outputs as they were."""

from pathlib import Path

import pytest
from tables import GOOD

BAD_TABLES = {
    "empty": ("", ["empty"]),
    "header alone": ("width,kind\n", ["no rows"]),
    "one class": ("width,kind\n1,a\n2,a\n", ["'kind'", "one class"]),
    "ragged": (GOOD + "5,b,c\n", ["line 6"]),
    "infinite": (GOOD + "inf,b\n", ["line 6", "'width'", "infinite"]),
    "overflowing": (GOOD + "1e999,b\n", ["line 6", "'width'", "infinite"]),
    "continuous": ("x,y\n" + "".join(f"{n},{n / 7}\n" for n in range(30)), ["'y'", "continuous"]),
    "many classes": ("x,y\n" + "".join(f"{n},c{n % 1500}\n" for n in range(6000)), ["'y'", "1,000"]),
    "only constants": ("x,y\n1,a\n1,b\n", ["constant"]),
}


@pytest.mark.parametrize("case", BAD_TABLES)
def test_bad_tables(refused, case):
    text, words = BAD_TABLES[case]
    Path("bad.csv").write_text(text)
    message = refused("train", "bad.csv", "--out", "old")
    assert all(word in message for word in ["bad.csv", *words]), message


@pytest.mark.parametrize("case", ["empty", "header alone", "ragged", "infinite"])
def test_bad_tables_after_training(refused, case):
    Path("bad.csv").write_text(BAD_TABLES[case][0])
    assert "bad.csv" in refused("predict", "m.json", "bad.csv", "--out", "old")
    assert "bad.csv" in refused("evaluate", "m.json", "bad.csv")


@pytest.mark.parametrize("text", ["", "width,kind\n", GOOD + "5,b,c\n", "width,height\n1,2\n"])
def test_a_bad_test_file_is_refused_before_training(refused, cli, text):
    Path("bad.csv").write_text(text)
    assert "bad.csv" in refused("train", "good.csv", "--test", "bad.csv", "--out", "old")
    assert cli("train", "good.csv", "--test", "bad.csv").err.startswith("Error")
