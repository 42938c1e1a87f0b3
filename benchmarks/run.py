"""Run the benchmarks, and print Markdown table rows. docs/benchmarks.md gives the set-up and the results.

python benchmarks/run.py DATA WORK [SECTION...]
"""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

from corpora import Data

SECTIONS = {
    "spaces_accuracy": "spaces",
    "unwrapping": "spaces",
    "own_models": "spaces",
    "spelling_accuracy": "spelling",
    "ready_accuracy": "ready",
    "ready_suggesting": "ready",
    "ready_speed": "ready",
    "counting": "counting",
    "tenfold": "counting",
    "cleaning": "counting",
    "summing": "counting",
    "publishing": "publishing",
    "bounds": "bounds",
    "spark_bounds": "bounds",
    "spark": "on_spark",
    "spark_columns": "on_spark",
    "spark_tenfold": "on_spark",
    "spark_scaling": "on_spark",
    "segmenting": "queries",
    "respacing": "queries",
    "spelling": "queries",
    "estimating": "language",
    "estimating_less": "language",
    "exploring": "language",
    "given_tokens": "everyday",
    "documents": "everyday",
    "pruning": "everyday",
    "model_numbers": "everyday",
    "smoothing": "language",
    "interfaces": "interfaces",
    "models": "models",
}

if __name__ == "__main__":
    if len(sys.argv) < 3 or not set(sys.argv[3:]) <= SECTIONS.keys():
        sys.exit(f"{__doc__}\nSections: {', '.join(SECTIONS)}")
    root, work, *wanted = sys.argv[1:]
    Path(work).mkdir(exist_ok=True)
    if len(wanted) == 1:
        print(f"\n## {wanted[0]}", flush=True)
        getattr(import_module(SECTIONS[wanted[0]]), wanted[0])(Data(Path(root).resolve(), Path(work).resolve()))
    else:  # Each in a fresh process, so that none inherits another's JVM or memory.
        for section in wanted or SECTIONS:
            subprocess.run([sys.executable, __file__, root, work, section], check=True)
