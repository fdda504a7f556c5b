"""`rosenblatt tag`, and how it and the commands for tables point to each other."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import rosenblatt
from rosenblatt.tagging.conll import Corpus
from rosenblatt.tagging.train import hold_out

CONLLU = (
    "# text = Dogs can't\n1\tDogs\tdog\tNOUN\tNNS\t_\t2\tnsubj\t_\t_\n2-3\tcan't\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "2\tca\tcan\tAUX\tMD\t_\t0\troot\t_\t_\n3\tn't\tnot\tPART\tRB\t_\t2\tadvmod\t_\tA=b\n\n"
) * 3
CHUNKS = "The DT B-NP\ndog NN I-NP\nran VBD B-VP\n. . O\n\n" * 12


def write(name, text):
    Path(name).write_bytes(text.encode())
    return name


@pytest.fixture
def names(folder, cli):
    cli("sample", "names", "--out", "names.txt")
    return cli("tag", "train", "names.txt", "--out", "t.json", "--json").json


def test_whole_sentences_are_held_out_and_measured(names, cli):
    assert (names["sentences"], names["test"]["sentences"], names["warnings"]) == (400, 100, [])
    assert names["tokens"] + names["test"]["tokens"] == Path("names.txt").read_text().count("\t")
    assert names["test_f1"] > 0.9
    assert names["test_accuracy"] > names["test"]["baseline"] + 0.1
    found = cli("tag", "evaluate", "t.json", "names.txt", "--json").json
    corpus = rosenblatt.read_corpus("names")
    assert found["f1"] == rosenblatt.load("t.json").evaluate(corpus.sentences, corpus.tags).f1


def test_passages_are_held_out_and_nothing_is_lost():
    learnt, tested = hold_out(Corpus([[n] for n in range(1000)], [["X"]] * 1000), 0.1, 0)
    assert sorted(learnt.sentences + tested.sentences) == [[n] for n in range(1000)]
    assert len({n // 20 for (n,) in tested.sentences}) == 5


@pytest.mark.parametrize(
    ("text", "tagged"),
    [
        (
            "Al  lives in Oslo .\r\n\r\nIt rained",
            "Al/B-PER  lives/O in/O Oslo/B-LOC ./O\r\n\r\nIt/O rained/O",
        ),
        ("-DOCSTART-\n\nAl\nlives\n\t\n", "-DOCSTART-\n\nAl\tB-PER\nlives\tO\n\t\n"),
        ("# id = 1\r\nAl O\r\nlives O", "# id = 1\r\nAl O B-PER\r\nlives O O"),
        (
            "1\tAl\t_\tX\t_\t_\t_\t_\t_\tA=b\n2\tlives" + "\t_" * 8,
            "1\tAl\t_\tX\t_\t_\t_\t_\t_\tA=b|Tag=B-PER\n2\tlives" + "\t_" * 7 + "\tTag=O",
        ),
        ("", ""),
    ],
)
def test_the_input_comes_back_with_its_tags(text, tagged, names):
    rosenblatt.tag("t.json", write("new", text), "out.txt")
    assert Path("out.txt").read_bytes().decode() == tagged


def test_spans_as_json(names, cli):
    found = cli("tag", "predict", "t.json", write("new", "We asked Al Gore about Oslo .\n"), "--json").json
    assert found["tags"] == [["O", "O", "B-PER", "I-PER", "O", "B-LOC", "O"]]
    assert found["spans"][0][0] == {"type": "PER", "start": 2, "end": 4, "text": "Al Gore"}


def test_a_model_remembers_its_conllu_column(folder, cli):
    assert cli("tag", "train", write("c", CONLLU), "--label", "xpos", "--out", "t.json").code == 0
    assert cli("tag", "train", "c", "--from", "t.json", "--out", "t.json").code == 0
    assert rosenblatt.load("t.json").classes == ["MD", "NNS", "RB"]
    assert cli("tag", "evaluate", "t.json", "c", "--json").json["accuracy"] == 1
    assert cli("tag", "predict", "t.json", write("new", CONLLU.replace("NNS", "_"))).out == CONLLU


def test_a_tagger_that_needs_columns_is_never_given_plain_text(folder, cli):
    trained = cli("tag", "train", write("c", CHUNKS), "--test", "c", "--out", "t.json")
    assert "gives the tags away" in trained.err
    assert "may flatter" in trained.err
    assert "--words-only" in cli("tag", "predict", "t.json", write("line", "The dog ran .\n")).err
    assert (
        cli("tag", "predict", "t.json", write("new", "The DT\ndog NN\n")).out == "The DT B-NP\ndog NN I-NP\n"
    )
    assert "leave out --words-only" in cli("tag", "train", "c", "--from", "t.json", "--words-only").err
    assert "before the tags" in cli("tag", "evaluate", "t.json", "names").err
    cli("tag", "train", "c", "--words-only", "--out", "t.json")
    assert cli("tag", "predict", "t.json", "line").out == "The/B-NP dog/I-NP ran/B-VP ./O\n"


def test_a_stray_tag_is_named(folder, cli):
    assert "since 'chunk'" in cli("tag", "train", write("c", "word pos chunk\n" + CHUNKS)).err


def test_a_segmenter(folder, cli):
    write("c", "東京 へ 行く\n京都 から 来る\n大阪 へ 来る\n")
    assert cli("tag", "train", "c", "--segment", "--out", "s.json").code == 0
    assert cli("tag", "evaluate", "s.json", "c", "--json").json["f1"] == 1
    write("new", "京都へ行く\u3000東京\n\n")
    assert cli("tag", "predict", "s.json", "new").out == "京都 へ 行く\u3000東京\n\n"
    assert cli("tag", "predict", "s.json", "new", "--json").json["words"] == [["京都", "へ", "行く", "東京"]]


def test_learning_on_leaves_the_callers_model_alone(names):
    old = rosenblatt.load("t.json")
    trained = rosenblatt.train_tagger(write("more", "Friday B-DAY\n"), start=old, epochs=3)
    assert "B-DAY" in trained.model.classes
    assert ("B-DAY" in old.classes, old.epochs, trained.test) == (False, 10, None)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("tag train names.txt --out names.txt", "input file"),
        ("tag train names --test names.txt --out names.txt", "input file"),
        ("tag predict t.json names.txt --out names.txt", "input file"),
        ("tag predict t.json names.txt --json --out t.json", "input file"),
        ("tag predict t.json ragged --out old", "line 61"),
        ("tag train names --holdout 1", "--holdout must be"),
        ("tag train names --epochs 0", "--epochs must be"),
        ("tag train names --segment --from t.json", "--segment"),
        ("tag train good.csv", "rosenblatt train"),
        ("tag train table.tsv", "rosenblatt train"),
        ("tag train iris", "rosenblatt train"),
        ("tag predict m.json names", "rosenblatt predict"),
        ("train names.txt", "rosenblatt tag"),
        ("train conllu", "rosenblatt tag"),
        ("predict m.json names.txt", "rosenblatt tag"),
        ("predict t.json good.csv", "rosenblatt tag"),
        ("evaluate t.json good.csv", "rosenblatt tag"),
        ("inspect t.json", "rosenblatt tag"),
    ],
)
def test_refusals_change_nothing(command, message, names, refused):
    write("ragged", CHUNKS + "a b\n")
    write("conllu", CONLLU)
    write("table.tsv", "size\tkind\n" + "5\ta\n7\tb\n" * 9)
    assert message in refused(*command.split())


@pytest.mark.parametrize(
    "rows",
    ["red\tO\nblue\tB-\nred\tA+\n\n", "red 1\nblue 2\n. 1\n\n", "red\tO\nblue\tB-cell\n", "1\ta\n2\tb\n\n"],
)
def test_ordinary_tables_are_not_taken_for_corpora(rows, folder, cli):
    assert cli("train", write("table", rows * 10), "--no-header").code == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ask", "answer"), [("Al lives\n", "Al/B-PER lives/O\n"), ("Al\nlives\n\n", "Al\tB-PER\nlives\tO\n\n")]
)
def test_a_pipe_is_answered_as_it_comes(ask, answer, names):
    command = [sys.executable, "-m", "rosenblatt", "tag", "predict", "t.json", "-"]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process,
        ThreadPoolExecutor() as pool,
    ):
        try:
            for _ in range(3):
                process.stdin.write(ask.encode())
                process.stdin.flush()
                assert pool.submit(process.stdout.read, len(answer)).result(60) == answer.encode()
        finally:
            process.stdin.close()
    assert process.returncode == 0
