"""`correct --check` and `--fix`."""

import json
import os
from pathlib import Path

import pytest
from support import ROOT, run

import ngramkit

# In each, the typos in the prose are the ones that are listed below it. Every other one is in code or an address.
MARKDOWN = """\
---
title: Recieve
---
# The adress book

Call `seperate(x)` or <code>beleive it</code> for the **definately** _wierd_ case, and read
[the documantation](https://example.org/tommorow "untill") [here][refrence].

```python
print("acheive")
```

    indented = "occured"

| a | b |
|---|---|
| one neccessary step | two |

[refrence]: https://example.org/goverment
"""
RESTRUCTURED = """\
The adress book
================

Call ``seperate(x)`` or :func:`beleive it` for the **definately** *wierd* case, and read
`the documantation <https://example.org/tommorow>`_ or `untill`_::

    acheive

.. code-block:: python

   print("occured")

.. include:: secret.txt

.. note:: It is one neccessary step.

.. _untill: https://example.org/goverment
"""
HTML = """\
<!doctype html><title>The adress book</title><style>p { recieve: 1 }</style>
<p class="untill">Call <code>seperate(x)</code> for the <b>definately</b> <em>wierd</em> case, and read
<a href="/tommorow">the documantation</a>.<script>acheive()</script><!-- occured -->
<pre>beleive it</pre><ul><li>one neccessary step<li>two</ul>
"""
FIXES = {
    "adress": "address",
    "definately": "definitely",
    "wierd": "weird",
    "documantation": "documentation",
    "neccessary": "necessary",
}


def fixed(text):
    for typo, word in FIXES.items():
        text = text.replace(typo, word)
    return text


@pytest.mark.parametrize(("name", "source"), [("a.md", MARKDOWN), ("a.rst", RESTRUCTURED), ("A.HTML", HTML)])
@pytest.mark.parametrize(("encoding", "mark", "line_end"), [("utf-8", "", "\n"), ("utf-16-le", "\ufeff", "\r\n")])
def test_prose_is_read_and_fixed_and_nothing_else(here, name, source, encoding, mark, line_end):
    Path("secret.txt").write_text("a pasword")
    Path(name).write_bytes((mark + source.replace("\n", line_end)).encode(encoding))
    findings = ngramkit.check(name)
    assert {found.typed: found.replacement for found in findings} == FIXES
    assert all(source.split("\n")[found.line - 1][found.column - 1 :].startswith(found.typed) for found in findings)
    assert all(found.is_fixed for found in ngramkit.check(name, fix=True))
    assert Path(name).read_bytes() == (mark + fixed(source).replace("\n", line_end)).encode(encoding)


def test_a_word_is_fixed_where_it_is_prose_and_not_where_it_is_code(here):
    Path("a.md").write_text("Use `then` here.\n\nIt is bigger then that.\n\n    bigger then that\n")
    ngramkit.check("a.md", fix=True, threshold=0.5)
    assert Path("a.md").read_text() == "Use `then` here.\n\nIt is bigger than that.\n\n    bigger then that\n"


def test_a_wrapped_paragraph_is_read_as_a_whole(here):
    Path("a.txt").write_text("We were asked for a peice\nof cake, and for such prac-\ntices as these.\n")
    assert [(found.line, found.replacement) for found in ngramkit.check("a.txt")] == [(1, "piece")]


def test_a_term_that_recurs_is_meant(here):
    Path("a.md").write_text("The widgit is drawn on the screen.\n")
    assert [found.typed for found in ngramkit.check(".")] == ["widgit"]
    Path("b.md").write_text("Make a widgit with `widgit.new()`. Each widgit has a size, and so a widgit can grow.\n")
    assert ngramkit.check(".") == []
    assert len(ngramkit.check(".", forbid=["widgit"])) == 4


def test_a_folder_is_searched_for_documents(here):
    documents = {"docs/a.md": "Send it to this adress.\n", "docs/deep/b.rst": "We beleive in it.\n"}
    others = dict.fromkeys(["docs/c.py", "docs/.hidden/d.md", "docs/node_modules/e.md"], "my collegue")
    for name, text in (documents | others).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    done = run("correct", "--check", "docs", "docs/a.md")
    assert (done.returncode, done.stdout) == (
        1,
        "docs/a.md:1:17: adress -> address\ndocs/deep/b.rst:1:4: beleive -> believe\n",
    )
    assert json.loads(run("correct", "--check", "--json", stdin="this adress").stdout)["column"] == 6
    assert run("correct", "--fix", "docs").returncode == run("correct", "--check", "docs").returncode == 0
    assert Path("docs/c.py").read_text() == "my collegue"


def test_a_fix_keeps_links_and_permissions_and_other_files(here):
    Path("a.md").write_text("Send it to this adress.")
    Path("a.md").chmod(0o640)
    Path("link.md").symlink_to("a.md")
    Path("clean.md").write_text("All is well.")
    before = Path("clean.md").stat()
    ngramkit.check(["link.md", "clean.md"], fix=True)
    assert Path("link.md").is_symlink()
    assert (Path("a.md").read_text(), Path("a.md").stat().st_mode & 0o777) == ("Send it to this address.", 0o640)
    assert Path("clean.md").stat().st_ino == before.st_ino
    assert sorted(os.listdir()) == ["a.md", "clean.md", "link.md"]  # noqa: PTH208


def test_a_doubtful_fix_is_listed_and_not_made(here):
    Path("a.md").write_text("The bxt was large.")
    done = run("correct", "--fix", "a.md")
    assert (done.returncode, done.stdout[:16], Path("a.md").read_text()) == (
        1,
        "a.md:1:5: bxt ->",
        "The bxt was large.",
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--fix"], "name some"), (["--check", "empty"], "holds no file"), (["--fix", "a.md", "b.md"], "b.md, line 2")],
)
def test_bad_input_changes_nothing(here, arguments, message):
    run("correct", "warm")
    Path("empty").mkdir()
    Path("a.md").write_text("this adress")
    Path("b.md").write_bytes(b"fine\ncaf\xe9")
    done = run("correct", *arguments)
    assert (done.returncode, done.stderr.count("\n"), message in done.stderr) == (2, 1, True)
    assert Path("a.md").read_text() == "this adress"


def test_the_hooks_command_runs(here):
    hook = dict(line.strip("- ").split(": ", 1) for line in (ROOT / ".pre-commit-hooks.yaml").read_text().splitlines())
    Path("a.md").write_text("Send it to this adress.")
    assert run(*hook["entry"].split()[1:], "a.md").returncode == 1
