"""`--memory` on inputs that are nothing like prose: the peak of each Python process, and how the time grows."""

import base64
import random
import time
from functools import partial
from pathlib import Path

import pyarrow as pa
from corpora import Data
from counting import counter
from harness import duration, report
from on_spark import session

import ngramkit

MEMORY = "300M"


def inputs(data: Data, scale: int) -> dict[str, Path]:
    def packed(name: str, make) -> Path:
        return data.folder(f"{name}-{scale}", lambda: [("text.zst", pa.compress(make(), "zstd", asbytes=True))])

    def noise(encode) -> list[tuple[str, bytes]]:
        return [("text.txt", encode(random.Random(0).randbytes(28_000_000 * scale)))]

    def repeated() -> bytes:
        """Each 100 KB of prose 80 times over, which with prose's own redundancy compresses 200 times."""
        prose = (data.english() / "part-0.txt").read_bytes()[: 3_000_000 * scale].splitlines(keepends=True)
        return b"".join(b"".join(prose[k : k + 200]) * 80 for k in range(0, len(prose), 200))

    return {
        "distinct numbers, zstd": packed("numbers", lambda: b"".join(b"%d\n" % k for k in range(5_000_000 * scale))),
        "base64": data.folder(f"base64-{scale}", partial(noise, base64.encodebytes)),
        "base64 on one line": data.folder(f"base64-line-{scale}", partial(noise, base64.b64encode)),
        "prose compressed 200 times": packed("repeated", repeated),
    }


def bounds(data: Data) -> None:
    report("input", "time", "against a quarter of it", f"peak with `--memory {MEMORY}`", "peak by default")
    small, large = inputs(data, 1), inputs(data, 4)
    counter(data, small["base64"], "--memory", MEMORY)()  # Or compiling would lengthen a quarter, and flatter a ratio.
    for name in small:
        quarter, whole = (counter(data, corpus[name], "--memory", MEMORY)() for corpus in (small, large))
        peaks = (f"{run.megabytes:,.0f} MB" for run in (whole, counter(data, large[name])()))
        report(name, duration(whole.seconds), f"{whole.seconds / quarter.seconds:.1f}", *peaks)


def spark_bounds(data: Data) -> None:
    """With a 1 GB JVM. Its Python workers live on between jobs, so a peak is the highest so far."""

    def seconds(corpus: Path) -> float:
        started = time.perf_counter()
        ngramkit.count(corpus, data.work / "out", master="submit", memory=MEMORY, overwrite=True)
        return time.perf_counter() - started

    session("1g")
    report("input", "time", "against a quarter of it", f"a worker's peak with `--memory {MEMORY}`")
    small, large = inputs(data, 1), inputs(data, 4)
    seconds(small["base64"])  # To warm the JVM.
    for name in small:
        quarter, whole = seconds(small[name]), seconds(large[name])
        report(name, duration(whole), f"{whole / quarter:.1f}", f"{workers_peak():,.0f} MB")


def workers_peak() -> float:
    """The highest peak, in MB, of the Python processes that Spark's daemons have forked."""
    workers = [path.parent for path in Path("/proc").glob("[0-9]*/cmdline") if b"pyspark.daemon" in path.read_bytes()]
    return max(int((worker / "status").read_text().partition("VmHWM:")[2].split()[0]) for worker in workers) / 1024
