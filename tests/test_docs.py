"""The docs' examples run, and the code has the shape that they describe."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, SAMPLE

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize(
    "page", [p for p in PAGES if re.search("```(console|python)", p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples(page, here):
    shutil.copytree(SAMPLE, "data/sample")
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    names = {}
    for kind, block in re.findall(r"(?s)```(console|python)\n(.*?)```", page.read_text("utf-8")):
        if kind == "python":
            example = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert not doctest.DocTestRunner().run(example, clear_globs=False).failed
            names = example.globs
            continue
        for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
            assert subprocess.check_output(command, shell=True, env=os.environ | path, encoding="utf-8") == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        assert not anchor or anchor.replace("-", " ") in [
            h.lower() for h in re.findall("(?m)^#+ (.*)", path.read_text("utf-8"))
        ]


def test_imports_run_one_way():
    table = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    layers = ["errors", *(name for row in re.findall(r"(?m)^\| (`.*?) \|", table) for name in re.findall(r"\w+", row))]
    for path in (ROOT / "ngramkit").rglob("[!_]*.py"):
        own = path.relative_to(ROOT / "ngramkit").parts[0].removesuffix(".py")
        for used in re.findall(r"from ngramkit\.(\w+)", path.read_text("utf-8")):
            assert layers.index(used) <= layers.index(own), f"{path} imports {used}"
