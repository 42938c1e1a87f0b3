"""The benchmarks' inputs, made from the data folder into the work folder when first needed."""

import gzip
import json
import random
import re
import string
from collections.abc import Callable, Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from xopen import xopen

import ngramkit


class Data:
    """docs/benchmarks.md describes the data folder."""

    def __init__(self, root: Path, work: Path) -> None:
        self.root, self.work = root, work

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        if not (path := self.work / name).exists():
            make(path)
        return path

    def folder(self, name: str, files: Callable[[], Iterable[tuple[str, bytes]]]) -> Path:
        def make(path: Path) -> None:
            path.mkdir()
            for file, data in files():
                (path / file).write_bytes(data)

        return self.made(name, make)

    def text(self, name: str) -> str:
        with xopen(self.root / "corpora" / name, "rt") as file:
            return file.read()

    def gold(self, name: str) -> list[list[str]]:
        lines = (self.root / "gold" / f"{name}.tsv").read_text("utf-8").split("\n")[:-1]
        return [line.split("\t") for line in lines]

    def english(self) -> Path:
        parts = sorted((self.root / "corpora" / "wikipedia-en").iterdir())
        return self.folder(
            "english", lambda: ((part.stem, self.text(f"wikipedia-en/{part.name}").encode()) for part in parts)
        )

    def plain(self, name: str) -> Path:
        """A folder that holds one small corpus, decompressed."""
        return self.folder(f"plain-{name.partition('.')[0]}", lambda: [("text.txt", self.text(name).encode())])

    def opening(self, size: int) -> Path:
        """The first lines of the English corpus, up to `size` bytes."""
        first = self.english() / "part-0.txt"
        return self.folder(f"english-{size}", lambda: [(first.name, first.read_bytes()[:size].rpartition(b"\n")[0])])

    def model(self, order: int = 2) -> Path:
        return self.made(f"model-{order}", lambda path: ngramkit.count(self.english(), path, order=order))

    def tenfold(self) -> Path:
        """Ten copies, each with its alphabet permuted, so that the vocabulary grows too."""
        parts = sorted(self.english().iterdir())
        return self.folder(
            "tenfold",
            lambda: (
                (f"{k}-{p.name}", p.read_bytes().translate(_ascii_permutation(k))) for k in range(10) for p in parts
            ),
        )

    def grown(self, name: str, letters: str) -> Path:
        """A small corpus grown to the English one's size in the same way."""

        def copies() -> Iterable[tuple[str, bytes]]:
            text = self.text(name)
            for k in range(round(size(self.english()) / len(text.encode()))):
                shuffled = "".join(random.Random(k).sample(letters, len(letters)))
                yield (
                    f"{k}.txt",
                    text.translate(str.maketrans(letters + letters.upper(), shuffled + shuffled.upper())).encode(),
                )

        return self.folder(name.partition(".")[0], copies)

    def converted(self, suffix: str) -> Path:
        """The English corpus as "json.gz", "parquet" or "csv"."""

        def convert(part: Path) -> bytes:
            lines, out = part.read_text("utf-8").splitlines(), pa.BufferOutputStream()
            if suffix == "json.gz":
                return gzip.compress(
                    "".join(json.dumps({"id": k, "text": line}) + "\n" for k, line in enumerate(lines)).encode(), 6
                )
            (pq.write_table if suffix == "parquet" else pyarrow.csv.write_csv)(
                pa.table({"id": range(len(lines)), "text": lines}), out
            )
            return out.getvalue().to_pybytes()

        return self.folder(
            suffix, lambda: ((f"{part.stem}.{suffix}", convert(part)) for part in self.english().iterdir())
        )

    def small_files(self, count: int) -> Path:
        def files() -> Iterable[tuple[str, bytes]]:
            lines = [line for part in self.english().iterdir() for line in part.read_bytes().splitlines(keepends=True)]
            return (
                (f"{k}.txt", b"".join(lines[k * len(lines) // count : (k + 1) * len(lines) // count]))
                for k in range(count)
            )

        return self.folder("small-files", files)

    def sentences(self, count: int) -> list[str]:
        """Distinct sentences from the first part, which no setting was fitted on."""
        lines = (self.english() / "part-0.txt").read_text("utf-8").splitlines()
        found = dict.fromkeys(part for line in lines for part in re.split(r"(?<=[a-z]\.) (?=[A-Z])", line) if part)
        return random.Random(0).sample(list(found), min(count, len(found)))

    def unspaced(self, count: int, shortest: int, longest: int) -> list[str]:
        """Distinct runs of that many words, in a to z with no spaces."""
        rng, found = random.Random(0), {}
        for sentence in self.sentences(400_000):
            words = re.findall("[a-z]+", sentence.lower())
            while len(words) >= shortest and len(found) < count:
                taken = rng.randint(shortest, longest)
                found["".join(words[:taken])], words = None, words[taken:]
        return rng.sample(list(found), len(found))


def size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.iterdir())


def _ascii_permutation(seed: int) -> bytes:
    small = "".join(random.Random(seed).sample(string.ascii_lowercase, 26))
    return bytes.maketrans(string.ascii_letters.encode(), (small + small.upper()).encode())
