"""The examples of the README and the manual run, and print what they show."""

import os
import re
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import pytest

from utils import chart

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BIN = ROOT / "build" / "bin"
# Other commands install or build something, or need the reader's files or a GPU.
RUNNABLE = re.compile(r"(build/bin/)?superopt-|mlir-opt-22 ")
UNAVAILABLE = re.compile(r"=cuda|(?<![\w/])(my|input|program|0)\.|\| dot |--builtin")

pytestmark = pytest.mark.skipif(not BIN.exists(), reason="unsupported: no build tree")


def sessions(page):
    """Each block of commands, with the lines that the page shows after it."""
    blocks = re.findall(r"```sh\n(.*?)```\n(?:```text\n(.*?)```)?", page, re.S)
    for block, shown in blocks:
        lines = re.sub(r"\\\n|(?<=\|)\n| +#.*", " ", block).splitlines()
        lines = filter(RUNNABLE.match, lines)
        lines = list(takewhile(lambda line: not UNAVAILABLE.search(line), lines))
        if lines:
            yield "\n".join(lines), shown.splitlines()


def programs(page):
    return re.findall(r"```python\n(.*?)```", page, re.S)


def pages_with(examples):
    pages = [page for page in PAGES if list(examples(page.read_text()))]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def execute(tmp_path):
    for folder in "benchmarks", "build", "examples":
        (tmp_path / folder).symlink_to(ROOT / folder)
    environment = os.environ | {
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "build" / "python"),
    }

    def call(*command):
        process = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert process.returncode == 0, f"{command[-1]}\n{process.stderr}"
        return process.stdout

    return call


@pages_with(sessions)
def test_commands(page, execute):
    for commands, shown in sessions(page.read_text()):
        output = execute("bash", "-euo", "pipefail", "-c", commands)
        # Times and errors vary with the machine.
        output, *shown = (re.sub(r"\d[\d.]*", "0", x) for x in [output, *shown])
        for line in shown:
            _, found, output = output.partition(line.strip())
            assert found, f"{commands}\ndoes not print\n{line}"


@pages_with(programs)
def test_python(page, execute, tmp_path):
    (tmp_path / "page.py").write_text("\n".join(programs(page.read_text())))
    execute(sys.executable, "page.py")


def test_links():
    for page in [*PAGES, *(ROOT / "docs").glob("*/*.md")]:
        text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            linked = page.parent / name if name else page
            assert linked.exists(), f"{page.name} links to {name}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
                slugs = [re.sub(r"[^\w -]", "", x.lower()) for x in headings]
                assert anchor in [slug.replace(" ", "-") for slug in slugs], page.name


def test_chart_shows_the_recorded_results():
    drawn = chart.draw(chart.read_speedups(chart.PAGE.read_text()))
    assert drawn == (ROOT / "docs" / "speedups.svg").read_text()
