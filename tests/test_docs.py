"""The examples in the docs run, and give what the docs show."""

import ast
import doctest
import io
import os
import re
import shlex
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest

import rosenblatt

ROOT = Path(__file__).parent.parent
DOCUMENTS = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("benchmarks/*.md")])
EXAMPLE = re.compile(r"```(sh|python)\n(.*?)```(?:\s*```text\n(.*?)```)?", re.DOTALL)
PAGES = [
    page
    for page in sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])
    if EXAMPLE.search(page.read_text(encoding="utf-8"))
]


# A comment that begins as a Python value does is the result of its line. Any other is a remark.
RESULT = re.compile(r"  # ((?:[-\d\[({'\"]|True|False|None).*)")


def check_output(shown, real):
    """The spacing is free, and ... stands for any text."""
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.OutputChecker().check_output(shown.strip(), real.strip(), flags), (
        f"{shown}\nis not\n{real}"
    )


def run_python(code, names):
    """Run each statement, and compare what it prints, gives or assigns with its `# result`."""
    for statement in ast.parse(code).body:
        shown = RESULT.search(code.splitlines()[statement.end_lineno - 1])
        with redirect_stdout(io.StringIO()) as printed:
            if isinstance(statement, ast.Expr):
                value = eval(ast.unparse(statement), names)
            else:
                exec(ast.unparse(statement), names)
        if shown and printed.getvalue():
            check_output(shown[1], printed.getvalue())
        elif shown:
            if isinstance(statement, ast.Assign):
                value = eval(ast.unparse(statement.targets[0]), names)
            assert value == ast.literal_eval(shown[1])


def run_page(text, cli):
    """Run a page's examples in order. A text block straight after an sh block is what its commands print.

    An example that needs a cluster is marked `py`, and is not run.
    """
    blocks = EXAMPLE.findall(text)
    assert blocks
    names = {}
    for language, code, shown in blocks:
        if language == "python":
            run_python(code, names)
        printed = ""
        for line in re.findall(r"^rosenblatt (.*)", code, re.MULTILINE):
            result = cli(*shlex.split(line, comments=True))
            assert result.code == 0, (line, result.err)
            printed += result.out
        if shown:
            check_output(shown, printed)


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_give_what_the_page_shows(page, cli, folder):
    run_page(page.read_text(encoding="utf-8"), cli)


@pytest.mark.parametrize(
    "page",
    [
        "```python\nprint(1 + 1)  # 3\n```",
        "```python\n[1 + 1]  # [3]\n```",
        "```python\nword = 'a'  # 'b'\n```",
        "```sh\nrosenblatt --version\n```\n\n```text\nperceptron ...\n```",
    ],
)
def test_a_wrong_result_on_a_page_is_caught(page, cli):
    with pytest.raises(AssertionError, match=r"is not|=="):
        run_page(page, cli)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["README.md", "README.ja.md"])
def test_the_readme_example_can_be_redirected_under_cp932(name, folder):
    rosenblatt.train_tagger("names", out="names.json")
    code = "".join(re.findall(r"```python\n(.*?)```", (ROOT / name).read_text(encoding="utf-8"), re.DOTALL))
    environment = os.environ | {"PYTHONIOENCODING": "cp932"}
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, env=environment)
    assert run.stdout.splitlines()[:2] == [b"[0.2 0.1] -0.3", b"[0 0 0 1]"], run.stderr
    assert run.returncode == 0


@pytest.mark.parametrize(
    "page", [*DOCUMENTS, *sorted(ROOT.glob("examples/*.ipynb"))], ids=lambda page: str(page.relative_to(ROOT))
)
def test_links_lead_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")(?!http)([^)"#]*)#?([^)"]*)', page.read_text(encoding="utf-8"))
    assert [link for link in links if not leads_somewhere(page, *link)] == []


def leads_somewhere(page, name, anchor):
    target = page.parent / name if name else page
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_the_pages_that_the_code_names_exist():
    code = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("src/**/*.py"))
    assert [name for name in re.findall(r"docs/[\w-]+\.md", code) if not (ROOT / name).exists()] == []


@pytest.mark.parametrize("name", ["README.md", "README.ja.md"])
def test_each_readme_links_to_every_page(name):
    links = re.findall(r"\]\(([^)#]+)", (ROOT / name).read_text(encoding="utf-8"))
    assert set(ROOT.glob("docs/*.md")) - {ROOT / link for link in links} == set()


def test_every_option_is_in_the_reference(cli):
    page = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    commands = re.findall(r"^  ([a-z]+)  ", cli("--help").out, re.MULTILINE)
    assert sorted(commands) == sorted(re.findall(r"^## `(\w+)", page, re.MULTILINE))
    commands += ["tag train", "tag predict", "tag evaluate"]
    offered = set(re.findall(r"--\w[\w-]*", "".join(cli(*name.split(), "--help").out for name in commands)))
    assert offered == set(re.findall(r"(?<=[ `])--\w[\w-]*", page)) - {"--version"}


def test_every_public_name_is_in_the_reference():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in rosenblatt.__all__ if not re.search(rf"{name}[`(]", page)] == []


def test_docstring_examples_run(folder):
    runner = doctest.DocTestRunner()
    for name in rosenblatt.__all__:
        for example in doctest.DocTestFinder().find(getattr(rosenblatt, name), name):
            runner.run(example)
    assert runner.tries > 0
    assert runner.failures == 0
