"""Timing rivals in turn, and reporting ratios of medians."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

BIN = Path(sys.executable).parent
PATIENCE = 100  # Seconds, for one comparison.
PEAK = """
import os, subprocess, sys
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
print(usage.ru_maxrss, file=sys.stderr)
sys.exit(status != 0)
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float


def process(*command, stdin: Path | None = None, **environment: str) -> Run:
    """A whole process. A small parent starts it, since a child inherits its parent's peak memory."""
    with (stdin or Path(os.devnull)).open("rb") as source:
        started = time.perf_counter()
        arguments = [sys.executable, "-IS", "-c", PEAK, *map(str, command)]
        done = subprocess.run(
            arguments, stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=os.environ | environment
        )
    if done.returncode:
        sys.exit(f"{command} failed: {done.stderr.decode()[-2000:]}")
    return Run(time.perf_counter() - started, int(done.stderr.split()[-1]) / 1024)


def cli(*arguments, **options) -> Run:
    return process(BIN / "ngramkit", *arguments, **options)


def script(code: str, *arguments) -> Run:
    return process(sys.executable, "-c", code, *arguments)


def medians(*rivals: Callable[[], object], rounds: int = 3, warm: bool = True) -> list[float]:
    """Each rival's median seconds. They take turns, so that the machine's moods fall on all alike.

    No round starts after `PATIENCE`. If that leaves some out, the one that was to warm up counts too.
    """
    times: list[list[float]] = [[] for _ in rivals]
    while len(times[0]) < rounds + warm and sum(map(sum, times)) < PATIENCE:
        for rival, own in zip(rivals, times, strict=True):
            started = time.perf_counter()
            rival()
            own.append(time.perf_counter() - started)
    return [statistics.median(own[-rounds:]) for own in times]


def once(call: Callable[[], object]) -> float:
    return medians(call, rounds=1, warm=False)[0]


def each(call: Callable[[str], object], inputs: list[str]) -> Callable[[], None]:
    def run() -> None:
        for text in inputs:
            call(text)

    return run


def report(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def compare(what: str, ours: float, peer: str, theirs: float, calls: int = 1) -> None:
    report(what, duration(ours / calls), peer, duration(theirs / calls), f"{theirs / ours:.2f}x")


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"
