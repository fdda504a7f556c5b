"""Running out of memory or disk."""

import json
import os
import subprocess
import sys
from functools import partial

import pytest
from tables import noisy, write

from rosenblatt.dataset import memory

linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits")


def limited(limit, size, folder, *arguments):
    code = (
        f"import resource as r; r.setrlimit(r.{limit}, ({size},) * 2); import rosenblatt.cli as c; c.main()"
    )
    threads = {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}  # each takes address space
    environment = os.environ | threads | {"TMPDIR": str(folder)}
    command = [sys.executable, "-c", code, "train", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=environment)


@linux
def test_a_full_disk_leaves_the_old_model_and_no_scratch(tmp_path):
    data, model = write(noisy(5000), tmp_path / "d.csv"), tmp_path / "m.json"
    model.write_text(json.dumps("old"))
    result = limited("RLIMIT_FSIZE", 100_000, tmp_path, data, "--stream", "--out", model)
    assert result.returncode == 2
    assert "set TMPDIR" in result.stderr
    assert json.loads(model.read_text()) == "old"
    assert sorted(os.listdir(tmp_path)) == ["d.csv", "m.json"]


@linux
def test_a_file_past_the_address_space_is_refused(tmp_path):
    data = write(noisy(50_000), tmp_path / "d.csv")
    os.truncate(data, 16 << 30)  # a hole, which takes no disk
    result = limited("RLIMIT_AS", 4 << 30, tmp_path, data, "--encoding", "utf-8")
    assert result.returncode == 2
    assert "With --stream" in result.stderr


@pytest.mark.parametrize(
    "files",
    [
        {"meminfo": "MemTotal: 9999999 kB\nMemAvailable:   4 kB\n"},
        {"self/cgroup": "0::/a/b\n", "a/b/memory.max": "max\n", "a/memory.max": "5096\n",
         "a/memory.current": "3000\n", "a/memory.stat": "anon 1000\nfile 2000\nfile_mapped 5\n"},
        {"self/cgroup": "4:memory:/outside\n", "memory/memory.limit_in_bytes": "4096\n"},
    ],
)  # fmt: skip
def test_free_memory_is_the_tightest_limit(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert memory.free_memory(proc=tmp_path, cgroups=tmp_path) == 4096


@linux
def test_a_file_past_the_free_memory_is_refused(cli, tmp_path, monkeypatch):
    nothing_free = partial(memory.require_memory, least=0, reserve=2**60)
    monkeypatch.setattr("rosenblatt.dataset.storage.require_memory", nothing_free)
    monkeypatch.setattr("rosenblatt.training.prepare.require_memory", nothing_free)
    data = write(noisy(500), tmp_path / "d.csv")
    assert "With --stream" in cli("train", data).err
    assert cli("train", data, "--stream").code == 0
