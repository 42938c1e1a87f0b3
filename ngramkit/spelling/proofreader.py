"""Put texts to the kernel in `proofreading`, with a workspace that is large enough."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array
from ngramkit.batches import check_sizes
from ngramkit.cache.bundles import frozen
from ngramkit.locales.settings import Settings
from ngramkit.native.jit import Bound, interpretable
from ngramkit.spelling.proofreading import (
    EXAMPLES,
    FULL,
    NORMAL_FORM,
    WANTED_BYTES,
    Knowledge,
    Room,
    Workspace,
    proofread,
)
from ngramkit.spelling.scores import Weights
from ngramkit.strings import END_OF_TEXT, MAX_ASCII, SURROGATES, Strings
from ngramkit.tokens.definition import LIGATURES, normalize_text

USUAL_ROOM = Room(text_bytes=1 << 14, answers=1 << 14, wanted=12, has_examples=False)
END, NORMAL = bytes([END_OF_TEXT]), bytes([NORMAL_FORM])

# Its probability, the characters that it replaces, and its spelling in lower case: none for a word that is kept.
Answer = tuple[float, int, int, str]


class Answers(NamedTuple):
    """The kernel's answers to a batch, in the order of the texts."""

    rows: Array
    spellings: Strings  # Of each, in lower case. A word that is kept has none.
    features: Array  # Of each, for EXAMPLES.


class Proofreader:
    def __init__(self, knowledge: Knowledge, settings: Settings) -> None:
        self.knowledge, self.settings = knowledge, settings
        self._idle: list[_Worker] = []  # Batches run in new threads, so these are not kept by thread.

    def with_weights(self, weights: Weights) -> "Proofreader":
        return Proofreader(self.knowledge._replace(weights=frozen(weights)), self.settings)

    def one(self, text: str, wanted: int) -> list[Answer]:
        worker, count = self._run(wanted, _encoded(text, self.settings) + END)
        answers = [
            (row.probability, row.start, row.end, worker.spellings[row.spelling_start : row.spelling_end].decode())
            for row in worker.rows[:count]
        ]
        self._put_back(worker)
        return answers

    def many(self, texts: Strings, wanted: int) -> Answers:
        worker, count = self._run(wanted, encoded_all(texts, self.settings))
        rows = worker.workspace.answers[:count].copy()
        offsets = np.append(0, rows["spelling_end"]).astype(np.int64)
        spellings = Strings(worker.workspace.spellings[: offsets[-1]].copy(), offsets)
        features = worker.workspace.feature_matrix[: count if wanted == EXAMPLES else 0].astype(np.float32)
        self._put_back(worker)
        return Answers(rows, spellings, features)

    def _run(self, wanted: int, texts: bytes) -> tuple["_Worker", int]:
        request = wanted.to_bytes(WANTED_BYTES, "little") + texts
        if wanted <= USUAL_ROOM.wanted:
            try:
                worker = self._idle.pop()
            except IndexError:
                worker = _Worker(self.knowledge, USUAL_ROOM)
            if (count := worker.bound.run(request, worker.bound.packed)) != FULL:
                return worker, count
            self._put_back(worker)
        rooms = _larger_rooms(texts, wanted)
        while True:
            worker = _Worker(self.knowledge, next(rooms))
            if (count := worker.bound.run(request, worker.bound.packed)) != FULL:
                return worker, count

    def _put_back(self, worker: "_Worker") -> None:
        if worker.room is USUAL_ROOM:
            self._idle.append(worker)


class _Worker:
    """A workspace with the kernel tied to it, and the quickest views of its answers."""

    def __init__(self, knowledge: Knowledge, room: Room) -> None:
        self.room = room
        workspace = Workspace.sized(knowledge.dictionary, room)
        self.spellings = bytearray(len(workspace.spellings))
        self.workspace = workspace._replace(spellings=np.frombuffer(self.spellings, np.uint8))
        self.rows = interpretable(workspace.answers)
        self.bound = Bound(proofread, (knowledge, self.workspace))


def _larger_rooms(texts: bytes, wanted: int) -> Iterator[Room]:
    longest = max(len(part) for text in texts.split(END) for part in text.split(NORMAL))
    check_sizes(Strings(np.empty(0, np.uint8), np.array([0, longest])))
    is_examples = wanted == EXAMPLES
    size, answers = longest, len(texts) // (1 if is_examples else 4) + 1
    while True:
        yield Room(size, answers, 0 if is_examples else wanted, is_examples)
        size, answers = 2 * size, 2 * answers


def _encoded(text: str, settings: Settings) -> bytes:
    if text.isascii() and not settings.changes_tokens:
        return text.encode()
    text = settings.with_elisions_apart(text)
    normal = normalize_text(settings.with_own_letters(text)).translate(LIGATURES)
    return text.encode("utf-8", SURROGATES) + NORMAL + normal.encode("utf-8", SURROGATES)


def encoded_all(texts: Strings, settings: Settings) -> bytes:
    if settings.changes_tokens or texts.data.max(initial=0) > MAX_ASCII:
        return b"".join(_encoded(text, settings) + END for text in texts.to_list())
    return np.insert(texts.data, texts.offsets[1:], END_OF_TEXT).tobytes()
