"""Each page's examples run in order, in a folder that holds `examples/`.

`python` blocks run as they are. `pycon` and `console` blocks must also print what the page shows,
with `...` for what it leaves out. In `sh` blocks, the lines that call `dendrobin` run.
"""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(python|pycon|console|sh)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def command(line):
    program = [sys.executable, "-m", *shlex.split(line, comments=True)]
    done = subprocess.run(program, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, f"{line}\n{done.stderr}"
    return done.stdout


def run_block(kind, code, names):
    if kind == "python":
        exec(code, names)
    elif kind == "pycon":
        example = doctest.DocTestParser().get_doctest(code, names, "example", None, 0)
        assert not doctest.DocTestRunner(optionflags=FLAGS).run(example, clear_globs=False).failed
        names.update(example.globs)
    elif kind == "console":
        for part in re.split(r"^\$ ", code, flags=re.MULTILINE)[1:]:
            line, shown = part.split("\n", 1)
            printed = command(line)
            assert doctest.OutputChecker().check_output(shown, printed, FLAGS), printed
    else:
        for line in code.replace("\\\n", "").splitlines():
            if line.startswith("dendrobin "):
                command(line)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples_run_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "docs" / "images").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    for kind, code in BLOCK.findall(text):
        run_block(kind, code, names)
    links = re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]+)?\)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
