"""Lines that are not data are left out and named, and data is never taken for them."""

import io
import re
from functools import partial

import polars as pl
import pytest
import xlsxwriter
from tables import sized

from rosenblatt.base.errors import InputError
from rosenblatt.base.limits import Sizes
from rosenblatt.dataset.dataset import open_sources, read_dataset
from rosenblatt.dataset.roles import ColumnChoice
from rosenblatt.read.open import open_table
from rosenblatt.read.options import Dialect, ReadOptions

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

NAMES = ["firm", "staff", "sales", "kind"]


def firms(count, start=0):
    names = ["Acme", "Bolt & Co", "Core"]
    return [[names[i % 3], str(3 + i % 17), f"{i % 50}.5", "ab"[i % 2]] for i in range(start, start + count)]


def total(word, rows, last=""):
    return [word, str(sum(int(row[1]) for row in rows)), str(sum(float(row[2]) for row in rows)), last]


def text(rows, delimiter=","):
    return "".join(delimiter.join(row) + "\n" for row in rows)


def sheet(rows):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"strings_to_numbers": True}) as book:
        page = book.add_worksheet()
        for place, row in enumerate(rows):
            page.write_row(place, 0, row)
    return out.getvalue()


FORMS = {
    "csv": text,
    "tsv": lambda rows: text(rows, "\t"),
    "padded": lambda rows: text([row + [""] * (max(map(len, rows)) - len(row)) for row in rows], ";"),
    "sheet": sheet,
}


@pytest.fixture
def read(tmp_path):
    def read(content, numeric=(), **options):
        (tmp_path / "data").write_bytes(content.encode() if isinstance(content, str) else content)
        with open_table(tmp_path / "data", ReadOptions(sizes=Sizes(batch_bytes=300), **options)) as table:
            first, second = (
                [
                    [cell or "" for cell in row]
                    for batch in table.batches(numeric)
                    for row in batch.cells.rows()
                ]
                for _ in range(2)
            )
            assert first == second
            return table.columns, first, " ".join(table.origin.warnings())

    return read


@pytest.fixture
def learnt(tmp_path):
    """Like `read`, but gives the rows that training keeps, labelled or not."""

    def learnt(content, label=None, as_typed=True):
        (tmp_path / "data").write_bytes(content.encode() if isinstance(content, str) else content)
        with open_sources([tmp_path / "data"], ColumnChoice(label), ReadOptions()) as (table, roles):
            dataset = read_dataset(table, roles, as_typed=as_typed)
        rows = [[cell or "" for cell in row] for batch in dataset.batches for row in batch.cells.rows()]
        assert dataset.rows_read == len(rows)
        return table.columns, rows, " ".join(table.origin.warnings())

    return partial(sized(learnt), sizes=Sizes(batch_bytes=300, large_file=0))


def with_other_lines(kind, rows):
    half = len(rows) // 2
    a, b = rows[:half], rows[half:]
    return {
        "comments": [["# made by hand"], ["#v2"], NAMES, *a, ["# second day"], *b, ["# end"]],
        "many comments": [*([f"# remark {i}"] for i in range(120)), NAMES, *rows],
        "units": [NAMES, ["", "people", "(EUR)", ""], *rows],
        "dashes for units": [NAMES, ["# units"], ["", "-", "-", ""], *rows],
        "a fence": [["```csv"], NAMES, *rows, ["```"]],
        "a source with commas": [NAMES, *rows, ["Source: survey", " 2020", " p. 3", " table 1"]],
        "a second header": [NAMES, ["Name", "Head count", "Turnover", "Class"], *rows],
        "a repeated header": [NAMES, *a, NAMES, *b],
        "a repeated title": [["Survey"], NAMES, *a, ["Survey"], NAMES, *b],
        "total": [NAMES, *rows, total("Total", rows)],
        "合計": [NAMES, *rows, total("合計", rows, "-")],
        "subtotals": [NAMES, *a, total("小計", a), *b, total("小計", b), total("Grand total:", rows)],
        "Summe and notes": [NAMES, *rows, total("Summe", rows), ["Quelle: Amt"], ["Stand Mai"]],
        "footnotes": [NAMES, *rows, ["1) provisional"], ["※速報値"], ["Source: own survey"]],
        "a closing sentence": [NAMES, *rows, [], ["Figures were gathered by telephone in May"]],
    }[kind]


KINDS = ["comments", "many comments", "units", "a second header", "a repeated header", "a repeated title"]
KINDS += ["dashes for units", "a fence", "a source with commas"]
KINDS += ["total", "合計", "subtotals", "Summe and notes", "footnotes", "a closing sentence"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("length", [6, 500])
def test_other_lines_are_left_out_and_named(learnt, kind, form, length):
    rows = firms(length)
    lines = with_other_lines(kind, rows)
    names, cells, notes = learnt(FORMS[form](lines))
    assert (names, cells) == (NAMES, rows)
    others = [place for place, row in enumerate(lines, 1) if row and row not in rows]
    others.remove(lines.index(NAMES) + 1)
    assert set(others[:12]) <= set(map(int, re.findall(r"\d+", notes)))


def test_totals_are_found_among_parsed_numbers(learnt):
    rows = firms(500)
    assert len(learnt(text([NAMES, *rows, total("Total", rows)]), as_typed=False)[1]) == 500


def test_a_total_with_decimal_commas_and_one_under_numbers(learnt):
    assert len(learnt("ort;kg;y\na;1.000,5;0\nb;2,25;1\nc;3;1\nSumme;1.005,75;2\n")[1]) == 3
    assert len(learnt("year,kg,y\n2001,1,a\n2002,2,b\n2003,4,a\nTotal,9,\n")[1]) == 3


def test_a_comment_with_as_many_commas_as_a_row(learnt):
    rows = firms(6)
    comment = ["# by x", " y", " z", " and w"]
    assert learnt(text([comment, NAMES, *rows[:3], comment, *rows[3:]]))[:2] == (NAMES, rows)


@pytest.mark.slow
@pytest.mark.parametrize(
    "row",
    [
        ["Total", "7", "12.5", "a"],
        ["Total", "7", "12.5", ""],
        ["Total Energies", "900", "12.5", "b"],
        ["会計", "7", "1.5", ""],
        ["#1", "7", "12.5", "a"],
        ["#1", "", "", ""],
        ["# 1", "7", "12.5", "a"],
        ["#hash", "", "", ""],
        ["Acme", "", "", ""],
        ["Bank of New York and the East", "", "", ""],
        ["Note: Inc", "7", "12.5", "a"],
        ["Note: Inc", "7", "12.5", "rare"],
        ["Core", "unknown", "missing", "a"],
        ["Core", "<5", "ND", ""],
        ["firm", "7", "12.5", "kind"],
    ],
    ids=",".join,
)
@pytest.mark.parametrize("form", ["csv", "sheet"])
@pytest.mark.parametrize("place", [0, 4, 300])
def test_data_is_kept(read, learnt, row, form, place):
    rows = firms(300)
    rows.insert(place, row)
    content = FORMS[form]([NAMES, *rows])
    assert read(content) == read(content, **model(NAMES)) == (NAMES, rows, "")
    if row[-1]:  # Training learns nothing from a row with no label, whatever it calls it.
        assert learnt(content) == (NAMES, rows, "")


@pytest.mark.parametrize("last", ["Acme,3", "Acme", "Bolt & C", "#1,3", "Total,3", "Newco"])
@pytest.mark.parametrize("length", [6, 500])
def test_a_truncated_last_row_is_an_error(read, last, length):
    with pytest.raises(InputError, match=f"line {length + 2}: the row has"):
        read(text([NAMES, *firms(length)]) + last)


def test_texts_that_start_as_remarks_do(learnt):
    assert len(learnt("text,y\n# hello,a\nNote: call me,b\nTotal,a\nsum it,b\n")[1]) == 4


def test_unquoted_decimal_commas_are_no_row_names(read):
    with pytest.raises(InputError, match="line 2: the row has 3 cells"):
        read("kg,y\n0,5,u\n2,25,v\n7,5,u\n")


def test_the_rest_of_a_broken_cell_is_no_footnote(read):
    with pytest.raises(InputError, match="line 4: the row has"):
        read("n,text\n1,a\n2,first half\nand the rest\n3,b\n4,c\n")


STACKED = [["Taken: today"], [], ["", "East", "East", "East"], NAMES, ["", "", "", ""], *firms(6)]
NUMBERED = [["# sample", "", "", ""], ["field", "", "1", "2"], NAMES, *firms(30)]


@pytest.mark.slow
@pytest.mark.parametrize(("lines", "line"), [(STACKED, 4), (NUMBERED, 3)])
@pytest.mark.parametrize("form", FORMS)
def test_stacked_headers(read, lines, line, form):
    content, clean = FORMS[form](lines), (NAMES, [row for row in lines[line:] if any(row)])
    with pytest.raises(InputError, match=f"header_line={line}"):
        read(content)
    assert read(content, header_line=line)[:2] == clean
    assert read(content, expected=["kind"])[:2] == clean
    assert read(content, trained=Dialect(NAMES, True, ","), needed=NAMES[:3])[:2] == clean


def test_a_header_line_far_down_or_past_the_end(read):
    lines = [*([f"key {i}", str(i)] for i in range(300)), NAMES, *firms(5)]
    assert read(text(lines), header_line=301)[:2] == (NAMES, firms(5))
    with pytest.raises(InputError, match="400 is not"):
        read(text(lines), header_line=400)


def test_a_label_that_is_a_value_makes_no_header(read):
    assert read(text([NAMES, *firms(9)]), expected=["a"])[:2] == (NAMES, firms(9))


def test_a_header_written_as_a_comment(read):
    assert read("# x,y\n1,0\n2,1\n3,1\n")[0] == ["# x", "y"]


def test_repeated_names_are_made_distinct(read):
    names, _, notes = read("a,a,a (2),a,y\n1,2,3,4,u\n5,6,7,8,v\n")
    assert names == ["a", "a (3)", "a (2)", "a (4)", "y"]
    assert "'a (3)', 'a (4)'" in notes


@pytest.mark.parametrize("delimiter", " \t,;")
@pytest.mark.parametrize("names", [["1", "2", "3"], ["Mazda RX4", "Valiant", "Fiat 128"]])
def test_the_row_names_of_r(read, delimiter, names):
    rows = [[name, f"{i}.5", "yes" if i else "no"] for i, name in enumerate(names)]
    lines = [['"len"', '"ok"'], *([f'"{name}"', x, f'"{y}"'] for name, x, y in rows)]
    assert read(text(lines, delimiter))[:2] == (["row.names", "len", "ok"], rows)


@pytest.mark.parametrize("name", ["^a$", "*", "^.*$"])
def test_a_name_that_polars_takes_for_a_pattern(cli, tmp_path, name):
    (tmp_path / "data").write_text(f"{name},a,y\n" + "red,1,u\nblue,1,v\nred,2,u\nblue,2,v\n" * 3)
    trained = cli(
        "train", tmp_path / "data", "--features", name, "--holdout", 0, "--out", tmp_path / "m.json"
    )
    assert trained.code == 0
    assert cli("evaluate", tmp_path / "m.json", tmp_path / "data", "--json").json["accuracy"] == 1
    assert cli("separable", tmp_path / "data", "--json").json["separable"]


def model(columns, delimiter=",", encoding="utf-8", named=True, prose=False):
    trained = Dialect(columns, named, delimiter, encoding)
    return {"trained": trained, "needed": columns[:-1], "prose": prose}


TEXTS = model(["text", "y"], prose=True)


@pytest.mark.parametrize(
    ("options", "content", "rows"),
    [
        (model(["kg", "y"], ";"), "kg\n1,95\n0,5\n", [["1,95"], ["0,5"]]),
        (model(["kg", "y"], ";"), "1,95\n0,5\n", [["1,95"], ["0,5"]]),
        (model(["kg", "y"], ";"), "kg,y\n1.95,a\n", [["1.95", "a"]]),
        (model(["kg", "y"], ";"), "1.95,a\n", [["1.95", "a"]]),
        (model(["kg", "y"]), "1,0\n2,1\n", [["1", "0"], ["2", "1"]]),
        (model(["kg", "y"]), 'kg\n"1,250"\n', [["1,250"]]),
        (model(["a", "b", "y"], ";"), "1,5;2,5\n", [["1,5", "2,5"]]),
        (model(["a", "b", "y"]), "1;2\n", [["1", "2"]]),
        (model(["a", "b", "y"]), "1,2,y\n3,4,n\n", [["1", "2", "y"], ["3", "4", "n"]]),
        (model(["a", "b", "y"]), "red,big\n", [["red", "big"]]),
        (model(["city", "y"]), "city\nNew York\nLos Angeles\n", [["New York"], ["Los Angeles"]]),
        (model(["city", "y"]), "Rome\nSan Jose\nSan Jose\nSan Jose\n", [["Rome"], *[["San Jose"]] * 3]),
        (model(["city", "y"], encoding="cp932"), "city\n堺\n".encode("cp932"), [["堺"]]),
        (model(["city", "y"], encoding="cp932"), "city\n堺\n", [["堺"]]),
        (model(["city", "y"], encoding="cp932"), "city\ncafé\n".encode("cp1252"), [["café"]]),
        (model(["sex", "y"], encoding="cp1251"), "sex\nж\n".encode("cp1251"), [["ж"]]),
        (
            model(["n", "a", "b", "y"]),
            "p,,\nq,9,9\np,1,1\n",
            [["p", "", ""], ["q", "9", "9"], ["p", "1", "1"]],
        ),
        (model(["n", "a", "b", "y"]), "p,,\n", [["p", "", ""]]),
        (model(["a", "b", "y"]), ",2\n", [["", "2"]]),
        (TEXTS, "win cash\nsee you\n", [["win cash"], ["see you"]]),
        (TEXTS, "text\nHi, you\nwin,cash\n", [["Hi, you"], ["win,cash"]]),
        (TEXTS, "Hi, you there\nWell, no\n", [["Hi, you there"], ["Well, no"]]),
        (TEXTS, "win 1,000 now\n", [["win 1,000 now"]]),
        (
            TEXTS,
            '"Go on\n# 1 fan\n\ntext\nTotal\nend"\n',
            [['"Go on'], ["# 1 fan"], ["text"], ["Total"], ['end"']],
        ),
        (TEXTS, 'text\n"two\nlines"\nok\n', [["two\nlines"], ["ok"]]),
        (TEXTS, 'y,text\nham,"Hi, you"\n', [["ham", "Hi, you"]]),
        (TEXTS, "win cash,spam\nsee you,ham\n", [["win cash", "spam"], ["see you", "ham"]]),
        (TEXTS, "Hi, you\tham\n", [["Hi, you", "ham"]]),
    ],
    ids=lambda value: ascii(value) if isinstance(value, str | bytes) else "",
)
def test_the_training_file_settles_what_a_new_one_leaves_open(read, options, content, rows):
    assert read(content, **options)[1] == rows


@pytest.mark.parametrize("code", ["007", "-01", "1234567890123456789"])
@pytest.mark.parametrize("place", [0, 700])
def test_parsing_numbers_at_once_loses_nothing(tmp_path, code, place):
    rows = [[str(i), str(i % 7), "0.05", "a"] for i in range(1000)]
    rows[place][0] = code
    (tmp_path / "data").write_text(text([["id", "n", "x", "y"], *rows]))
    with open_table(tmp_path / "data", ReadOptions(sizes=Sizes(batch_bytes=300))) as table:
        batches = [batch.cells for batch in table.batches({"id", "n", "x"})]
    (as_text,) = (cells for cells in batches if cells["id"].dtype == pl.String)
    assert code in as_text["id"]
    assert {cells[name].dtype for cells in batches for name in "nx"} == {pl.Float64}


@pytest.mark.parametrize(
    ("content", "plain"),
    [
        ("a,b,y\n1.400,007,u\n2,008,v\n", {"a"}),
        ("a\tb\ty\n1.5\t3\tu\n2.25\t4\tv\n", {"a", "b"}),
        ("a;b;y\n1.5;3;u\n2.25;x;v\n", {"a"}),
        ("a\tb\ty\n1.400\t3\tu\n2.100\t4\tv\n", set()),
        ("a;b;y\n1,5;3;u\n2,25;4;v\n", set()),
    ],
)
def test_plain_numbers(tmp_path, content, plain):
    (tmp_path / "data").write_text(content)
    with open_table(tmp_path / "data") as table:
        assert table.plain_numbers(["a", "b"]) == plain


@pytest.mark.parametrize("name", ["gene{}", "遺伝子{}", "{}", None])
def test_the_header_of_a_wide_table_is_judged_from_some_of_its_columns(tmp_path, name):
    rows = [[f"{(row * 7 + column) % 13}.5" for column in range(1200)] + ["ab"[row % 2]] for row in range(12)]
    header = [[*map(name.format, range(1200)), "kind"]] if name else []
    (tmp_path / "wide.csv").write_text("\n".join(map(",".join, header + rows)), encoding="utf-8")
    with open_table(tmp_path / "wide.csv") as table:
        assert table.named == bool(name)
        assert sum(map(len, table.read())) == len(rows)
