"""The docs' examples run, and the code has the shape that they describe."""

import ast
import doctest
import graphlib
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
        assert not anchor or anchor in [
            h.lower().replace(" ", "-").replace("'", "") for h in re.findall("(?m)^#+ (.*)", path.read_text("utf-8"))
        ]


def imports():
    """Each module's name, and the modules that it imports anywhere: in a function, or only for its types."""
    found = {}
    for path in (ROOT / "ngramkit").rglob("[!_]*.py"):
        name = ".".join(path.relative_to(ROOT / "ngramkit").with_suffix("").parts)
        statements = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.ImportFrom)]
        used = {
            name for node in statements for alias in node.names for name in (node.module, f"{node.module}.{alias.name}")
        }
        found[name] = {module.removeprefix("ngramkit.") for module in used if module.startswith("ngramkit.")}
    found["language.model"].remove("segmenter")  # The one exception, which the page explains.
    return {name: used & found.keys() for name, used in found.items()}


def test_imports_run_one_way():
    table = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    layers = [name for row in re.findall(r"(?m)^\| (`.*?) \|", table) for name in re.findall(r"\w+", row)]
    for name, modules in imports().items():
        for used in modules:
            assert layers.index(used.partition(".")[0]) <= layers.index(name.partition(".")[0]), (
                f"{name} imports {used}"
            )


def test_no_imports_go_in_a_circle():
    assert len(list(graphlib.TopologicalSorter(imports()).static_order())) == len(imports())
