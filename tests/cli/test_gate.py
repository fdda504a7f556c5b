"""`rosenblatt gate`."""

import itertools
import re

import numpy as np
import pytest

from rosenblatt import Neuron

MEANINGS = {
    "and": all,
    "or": any,
    "nand": lambda row: not all(row),
    "nor": lambda row: not any(row),
    "majority": lambda row: sum(row) > len(row) / 2,
}


@pytest.mark.slow
@pytest.mark.parametrize("inputs", [1, 2, 3, 7])
@pytest.mark.parametrize("name", MEANINGS)
def test_gates_are_learnt(cli, name, inputs):
    result = cli("gate", name, "--inputs", inputs, "--json").json
    rows = list(itertools.product((0, 1), repeat=inputs))
    expected = [int(MEANINGS[name](row)) for row in rows]
    assert result["learned"]
    assert result["outputs"] == expected
    assert (np.array(rows) @ result["weights"] + result["bias"] >= 0).tolist() == expected


def test_and_is_printed_as_on_paper(cli):
    out = cli("gate", "AND", "--rate", 0.1, "--steps").out
    assert "1 ∧ 1 = 1" in out
    assert "0.2·x1 + 0.1·x2 − 0.3 ≥ 0" in out
    assert "11 updates" in out
    # The fourth step by hand: the score is −0.1, so y = 0 where t = 1, and each weight gains 0.1.
    assert "4 1 (1, 1) 1 −0.1 0 (0.1, 0.1) 0.1 (0.1, 0.1) 0" in " ".join(out.split())


@pytest.mark.parametrize("name", ["xor", "xnor", "0110"])
def test_xor_ends_on_a_cycle_and_says_why(cli, name):
    assert cli("gate", name, "--json").json["stop_reason"] == "cycle"
    result = cli("gate", name)
    assert result.code == 0
    assert "cycle" in result.out
    assert "No line" in result.out


def test_xor_names_the_rows_of_its_witness(cli):
    assert "rows (0, 1) and (1, 0), which must fire" in cli("gate", "xor").out
    assert "No line" in cli("gate", "xor", "--json").err


def test_a_run_cut_short_is_told_that_a_line_exists(cli):
    out = cli("gate", "and", "--max-steps", 3).out
    assert "needs longer" in out
    assert "No line" not in out


def test_the_smallest_integer_weights_are_given(cli):
    assert "1·x1 + 1·x2 ≥ 2" in cli("gate", "and").out
    assert cli("gate", "nand", "--json").json["integer_weights"] == {"weights": [-1, -1], "threshold": -1}
    assert cli("gate", "xor", "--json").json["integer_weights"] is None


def test_not_bits_and_a_given_start(cli):
    assert cli("gate", "ａｎｄ", "--json").json == cli("gate", "０００１", "--json").json
    assert cli("gate", "not", "--json").json["outputs"] == [1, 0]
    assert cli("gate", "0000", "--json").json["outputs"] == [0, 0, 0, 0]
    assert cli("gate", "0001", "--init", "1,1,-1.5", "--json").json["updates"] == 0


def test_an_expression_keeps_its_names(cli):
    out = cli("gate", "雨 and not 傘").out
    assert "f(雨, 傘) = 雨 and not 傘" in out
    assert "1·雨 − 1·傘 ≥ 1" in out


@pytest.mark.parametrize(
    ("mode", "activation"),
    [(["--circuit"], lambda score: score >= 0), (["--hidden", 2], lambda score: 1 / (1 + np.exp(-score)))],
)
def test_the_reported_weights_compute_xor(cli, tmp_path, mode, activation):
    result = cli("gate", "a ^ b", *mode, "--json", "--plot", tmp_path / "xor.svg").json
    rows = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    hidden = np.array([activation(rows @ neuron["weights"] + neuron["bias"]) for neuron in result["hidden"]])
    assert (result["weights"] @ hidden + result["bias"] >= 0).tolist() == result["outputs"] == [0, 1, 1, 0]
    assert (result["learned"], result["stop_reason"], len(hidden)) == (True, "separated", 2)
    assert ("restarts" in result) == ("--hidden" in mode)
    assert "<svg" in (tmp_path / "xor.svg").read_text(encoding="utf-8")


def test_a_circuit_prints_each_neuron(cli):
    out = cli("gate", "xor", "--circuit", "--rate", 0.1).out
    assert "h2 (at least 2 of x1, x2) fires when 0.2·x1 + 0.1·x2 − 0.3 ≥ 0" in out  # AND, as on paper
    assert "all 4 rows are right" in out
    assert cli("gate", "and", "--circuit", "--json").json["hidden"] == []
    assert {
        step["neuron"] for step in cli("gate", "xor", "--circuit", "--steps", "--json").json["steps"]
    } == {1, 2, 3}


@pytest.mark.parametrize("mode", [["--circuit", "--max-steps", 2], ["--hidden", 1]])
def test_a_failure_is_reported_as_one(cli, mode):
    result = cli("gate", "xor", *mode)
    assert result.code == 0
    assert "Not learnt" in result.out


@pytest.mark.parametrize("bits", ["00", "1111", "10"])
def test_a_network_learns_the_simplest_tables(cli, bits):
    assert cli("gate", bits, "--hidden", 2, "--json").json["outputs"] == list(map(int, bits))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nandd"], "nand"),
        (["010"], "not 3"),
        (["0120"], "only 0 and 1"),
        (["and", "--inputs", 40], "1 to 16"),
        (["not", "--inputs", 2], "one input"),
        (["a and (b"], "character 7"),
        (["a and b", "--inputs", 3], "2 inputs"),
        (["xor", "--circuit", "--inputs", 11], "at most 10"),
        (["xor", "--circuit", "--hidden", 2], "do not go together"),
        (["xor", "--hidden", 0], "--hidden"),
        (["xor", "--hidden", 257], "at most 256"),
        (["xor", "--hidden", 2, "--inputs", 11], "at most 10"),
        (["xor", "--hidden", 2, "--rate", 1], "--rate"),
        (["xor", "--hidden", 2, "--steps"], "--steps"),
        (["xor", "--hidden", 2, "--no-fires-at-zero"], "--no-fires-at-zero"),
        (["and", "--rate", 0], "rate"),
        (["and", "--init", "1,2"], "3 finite numbers"),
        (["and", "--order", "sideways"], "order"),
        (["and", "--gif", "nowhere/and.gif"], "no folder"),
    ],
)
def test_bad_gates_are_refused(cli, arguments, cause):
    result = cli("gate", *arguments)
    assert (result.code, result.out) == (2, "")
    assert cause in result.err


@pytest.mark.parametrize("rule", ["step", "sign", "mistake"])
def test_short_decimals_stay_short_everywhere(cli, tmp_path, rule):
    options = ["--init", "random", "--rate", 0.01, "--order", "sample", "--no-fires-at-zero", "--rule", rule]
    text = cli("gate", "and", *options, "--steps", "--html", tmp_path / "a.html").out
    text += cli("gate", "and", *options, "--steps", "--json").out
    text += re.search(r'"frames":.*', (tmp_path / "a.html").read_text("utf-8"))[0].split('"curve"')[0]
    Neuron(0.01, False, "random", "sample", rule=rule).fit([[0, 0], [1, 1]], [0, 1]).history.save(
        tmp_path / "a.csv"
    )
    text += (tmp_path / "a.csv").read_text("utf-8")
    assert max(map(len, re.findall(r"\.(\d+)", text))) == 3


def test_steps_have_the_rules_own_targets_and_formula(cli):
    steps = cli("gate", "and", "--rule", "sign", "--steps", "--json").json["steps"]
    assert [(step["t"], step["y"]) for step in steps[:4]] == [(-1, 1), (-1, -1), (-1, -1), (1, -1)]
    assert "Δw = ηtx" in cli("gate", "and", "--rule", "mistake", "--steps").out


def test_adaline_reports_its_loss_or_a_rate_that_will_do(cli):
    result = cli("gate", "and", "--rule", "adaline", "--rate", 0.1, "--json").json
    assert (result["learned"], result["stop_reason"]) == (True, "converged")
    assert result["losses"][0] > result["losses"][-1] > 0.125
    assert "Try --rate 0.1." in cli("gate", "and", "--rule", "adaline").err


def test_under_a_loss_the_reason_for_stopping_comes_first(cli):
    first = cli("gate", "and", "--rule", "adaline", "--rate", 0.6).out.split("\n\n")[1].splitlines()[0]
    assert first.endswith("the loss settled above where it began. The loss went from 0.5 to 0.546875.")


@pytest.mark.parametrize(
    "command",
    ["and --steps", "and --max-steps 3", "xor", "and --inputs 7", "and --rule adaline --rate 0.6 --steps",
     "and --rule mistake --steps", "xor --circuit --steps", "xor --circuit --max-steps 2", "and --circuit",
     "xor --hidden 2", "xor --hidden 1"],
)  # fmt: skip
def test_japanese_has_the_same_numbers_and_no_english(cli, command):
    english, japanese = (cli("gate", *command.split(), "--lang", lang).out for lang in ("en", "ja"))
    assert re.findall("[a-z]{3,}", re.sub("--[a-z-]+", "", japanese)) == []
    assert set(re.findall(r"\d[\d.]*\d", english)) == set(re.findall(r"\d[\d.]*\d", japanese))


def test_a_picture_states_its_rule_in_the_chosen_language(cli, tmp_path):
    cli("gate", "and", "--rule", "adaline", "--rate", 0.1, "--lang", "ja", "--plot", tmp_path / "a.svg")
    texts = re.findall("<!-- (.*) -->", (tmp_path / "a.svg").read_text("utf-8"))
    assert {
        "(t = −1)",
        "損失：½(t − y)² の平均",
        "毎ステップ Δw = η(t − y)x、Δb = η(t − y)、η = 0.1。",
    } <= set(texts)


@pytest.mark.parametrize(
    ("command", "word"),
    [
        (["train", "gaussians", "--model", "neuron", "--rule", "sigmoid"], "学習則：シグモイド"),
        (["separable", "xor"], "線形分離不可能"),
    ],
)
def test_the_other_commands_that_draw_take_a_language(cli, tmp_path, command, word):
    cli(*command, "--lang", "ja", "--plot", tmp_path / "a.svg")
    assert word in (tmp_path / "a.svg").read_text("utf-8")
