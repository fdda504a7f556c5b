"""A file appears whole or not at all."""

import pytest

from rosenblatt.base.files import replacing


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "m.json"
    path.write_text("old")

    def write():
        with replacing(path) as scratch:
            scratch.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
