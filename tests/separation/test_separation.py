"""What `separable` tells someone whose logistic regression did not converge."""

import operator
import re
from fractions import Fraction
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rosenblatt
from rosenblatt.proof.verdict import Verdict

pytestmark = pytest.mark.filterwarnings("ignore:Left out")
WARDS = {"ward": list("aaaaaabbbbcccc"), "died": [0] * 6 + [0, 1, 0, 1] + [0, 1, 1, 1]}


def conditions(found):
    return {cause["condition"]: (cause["class"], cause["rows"]) for cause in found.causes}


@pytest.mark.parametrize(
    ("x", "y", "kind", "infinite", "lead"),
    [
        ([0, 0, 1, 1], [0, 1, 1, 1], "quasi-complete", {"x": "+"}, "Quasi-complete separation"),
        ([0, 0, 1, 1], [1, 0, 0, 0], "quasi-complete", {"x": "-"}, "Quasi-complete separation"),
        ([1, 2, 4, 7], [0, 0, 1, 1], "complete", {"(bias)": "-", "x": "+"}, "Complete separation"),
        ([-2, -1, 1, 3], [0, 0, 1, 1], "complete", {"(bias)": "either", "x": "+"}, "Complete separation"),
        ([1, 2, 4, 7], [0, 1, 0, 1], "overlapping", {}, "The classes overlap"),
    ],
)
def test_the_kind_comes_unasked_and_leads(x, y, kind, infinite, lead):
    found = rosenblatt.separable({"x": x, "y": y})
    assert (found.kind, found.infinite) == (kind, infinite)
    fit = "no" if infinite else "a"
    assert str(found).splitlines()[0] == f"{lead}: logistic regression has {fit} finite fit."
    assert ("Firth" in str(found)) == bool(infinite)


def test_endometrial(cli, public_data):
    path = public_data / "endometrial.csv"
    found = cli("separable", path, "--json").json
    assert (found["kind"], found["infinite"]) == ("quasi-complete", {"NV": "+"})
    assert found["separated_rows"] == (pd.read_csv(path).query("NV == 1").index + 2).tolist()
    assert "all 13 rows with NV = 1 have HG = 1" in cli("separable", path).out


def test_titanic_with_parch_as_a_number_and_as_a_factor(cli, public_data):
    command = "separable", public_data / "titanic.csv", "--label=Survived", "--features=Sex,Pclass,Parch"
    out = cli(*command).out
    assert out.startswith("The classes overlap")
    assert "all 5 rows with Parch = 4 or 6 have Survived = 0" in out
    assert "--categorical Parch" in out
    found = cli(*command, "--categorical=Parch", "--json").json
    assert (found["kind"], found["infinite"]) == ("quasi-complete", {"Parch = 4": "-", "Parch = 6": "-"})


def test_every_pure_level_of_adult_is_named(cli, public_data):
    path = public_data / "adult.data"
    frame = pd.read_csv(path, header=None, skipinitialspace=True)
    pure = {
        f"column {j + 1} = {level}"
        for j in (1, 3, 5, 6, 7, 8, 9, 13)
        for level, classes in frame.groupby(j)[14].nunique().items()
        if classes == 1
    }
    found = rosenblatt.separable(path, kind=True)
    assert set(conditions(found)) == pure
    assert pure <= set(found.infinite)
    assert "(bias)" not in found.infinite
    assert all(f"with {level} ha" in str(found) for level in pure)


def test_a_pure_level_is_never_the_reference_though_it_is_first_and_commonest():
    found = rosenblatt.separable(WARDS)
    assert (found.infinite, found.references) == ({"ward = a": "-"}, {"ward": "b"})
    assert "all 6 rows with ward = a have died = 0 (rows 1, 2, 3, 4, 5, 6)" in str(found)
    assert "Reference level: ward = b." in str(found)


def test_nor_is_a_level_whose_rows_another_column_separates():
    found = rosenblatt.separable(
        WARDS | {"died": [0, 1] * 7, "dose": [-1, 1] * 3 + [0] * 8},
        "died",
    )
    assert found.references == {"ward": "b"}
    assert found.infinite == {"ward = a": "either", "dose": "+"}


def test_a_collinear_column_makes_no_false_name():
    found = rosenblatt.separable({"beds": [9] * 6 + [4] * 4 + [7] * 4} | WARDS)
    assert (found.infinite, found.aliased) == ({"ward = a": "-"}, ["ward = c"])
    assert "Held at 0, as combinations of other features: ward = c." in str(found)


def test_separation_by_two_columns_together_names_its_rows():
    found = rosenblatt.separable({"a": [0, 0, 5, 5, 3, 1], "b": [0, 0, 5, 5, 2, 2], "y": [0, 1, 0, 1, 1, 0]})
    assert (found.infinite, found.causes) == ({"a": "+", "b": "-"}, [])
    assert "features together predict 2 rows perfectly (rows 5, 6)" in str(found)


@pytest.mark.parametrize("seed", range(60))
def test_causes_agree_with_a_naive_search_among_values_that_floats_cannot_tell_apart(seed):
    random = np.random.default_rng(seed)
    cells = random.choice(["0.5", "1", "1.0", "1.00000000000000000001", "1.00000000000000000002", "3"], 5)
    x, y = list(map(Fraction, cells)), [0, 1, *random.integers(0, 2, 3).tolist()]
    separates = any(
        all(sign * (value - cut) * (2 * label - 1) >= 0 for value, label in zip(x, y, strict=True))
        for cut in x
        for sign in (-1, 1)
    )
    found = rosenblatt.separable({"x": cells.tolist(), "y": y}, features="x")
    assert bool(found.causes) == (separates and len(set(x)) > 1) == (found.kind != "overlapping")
    tests = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
    for condition, (label, rows) in conditions(found).items():
        _, relation, cut = condition.split()
        assert rows == [i for i, value in enumerate(x, 1) if tests[relation](value, Fraction(cut))]
        assert {str(y[i - 1]) for i in rows} == {label}


@pytest.mark.parametrize(
    "cell", ["0.1", "-7", "999999999999999", ".00000000000007", "9007199254740993", "1.10"]
)
def test_short_and_long_numbers_are_exact(cell):
    found = rosenblatt.separable({"x": [cell, "5"], "y": [0, 1]}, features="x")
    assert found.table.row(0) == {0: Fraction(cell)}


def test_a_cut_point_is_given_as_typed_with_lines_of_the_file(cli, folder):
    days = ["2024-01-01", "2024-01-09", "2024-02-01", "2024-02-01", "2024-03-05", "2024-03-06"]
    rows = "".join(f"{day},{int(i > 2)}\n" for i, day in enumerate(days))
    (folder / "t.csv").write_text("day,y\n" + rows)
    out = cli("separable", "t.csv").out
    assert "both rows with day < 2024-02-01 have y = 0 (lines 2, 3)" in out
    assert "both rows with day > 2024-02-01 have y = 1 (lines 6, 7)" in out


def test_many_pure_levels_are_all_named():
    levels = [f"town {letter}{n}" for letter in "ab" for n in range(15)]
    data = {"town": [*levels, *levels, "big", "big"], "y": [0] * 61 + [1]}
    causes = str(rosenblatt.separable(data, categorical="town")).split("Cause")[1]
    assert all(re.search(rf"{level}\b", causes) for level in levels)


def test_a_coded_factor_is_pointed_out():
    data = {"ward": [2] * 6 + [1] * 4 + [3] * 4, "died": WARDS["died"]}
    found = rosenblatt.separable(data)
    assert (found.kind, found.causes_as_factors[0]["condition"]) == ("overlapping", "ward = 2")
    assert "categorical='ward'" in str(found)
    assert rosenblatt.separable(data, categorical="ward").infinite == {"ward = 2": "-"}
    assert not rosenblatt.separable(data | {"ward": [x + 0.5 for x in data["ward"]]}).causes_as_factors


@pytest.mark.parametrize("gap", ["", "NA", "?"])
def test_complete_cases(cli, folder, gap):
    rows = f"1,none,0\n1,none,1\n1,{gap},1\n2,mild,0\n,mild,0\n2,mild,1\n2,{gap},1\n3,mild,0\n3,mild,1\n"
    (folder / "t.csv").write_text("x,pain,y\n" + rows)
    assert cli("separable", "t.csv", "--json").json["infinite"] == {"pain = (missing)": "+"}
    assert "--complete-cases" in cli("separable", "t.csv").out
    found = cli("separable", "t.csv", "--complete-cases", "--json").json
    assert (found["kind"], found["left_out_rows"], found["rows"]) == ("overlapping", [4, 6, 8], 6)
    assert found["features"] == ["x", "pain = mild", "pain = none"]


@pytest.mark.parametrize("other", ["b", None])
def test_complete_cases_that_leave_too_little_are_refused(other):
    data = {"c": ["a", other, None, None], "d": [None, "a", "b", "c"], "y": [0, 0, 1, 1]}
    with pytest.raises(rosenblatt.InputError, match="has a gap"):
        rosenblatt.separable(data, complete_cases=True)


def test_a_frame_with_categories_and_gaps():
    frame = pd.DataFrame({"ward": pd.Categorical([*"aaaaaabbbbccc", None]), "died": WARDS["died"]})
    assert rosenblatt.separable(frame, "died").infinite == {"ward = a": "-", "ward = (missing)": "+"}
    assert rosenblatt.separable(frame, "died", complete_cases=True).infinite == {"ward = a": "-"}


def test_rows_are_counted_through_several_files(folder):
    (folder / "a.csv").write_text("x,y\n0,0\n1,1\n")
    (folder / "b.csv").write_text("x,y\n0,1\n1,1\n")
    assert "both rows with x = 1 have y = 1 (rows 2, 4)" in str(rosenblatt.separable(["a.csv", "b.csv"]))


def test_print_and_the_notebook_give_the_commands_report(cli, folder):
    frame = pd.DataFrame(WARDS).replace("a", "<script>\x1b[2J").rename(columns={"died": "<b>&"})
    frame.to_csv("t.csv", index=False)
    found = rosenblatt.separable("t.csv")
    assert cli("separable", "t.csv").out == f"{found}\n"
    html = found._repr_html_()
    assert not re.search("<script|<b>|\x1b", html)
    assert "\x1b" not in str(found)
    assert unescape(re.sub("<[^>]*>", " ", html)).split() == str(found).split()


@pytest.mark.parametrize("name", ["README.md", "README.ja.md"])
def test_the_readme_shows_the_real_report(name):
    page, names = (Path(__file__).parents[2] / name).read_text(encoding="utf-8"), {}
    code, shown = re.search(
        r"(import rosenblatt\n\ntrial.*?)```.*?```text\n(.*?)\.\.\.", page, re.DOTALL
    ).groups()
    exec(code, names)
    assert str(names["found"]).startswith(shown)


def test_novikoffs_bound_can_be_worked_by_hand():
    found = rosenblatt.separable({"a": [3, 4, 1], "b": [3, 3, 1], "y": [1, 1, -1]}, margin=True)
    assert (found.margin**2, found.radius**2, found.gamma**2) == pytest.approx((2, 26, 2 / 9))
    assert all(words in str(found) for words in ("at most 117 updates", "R² = 26)", "γ² = 0.222222)"))


def test_free_text_that_separates_any_labels_leads():
    notes = [f"the patient said {word} on day {word}x of the stay" for word in map("w{}".format, range(40))]
    found = rosenblatt.separable({"note": notes, "age": [30, 30, 41, 41] * 10, "y": [0, 1] * 20})
    assert str(found).startswith("Free text makes almost any labels separable")
    assert "drop='note'" in str(found)


@pytest.mark.parametrize(
    ("gate", "separable", "rows"),
    [("and", True, 4), ("XOR", False, 4), ("xor", False, 4), ("majority", True, 8), ("0110", False, 4),
     ("label and not b", True, 4)],
)  # fmt: skip
def test_a_gate_is_its_truth_table(cli, folder, gate, separable, rows):
    found = rosenblatt.separable(gate)
    assert (found.separable, found.rows) == (separable, rows)
    assert cli("separable", gate, "--json").json == found.record


def test_a_file_wins_over_a_gate_and_a_slip_is_a_missing_file(cli, folder):
    (folder / "and").write_text("x,y\n1,0\n2,1\n4,0\n")
    assert rosenblatt.separable("and").rows == 3
    assert "no such file" in cli("separable", "my data.csv").err


def test_what_is_not_found_in_time_is_said_and_not_guessed(monkeypatch):
    def too_slow(*_):
        raise TimeoutError

    monkeypatch.setattr(Verdict, "kind", too_slow)
    monkeypatch.setattr(Verdict, "infinite", too_slow)
    found = rosenblatt.separable({"x": [1, 2, 4, 7], "y": [0, 1, 0, 1]})
    assert str(found).startswith("The kind of separation was not found in time.")
    assert not {"kind", "infinite"} & set(found.record)
    found = rosenblatt.separable(WARDS)  # a pure level is a proof by itself
    assert (found.kind, hasattr(found, "infinite")) == ("quasi-complete", False)
    assert "The infinite coefficients were not found in time." in str(found)


def test_blame_that_ran_out_of_time_is_marked(monkeypatch):
    found = rosenblatt.separable("xor", blame=True)
    assert found.blame_minimal
    assert "None could be put back" in str(found)
    unfinished = type("Rows", (list,), {"minimal": False})([0, 3])
    monkeypatch.setattr(Verdict, "blame", lambda _: unfinished)
    found = rosenblatt.separable("xor", blame=True)
    assert (found.blame, found.blame_minimal) == ([1, 4], False)
    assert "not proved minimal" in str(found)
    assert "put back" not in str(found)


@pytest.mark.parametrize(
    ("x", "y", "lead"),
    [
        ([0, 1, 5, 7, 5, 7], "aabbcc", "Multinomial logistic regression has no finite fit: a is separated"),
        ([0, 1, 0, 1, 0, 1], "aabbcc", "Every pair of classes overlaps"),
        ([0, 1, 0, 9, 8, 9, -1, 10], "aabbccbb", "Each class against the rest:"),  # only a and c are apart
    ],
)
def test_many_classes_say_only_what_holds(x, y, lead):
    assert str(rosenblatt.separable({"x": x, "y": list(y)})).startswith(lead)


@pytest.mark.parametrize("gap", [[], [None]])
def test_a_pandas_categorical_of_numbers_is_a_factor(gap):
    ward = pd.Categorical([1, 1, 1, 2, 2, 3, 3, *gap, *gap])
    frame = pd.DataFrame({"ward": ward, "ill": [0, 1, 0, 1, 1, 0, 1, *[0, 1] * len(gap)]})
    assert list(rosenblatt.separable(frame, "ill").infinite.values()) == ["+"]
    model = rosenblatt.train(frame, "ill", holdout=0)
    declared = rosenblatt.train(frame.astype(float), "ill", holdout=0, categorical="ward")
    assert (
        model.predict_proba({"ward": [1, 2, 3]}).tolist()
        == declared.predict_proba({"ward": [1, 2, 3]}).tolist()
    )


def test_a_hint_can_be_pasted_when_the_name_has_a_space(cli, tmp_path):
    path = tmp_path / "wards.csv"
    path.write_text("ward number,ill\n1,0\n1,1\n1,0\n2,1\n2,1\n2,1\n3,0\n3,1\n3,0\n")
    assert '--categorical "ward number"' in cli("separable", path).out
