"""A compressed file gives every row, or is refused."""

import bz2
import gzip
import io
import lzma
import zipfile

import pytest

from rosenblatt.base.errors import InputError
from rosenblatt.read import source
from rosenblatt.read.open import open_table

PARTS = [b"x,y\n1,a\n", b"2,b\n" * 400_000, b"3,a\n"]
WHOLE = b"".join(PARTS)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


@pytest.fixture
def rows_of(tmp_path):
    def count(content):
        (tmp_path / "data").write_bytes(content)
        with open_table(tmp_path / "data") as table:
            return sum(map(len, table.batches(())))

    return count


@pytest.mark.slow
@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
@pytest.mark.parametrize("padding", [0, 4, 100_000])
def test_several_streams(rows_of, packer, padding):
    assert rows_of(b"".join(packer.compress(part) + bytes(padding) for part in [b"", *PARTS])) == 400_002


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_a_damaged_later_stream(rows_of, packer):
    first, second = packer.compress(PARTS[0]), packer.compress(PARTS[2])
    for rest in (second[:-5], b"junk" + second[4:]):
        with pytest.raises(InputError, match="cut short or damaged"):
            rows_of(first + rest)


@pytest.mark.parametrize("level", [1, 5])
def test_bzip2_at_any_level(rows_of, level):
    assert rows_of(bz2.compress(PARTS[0], level)) == 1


def test_a_zip_with_one_table(rows_of):
    others = {"data/": "", "__MACOSX/data/._t.csv": "x", "data/.DS_Store": "x", "README.txt": "Hello"}
    assert rows_of(zipped({**others, "data/t.csv": WHOLE})) == 400_002
    assert rows_of(zipped({"t.csv.gz": gzip.compress(WHOLE)})) == 400_002


def test_a_zip_with_several_tables_or_none(rows_of):
    with pytest.raises(InputError, match=r"'a\.csv', 'b\.csv'"):
        rows_of(zipped({"a.csv": PARTS[0], "b.csv": PARTS[0]}))
    with pytest.raises(InputError, match="no table"):
        rows_of(zipped({"README": "Hello"}))


@pytest.mark.parametrize("pack", [bz2.compress, lzma.compress, lambda content: zipped({"t.csv": content})])
def test_the_limit_holds(rows_of, monkeypatch, pack):
    monkeypatch.setattr(source, "UNPACKED_BYTES", 1 << 20)
    with pytest.raises(InputError, match="unpacks to more"):
        rows_of(pack(WHOLE))


@pytest.mark.parametrize("name", ["licenses.csv", "License.csv", "license_plates.txt", "readme_scores.tsv"])
def test_a_table_is_not_taken_for_a_licence_or_readme(rows_of, name):
    assert rows_of(zipped({name: PARTS[0], "LICENSE": "MIT", "a/Licence.txt": "MIT", "README.md": "Hi"})) == 1
    with pytest.raises(InputError, match=f"several files: '{name}', 'notes.txt'"):
        rows_of(zipped({name: PARTS[0], "notes.txt": "Hello"}))


@pytest.mark.parametrize("method", ["ZIP_DEFLATED", "ZIP_LZMA", "ZIP_ZSTANDARD"])
@pytest.mark.parametrize("member", ["t.csv", "xl/worksheets/sheet1.bin"])
def test_a_damaged_member_of_a_zip(rows_of, method, member):
    if not hasattr(zipfile, method):
        pytest.skip("Zstandard needs Python 3.14")
    content = bytearray(zipped({member: PARTS[0] * 9}, getattr(zipfile, method)))
    start = content.index(member.encode()) + len(member)
    content[start : start + 8] = b"\xff\xff\x05\x00\xff\xff\xff\xff"
    with pytest.raises(InputError, match=r"cut short or damaged|not a workbook that we can read"):
        rows_of(content)
