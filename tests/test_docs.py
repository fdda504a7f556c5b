"""The examples in the docs run."""

import doctest
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import rosenblatt

ROOT = Path(__file__).parent.parent
PAGES = [
    *sorted(ROOT.glob("README*.md")),
    *(ROOT / "docs" / name for name in ["api.md", "beyond.md", "proofs.md", "scikit-learn.md", "tour.md"]),
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks, names = re.findall(r"```(sh|python)\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL), {}
    assert blocks
    for language, code in blocks:
        if language == "python":
            exec(code, names)
        for line in re.findall(r"^rosenblatt (.*)", code, re.MULTILINE):
            result = cli(*shlex.split(line, comments=True))
            assert result.code == 0, (line, result.err)


@pytest.mark.parametrize("name", ["README.md", "README.ja.md"])
def test_the_readme_example_can_be_redirected_under_cp932(name):
    code = "".join(re.findall(r"```python\n(.*?)```", (ROOT / name).read_text(encoding="utf-8"), re.DOTALL))
    environment = os.environ | {"PYTHONIOENCODING": "cp932"}
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, env=environment)
    assert run.stdout.splitlines()[:2] == [b"[0.2 0.1] -0.3", b"[0 0 0 1]"], run.stderr
    assert run.returncode == 0


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)", page.read_text(encoding="utf-8")):
        assert (page.parent / name).exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / name).read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_every_public_name_is_in_the_reference():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in rosenblatt.__all__ if f"{name}`" not in page] == []


def test_docstring_examples_run():
    runner = doctest.DocTestRunner()
    for name in rosenblatt.__all__:
        for example in doctest.DocTestFinder().find(getattr(rosenblatt, name), name):
            runner.run(example)
    assert runner.tries > 0
    assert runner.failures == 0
