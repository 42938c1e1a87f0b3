import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import COMMAND, run

from ngramkit.cli.main import main


@pytest.mark.parametrize("name", main.commands)
def test_each_help_has_an_example(name):
    assert f"ngramkit {name} " in main.commands[name].help.partition("Example")[2]


def test_a_local_count_imports_neither_pandas_nor_scipy(here):
    Path("a.txt").write_text("some words")
    arguments = [sys.executable, "-X", "importtime", "-m", "ngramkit", "count", "a.txt", "-o", "model"]
    done = subprocess.run(
        arguments, capture_output=True, text=True, check=True, env=os.environ | {"NGRAMKIT_JIT": "always"}
    )
    assert " numba.core" in done.stderr
    assert " pandas.core" not in done.stderr
    assert " scipy.linalg._" not in done.stderr


def test_the_help_lists_each_command_under_a_job_with_its_whole_summary():
    listed = run("--help").stdout.partition("Mend text:")[2]
    for name, command in main.commands.items():
        assert f"{name} {command.help.partition('.')[0]}." in " ".join(listed.split())


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import ngramkit", "numba pyarrow pyspark numpy"),
        ("from ngramkit.cli.main import main; main(['--help'], standalone_mode=False)", "numba pyarrow pyspark numpy"),
        ("import ngramkit; ngramkit.segment('helloworld')", "numba pyarrow ngramkit.spelling"),
        ("import ngramkit; ngramkit.correct('a peice of cake')", "numba pyarrow"),
    ],
)
def test_one_off_use_loads_nothing_heavy(code, unwanted):
    script = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    subprocess.run(script, check=True, capture_output=True)  # This one may build an index.
    assert not set(unwanted.split()) & set(subprocess.check_output(script, text=True).split())


@pytest.mark.parametrize(
    ("command", "typed", "answer"),
    [
        (["segment"], "helloworld", "hello world"),
        (["respace"], "Accordingto the guide", "According to the guide"),
        (["correct"], "a peice of cake", "a piece of cake"),
        (["suggest", "--top", "1"], "peice", "piece"),
    ],
)
def test_a_line_comes_out_for_each_that_goes_in(command, typed, answer):
    layouts = {"{0}\n\n{0}\n": "utf-8", "\ufeff{0}\r\n\n{0}\r\n": "utf-8", "\ufeff{0}\r\r{0}\r": "utf-16-le"}
    for layout, encoding in layouts.items():
        edits_text = command[0] in ("respace", "correct")
        expected = layout.format(answer) if edits_text else f"{answer}\n\n{answer}\n"
        assert run(*command, stdin=layout.format(typed).encode(encoding)).stdout == expected
    assert run(*command, stdin=f"{typed}\n\n{typed}").stdout == f"{answer}\n\n{answer}\n"
    assert json.loads(run(*command, "--json", typed).stdout)["text"] == typed


def test_an_ascii_locale():
    plain = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert run("segment", stdin="thecaféisopen", env=plain).stdout == "the café is open\n"


def test_json_offsets():
    assert json.loads(run("segment", "--json", "#éteHello").stdout)["offsets"][-1] == [4, 9]
    assert json.loads(run("respace", "--json", "Pro f i t in theyear").stdout) | {"text": 0} == {
        "text": 0,
        "respaced": "Profit in the year",
        "added": [16],
        "removed": [3, 5, 7],
    }


def test_a_line_is_answered_before_the_next_arrives():
    with subprocess.Popen([*COMMAND, "segment"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"helloworld\n")
        assert process.stdout.readline() == b"hello world\n"


def test_a_closed_pipe_ends_quietly(sample, here):
    Path("big").write_text("wethepeople\n" * 400_000)
    run("segment", "-m", sample, "we")
    with Path("big").open() as big:
        process = subprocess.Popen(
            [*COMMAND, "segment", "-m", sample], stdin=big, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
    assert process.stdout.readline() == b"we the people\n"
    process.stdout.close()
    assert process.stderr.read() == b""


def test_check_reports_as_linters_do(here):
    Path("notes.txt").write_text("All is well.\r\nSend it to this adress.\r\n", "utf-16", newline="")
    Path("words.txt").write_text("\ufeff# Ours\r\n\r\nAdress\r\n", "utf-8")
    done = run("correct", "--check", "notes.txt")
    assert (done.returncode, done.stdout) == (1, "notes.txt:2:17: adress -> address\n")
    done = run("correct", "--check", "notes.txt", "--words", "words.txt")
    assert (done.returncode, done.stdout) == (0, "")


def test_score_keeps_lines_in_step(sample, here):
    Path("a.txt").write_bytes(b"we the people\r\n\r\nzzz")
    lines = [json.loads(line) for line in run("score", "a.txt", "-m", sample, "--json").stdout.splitlines()]
    assert [(line["tokens"], line["unknown"]) for line in lines] == [(4, 0), (0, 0), (2, 1)]


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["segment", "-m", "nowhere", "x"], b"", "not a model"),
        (["segment"], b"fine\ncaf\xe9\n", "standard input, line 2"),
        (["segment", "--words", "nothing.txt", "x"], b"", "nothing.txt: cannot read"),
        (["count", "-", "-o", "model"], b"fine\ncaf\xe9\n", "standard input, line 2"),
        (["count", "a.txt", "-o", "ftp://me:secret@127.0.0.1/model"], b"", "a.txt"),
        (["count", "nothing.txt", "-o", "model", "--master", "local"], b"", "nothing.txt: no file"),
        (["stats", "-m", "ftp://me:secret@127.0.0.1/model"], b"", "ftp://127.0.0.1/model"),
        (["stats", "--plot", "zipf.doc"], b"", "end it with .png"),
        (["evaluate"], b"", "nothing to measure"),
    ],
)
def test_a_fault_is_one_line(here, arguments, stdin, message):
    run("segment", "warm")
    done = run(*arguments, stdin=stdin)
    assert done.returncode == 2
    assert len(done.stderr.splitlines()) == 1
    assert message in done.stderr
    assert "secret" not in done.stderr


@pytest.mark.parametrize(
    ("module", "arguments", "extra"),
    [("matplotlib", "stats --plot a.png", "explore"), ("pyspark", "count a.txt -o m --master local", "spark")],
)
def test_a_missing_extra_says_how_to_install_it(here, module, arguments, extra):
    Path("a.txt").write_text("text")
    code = f"import sys; sys.modules['{module}'] = None; from ngramkit.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", code, *arguments.split()], capture_output=True, text=True)
    assert done.stderr.endswith(f"pip install 'ngramkit[{extra}]'\n")
    assert len(done.stderr.splitlines()) == 1
