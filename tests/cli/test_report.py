"""The report that `train` prints."""

import re
from pathlib import Path

import pytest

import rosenblatt


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["perceptron", "kernel", "network"])
def test_the_report_fits_a_screen_and_reads_as_no_failure(cli, kind):
    result, model = (
        cli("train", "breast-cancer", "--model", kind),
        rosenblatt.train("breast-cancer", model=kind),
    )
    lines, (low, high) = result.out.splitlines(), model.test_scores.interval
    assert len(lines) <= 35
    assert max(map(len, lines)) <= 110
    assert "limit" not in result.out
    assert f"95% interval {low:.1%} to {high:.1%}" in result.out
    assert result.out.split("shuffled)\n")[1].strip().startswith(next(iter(model.importance()))[:20])


def test_the_textbook_neuron_keeps_its_account_of_the_run(and_gate, cli):
    assert "Stopped after 11 updates" in cli("train", "and.csv", "--model", "neuron").out


@pytest.mark.slow
def test_the_new_options_reach_the_model(cli):
    flags = ["--folds", 3, "--classes", "versicolor,virginica", "--class-weight", "none", "--model", "auto"]
    found, out = cli("train", "iris", *flags, "--json").json, cli("train", "iris", *flags).out
    assert (found["classes"], found["class_weight"]) == (["versicolor", "virginica"], "none")
    (chosen,) = (one["name"] for one in found["comparison"] if one["chosen"])
    assert f"3 folds from {min(found['fold_accuracies']):.1%}" in " ".join(out.split())
    assert [line.split("  ")[1] for line in out.splitlines() if line.endswith("chosen")] == [chosen]


def test_warnings_reach_the_json(folder, cli):
    Path("t.csv").write_text("same,x,y\n" + "".join(f"1,{n},{n > 4}\n" for n in range(10)))
    assert cli("train", "t.csv", "--json").json["warnings"] == ["Left out as constant: same."]


def test_users_text_cannot_drive_the_terminal(folder, cli):
    rows = "".join(f"{n},\x1b[{n > 99}\n" for n in range(200))
    Path("t.csv").write_text("x\x1b[2J,y\x1b[2J\n" + rows)
    for line in ["train t.csv --out m.json", "inspect m.json", "evaluate m.json t.csv"]:
        result = cli(*line.split())
        assert (result.code, "\x1b" in result.out + result.err) == (0, False)
    assert "\x1b" not in cli("predict", "m.json", "t.csv", "--probabilities", "--explain").err


def test_sex_leads_on_the_titanic_and_no_first_name_does(public_data, cli):
    out = cli("train", public_data / "titanic.csv", "--label", "Survived").out
    assert "'female' in place of 'male' multiplies the odds" in out.split("What matters")[1].splitlines()[1]
    assert not re.search("'carl'|'maria'", out)
