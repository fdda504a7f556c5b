"""A file as people save it gives the same cells as a clean one, or is refused with its place and cause."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random
import subprocess
import sys
import zipfile
from datetime import date

import polars as pl
import pytest
import xlsxwriter

from rosenblatt.base.errors import InputError
from rosenblatt.base.limits import Sizes
from rosenblatt.base.values import Notation
from rosenblatt.features.cells import quantities
from rosenblatt.features.marks import with_marks_settled
from rosenblatt.read.open import open_table
from rosenblatt.read.options import Dialect, ReadOptions

NAMES = ["size", "home town", "price", "kind"]
ROWS = [[f"{i}.5", ["New York", "Oslo", "Rome"][i % 3], str(990 + 7 * i), "ab"[i % 2]] for i in range(12)]


def written(rows, delimiter=",", end="\n", **style):
    def line(row):
        out = io.StringIO()
        csv.writer(out, delimiter=delimiter, **style).writerow(row)  # with CRLF, so that LF is always quoted
        return out.getvalue().removesuffix("\r\n") + end

    return "".join(map(line, rows))


CLEAN = written([NAMES, *ROWS])


def cells_of(path, **options):
    with open_table(path, ReadOptions(**options)) as table:
        return table.columns, [list(row) for batch in table.batches(()) for row in batch.cells.rows()]


@pytest.fixture
def save(tmp_path):
    def write(content):
        (tmp_path / "data").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "data"

    return write


def column_of(path, name, kind="number", **options):
    notation = Notation(kind)
    with open_table(path, ReadOptions(**options)) as table:
        batches = with_marks_settled(table.batches(()), {name: notation})
        return [value for batch in batches for value in quantities(batch, name, notation)]


def workbook(**sheets):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"strings_to_numbers": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(place, 0, row)
    return out.getvalue()


def parquet():
    out = io.BytesIO()
    pl.DataFrame(ROWS, NAMES, orient="row").write_parquet(out)
    return out.getvalue()


JSON_LINES = "".join(json.dumps(dict(zip(NAMES, row, strict=True))) + "\n" for row in ROWS)
FORMS = {
    **{name: CLEAN.encode(name) for name in ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]},
    **{f"delimiter {mark!r}": written([NAMES, *ROWS], mark) for mark in ";\t|"},
    **{f"line end {end!r}": CLEAN.replace("\n", end) for end in ["\r\n", "\r", "\r\r\n"]},
    **{packer.__name__: packer.compress(CLEAN.encode()) for packer in [gzip, bz2, lzma]},
    "no last line end": CLEAN.rstrip(),
    "quoted": written([NAMES, *ROWS], quoting=csv.QUOTE_ALL),
    "quoted and padded": written([NAMES, *ROWS], quoting=csv.QUOTE_ALL).replace(",", " , "),
    "spaces": CLEAN.replace(",", "  ,  "),
    "aligned": "".join("".join(cell.ljust(12) for cell in row) + "\n" for row in [NAMES, *ROWS]),
    "title": "Survey of towns, 2024\n\n" + CLEAN,
    "padded title": "Survey,,,\n,,,\n" + CLEAN,
    "blank rows": "\n" + CLEAN.replace("b\n", "b\n\n,,,\n"),
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "xlsx": workbook(data=[NAMES, *ROWS]),
    "xlsx with a title": workbook(data=[["Survey"], [], NAMES, *ROWS]),
    "parquet": parquet(),
    "json lines": JSON_LINES,
}


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_cells(save, form):
    assert cells_of(save(FORMS[form])) == (NAMES, ROWS)


@pytest.mark.parametrize("form", ["utf-16", "gzip", "xlsx", "parquet"])
def test_standard_input(monkeypatch, form):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FORMS[form])))
    assert cells_of("-") == (NAMES, ROWS)


WESTERN = ["café", "Nië Gôbî", "Müller", "Köln", "São Paulo", "it’s", "Größe", "señor", "€5", "Éric"]
JAPANESE = ["東京", "男", "りんご", "A型", "カタカナ", "北海道札幌市", "ﾃｽﾄ", "はい"]
# A file with no other word than one of these is too little for chardet, so its encoding must be named.
TOO_LITTLE = {
    "cp1252": ["Nië Gôbî"],
    "cp932": ["男", "A型", "ﾃｽﾄ"],
    "utf-16-le": ["はい"],
    "utf-16-be": ["はい"],
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("encoding", "words"),
    [("cp1252", WESTERN), ("cp932", JAPANESE)]
    + [(name, WESTERN + JAPANESE) for name in ["utf-8", "utf-16", "utf-16-le", "utf-16-be"]],
)
def test_short_files_keep_their_letters(save, encoding, words):
    wrong = set()
    for word in words:
        for length in (1, 2, 30):
            rows = [[word, str(i)] for i in range(length)]
            path = save(written([["name", "n"], *rows]).encode(encoding))
            try:
                is_right = cells_of(path)[1] == rows
            except InputError:  # UTF-16 is refused rather than misread.
                is_right = False
            if not is_right:
                wrong.add(word)
                assert cells_of(path, encoding=encoding)[1] == rows
    assert wrong <= set(TOO_LITTLE.get(encoding, []))


@pytest.mark.parametrize("block", range(60, 66))
def test_the_sample_does_not_cut_a_character(save, monkeypatch, block):
    monkeypatch.setattr("rosenblatt.read.sniff_encoding.BLOCK", block)
    rows = [["北海道札幌市", str(i)] for i in range(30)]
    assert cells_of(save(written([["name", "n"], *rows], end="\r")))[1] == rows


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", ["вес", "да", "нет"]),
        ("cp1251", ["Київ", "Львів", "Харків", "Дніпро", "Вінниця", "Чернігів", "Рівне"]),
        ("koi8-r", ["Москва", "Казань", "Самара"]),
        ("cp1250", ["Łódź", "Kraków", "Gdańsk"]),
        ("cp1253", ["Αθήνα", "Πάτρα", "Λάρισα"]),
        ("cp1254", ["İstanbul", "İzmir", "Muğla", "Eskişehir"]),
        ("big5", ["台北市", "高雄市", "這是一個"]),
        ("cp932", [f"2024年{month}月" for month in range(1, 13)]),
        ("euc-jp", ["重さ", "はい", "いいえ"]),
        ("cp932", ["みかん", "あり", "晴"]),
        ("gb18030", ["城市", "这是一个很好的产品", "我们不喜欢这个东西", "质量非常好"]),
        ("cp949", ["도시", "이 제품은 정말 좋습니다", "배송이 너무 느립니다", "감사합니다"]),
    ],
)
def test_other_scripts(save, encoding, words):
    rows = [[word, str(i)] for i, word in enumerate(words)]
    with open_table(save(written([["name", "n"], *rows]).encode(encoding))) as table:
        supersets = {"euc-jp": "euc_jis_2004", "big5": "big5hkscs"}
        assert table.format.encoding == supersets.get(encoding, encoding)
        assert next(table.batches(())).cells["name"].to_list() == words


@pytest.mark.parametrize("form", ["£{:.2f}", "€{:.0f}", "{:.1f}°C", "{:.0f} µg", "{:.0f} m²"])
def test_amounts_keep_their_signs(save, form):
    rows = [[form.format(n * 7.3), str(n)] for n in range(40)]
    assert cells_of(save(written([["amount", "n"], *rows]).encode("cp1252")))[1] == rows


@pytest.mark.parametrize(
    ("trained", "encoding", "word"),
    [
        ("cp932", "cp932", "男"),
        ("euc-jp", "euc-jp", "男"),
        ("cp1252", "cp1252", "Nië Gôbî, " * 9 + "Gôbî"),
        *[("cp1252", name, "café") for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le")],
        *[(name, "cp1252", "cafés") for name in ("utf-8", "UTF-16")],
        ("cp932", "cp1252", "café"),
    ],
)
def test_a_model_settles_what_is_not_unicode_and_fits_its_encoding(save, trained, encoding, word):
    path = save(written([["name", "n"], [word, "1"]]).encode(encoding))
    assert cells_of(path, trained=Dialect(["name", "n"], True, ",", trained))[1] == [[word, "1"]]


def test_no_header_and_names_in_another_case(save):
    assert cells_of(save(written(ROWS)))[1] == ROWS
    with open_table(save(CLEAN.upper())) as table:
        assert table.find("home town") == "HOME TOWN"


@pytest.mark.parametrize(
    "text",
    [
        "x;y\n1234,5;a\n2,25;b\n",
        "x;y\n1.234,5;a\n2,25;b\n",
        'x,y\n"1,234.5",a\n2.25,b\n',
        "x\ty\n1 234,5\ta\n2,25\tb\n",
        "x         y\n1,234.5   a\n2.25      b\n",
        "x y\n1234.5 a\n2.25 b\n",
    ],
)
def test_decimal_commas_and_thousands(save, text):
    assert column_of(save(text), "x") == [1234.5, 2.25]


def test_decimal_commas_without_a_header(save):
    assert column_of(save("1,5;2,5;3,5;a\n4,5;5,5;6,5;b\n"), "column 2") == [2.5, 5.5]


def test_an_unclear_decimal_mark(save):
    path = save("x;y\n1,500;a\n2,250;b\n")
    with pytest.raises(InputError, match=r"line 2.*decimal="):
        column_of(path, "x")
    assert column_of(path, "x", decimal=",") == [1.5, 2.25]
    assert column_of(path, "x", decimal=".") == [1500, 2250]


def test_an_unclear_date(save):
    path = save("x,y\n01/02/2024,a\n03/04/2024,b\n")
    with pytest.raises(InputError, match=r"line 2.*dates="):
        column_of(path, "x", "date")
    for order, day in [("dmy", date(2024, 2, 1)), ("mdy", date(2024, 1, 2))]:
        assert column_of(path, "x", "date", dates=order)[0] == (day - date(1970, 1, 1)).days


def test_an_unclear_header(save):
    path = save("7,z\n1,a\n2,a\n3,b\n4,b\n")
    with pytest.raises(InputError, match="header=False"):
        cells_of(path)
    assert [len(cells_of(path, header=header)[1]) for header in (True, False)] == [4, 5]


def test_an_unclear_delimiter(save):
    path = save("a;b|c\nd;e|f\n")
    with pytest.raises(InputError, match="with delimiter"):
        cells_of(path)
    assert cells_of(path, delimiter="|") == (["a;b", "c"], [["d;e", "f"]])


def test_a_named_encoding_and_sheet(save):
    assert cells_of(save("x,n\nда,1\n".encode("cp1251")), encoding="cp1251")[1] == [["да", "1"]]
    assert cells_of(save(workbook(notes=[["hello"]], data=[NAMES, *ROWS])), sheet="data") == (NAMES, ROWS)


@pytest.mark.slow
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("cell", ["plain", '"a, b"', '"two\nlines"'])
@pytest.mark.parametrize("bad", ["1,a\n", "1,a,b,c\n", "1,a\n1,a,b,\n"])
@pytest.mark.parametrize("before", [5, 700])
def test_a_ragged_row_is_named(save, end, cell, bad, before):
    start = "x,text,y\n" + f"1,{cell},a\n" * before
    with pytest.raises(InputError, match=f"line {len(start.splitlines()) + 1}: the row has"):
        cells_of(save((start + bad + f"2,{cell},b\n" * 9).replace("\n", end)), sizes=Sizes(batch_bytes=200))


@pytest.mark.parametrize("cell", ['"a" b', '"open', '5" nail', "x^2", '"a"b"c"'])
@pytest.mark.parametrize("mark", ",\t")
def test_odd_cells_stay_as_typed(save, cell, mark):
    rows = [[cell, "1"], ["plain", "2"], [cell, "3"], ["last", "4"]]
    assert cells_of(save("\n".join(map(mark.join, [["text", "n"], *rows]))))[1] == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("name,n\nZoë\0,1\nAn,2\n", "line 2.*NUL"),
        ("name,n\nZoë\0,1\nAnn,2\n", "line 2.*NUL"),
        (" \n\n", "empty"),
        ("# exported\n" + JSON_LINES, "line 1: this is not JSON"),
        (("# " + "long " * 200 + "\n" + JSON_LINES).replace("\n", "\r"), "line 1: this is not JSON"),
        (JSON_LINES + "// end\n", "line 13: this is not JSON"),
        ('{"a": 1, "a": 2}\n', "line 1.*twice"),
        ("1 1:2\n0 1:2 1:3\n", "line 2.*twice"),
        ("1 1:2 2:1\n0 1:inf\n", "line 2.*finite"),
        ("1 1:2\n0 2147483648:1\n", "line 2.*limit"),
        (FORMS["gzip"][:-20], "cut short"),
        (FORMS["parquet"][:-20], "cut short"),
        (FORMS["xlsx"][:-40], "not a workbook"),
    ],
    # A gzip header holds the time, and parallel workers must agree on the ids.
    ids=lambda value: "bytes" if isinstance(value, bytes) else str(value)[:20],
)
def test_bad_files(save, content, message):
    with pytest.raises(InputError, match=message):
        cells_of(save(content))


def test_libsvm(save):
    with open_table(save("# note\n+1 1:0.5 3:2 \r\n\n-1 qid:4 2:-1e1 # why\n+1\n")) as table:
        (batch,) = table.batches(())
    assert batch.cells["label"].to_list() == ["+1", "-1", "+1"]
    assert batch.lines.tolist() == [2, 4, 5]
    assert batch.matrix[:, :4].toarray().tolist() == [[0, 0.5, 0, 2], [0, 0, -10, 0], [0, 0, 0, 0]]


@pytest.mark.parametrize("extra", ["", " 3:1 900:1"])
def test_a_libsvm_test_file_may_be_narrower_or_wider(cli, save, tmp_path, extra):
    (tmp_path / "train").write_text("+1 1:1 3:0.1\n-1 2:1 3:0.1\n" * 10)
    assert cli("train", tmp_path / "train", "--out", tmp_path / "model.json").code == 0
    result = cli("evaluate", tmp_path / "model.json", save(f"+1 1:1{extra}\n-1 2:1\n"), "--json")
    assert result.json["accuracy"] == 1


def test_csv_spectrum(public_data):
    paths = sorted((public_data / "csv-spectrum/csvs").iterdir())
    assert len(paths) == 11
    for path in paths:
        names, rows = cells_of(path)
        expected = json.loads((path.parent.parent / "json" / f"{path.stem}.json").read_bytes())
        assert [dict(zip(names, [cell or "" for cell in row], strict=True)) for row in rows] == expected, path


@pytest.mark.parametrize(
    ("name", "rows", "columns"),
    [
        ("iris.data", 150, 5),
        ("sonar.csv", 208, 61),
        ("titanic.csv", 891, 12),
        ("winequality-red.csv", 1599, 12),
        ("adult.test", 16281, 15),
        ("SMSSpamCollection", 5574, 2),
        ("hokkaido_2018zitensyatou.csv", 3977, 14),
        ("Raisin_Dataset.xlsx", 900, 8),
    ],
)
def test_public_files(public_data, name, rows, columns):
    names, cells = cells_of(public_data / name)
    assert (len(cells), len(names)) == (rows, columns)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(150))
def test_random_tables_in_random_forms(save, seed):
    pick = random.Random(seed).choice
    encoding = pick(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp932", "cp1252"])
    words = ["red", "a, b", "c;d", 'say "hi" , ok', "two\nlines", "it's so", "e|f", "x  y", "back\\"]
    words += {"cp932": JAPANESE, "cp1252": WESTERN}.get(encoding, WESTERN + JAPANESE)
    pools = [["1", "-2.5", "1e3", "007"]] + [
        pick([words, ["1,5", "22,25"], ["3", None], ["2024-01-02 10:30"]]) for _ in range(pick([1, 2, 6]))
    ]
    names = [f"field {place}" for place in range(len(pools))]
    rows = [[pick(pool) for pool in pools] for _ in range(pick([4, 20, 300]))]
    lines = [*pick([[], [["A title"], []]]), names]
    lines += [line for row in rows for line in pick([[row], [row], [row, []]])]
    text = written(lines, pick(",;\t|"), pick(["\n", "\r\n", "\r"]), quoting=pick([0, csv.QUOTE_ALL]))
    path = save(pick([bytes, gzip.compress])(text.encode(encoding)))
    telling = {cell for row in rows for cell in row if cell and not cell.isascii()}
    named = encoding if telling and telling <= set(TOO_LITTLE.get(encoding, [])) else None
    assert cells_of(path, encoding=named, sizes=Sizes(batch_bytes=100)) == (names, rows)


def far_cell():
    """A workbook that declares a small sheet, and has a cell in the far corner."""
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(FORMS["xlsx"])) as old, zipfile.ZipFile(out, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'<c r="D13"', b'<c r="XFD1048576"'))
    return out.getvalue()


def repeated(piece, megabytes):
    return gzip.compress(piece * ((1 << 20) // len(piece))) * megabytes


PAST_A_LIMIT = {
    "more columns": lambda: repeated(b"ab,", 50),
    "feature index": lambda: "1 1:1\n0 99999999999:1\n",
    "unpacks to more": lambda: repeated(b"1,2\n", 3000),
    "line is longer": lambda: repeated(b"a", 70),
    "a sheet spans": far_cell,
}
# The cap is on top of what the libraries take when they are loaded.
CAPPED = """
import resource, sys
from rosenblatt.base.errors import InputError
from rosenblatt.read.open import open_table
used = int(open("/proc/self/statm").read().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (used + (1 << 30),) * 2)
for path in sys.argv[1:]:
    try:
        with open_table(path) as table:
            list(table.batches(()))
    except InputError as error:
        print(error)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the cap is set in Linux's way")
def test_limits_under_a_memory_cap(save, tmp_path):
    paths = [save(make()).rename(tmp_path / str(i)) for i, make in enumerate(PAST_A_LIMIT.values())]
    done = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for cause, message in zip(PAST_A_LIMIT, done.stdout.splitlines(), strict=True):
        assert cause in message
        assert "limit" in message
