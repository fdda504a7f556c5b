"""The limit in `csv.field_size_limit` belongs to the user. We neither change it nor depend on it."""

import csv
import subprocess
import sys

import pytest

from rosenblatt.base.limits import Sizes
from rosenblatt.read.open import open_table
from rosenblatt.read.options import ReadOptions
from rosenblatt.read.samples import sample
from rosenblatt.read.source import Text

USERS_LIMIT = 5
# It is past the default limit of 131,072, and its line break keeps it from the Polars fast path.
LONG_CELL = "a" * 150_000 + "\n" + "b" * 150_000
TABLE = "id,text\n" + "".join(f'{row},"{LONG_CELL}"\n' for row in range(20))


@pytest.fixture(autouse=True)
def users_limit():
    before = csv.field_size_limit(USERS_LIMIT)
    yield
    csv.field_size_limit(before)


def test_long_cells_are_read_and_the_limit_is_unchanged_between_batches(save):
    cells, limits = [], []
    with open_table(save(TABLE), ReadOptions(sizes=Sizes(batch_bytes=1000))) as table:
        for batch in table.read():
            cells += batch.cells["text"].to_list()
            limits.append(csv.field_size_limit())
    assert cells == [LONG_CELL] * 20
    assert len(limits) > 1
    assert {*limits, csv.field_size_limit()} == {USERS_LIMIT}


def test_the_limit_is_unchanged_in_the_middle_of_a_cell(save, monkeypatch):
    """The parser calls `read_on` for the rest of a quoted cell, so this is what another thread would see."""
    limits, read_on = [], Text.read_on
    monkeypatch.setattr(Text, "read_on", lambda text: limits.append(csv.field_size_limit()) or read_on(text))
    with open_table(save(TABLE), ReadOptions(sizes=Sizes(batch_bytes=1000))) as table:
        assert sum(map(len, table.read())) == 20
    assert set(limits) == {USERS_LIMIT}


def test_importing_the_reader_leaves_the_limit_alone():
    program = (
        "import csv; csv.field_size_limit(5); import rosenblatt.read.open; print(csv.field_size_limit())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "5"


def test_samples_load_under_a_low_limit():
    assert sample("iris")["species"].unique().sort().to_list() == ["setosa", "versicolor", "virginica"]
