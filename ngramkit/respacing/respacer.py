"""Put texts to the kernel in `mending`, with a workspace that is large enough."""

import re
from functools import partial
from itertools import count

import numpy as np

from ngramkit.arrays import Array
from ngramkit.batches import check_sizes
from ngramkit.native.jit import Bound
from ngramkit.respacing.mending import mend
from ngramkit.respacing.verdicts import FIRST_VERDICT
from ngramkit.respacing.workspace import Knowledge, Workspace
from ngramkit.segmentation.long_texts import PIECE_BYTES, in_pieces, places_to_cut
from ngramkit.segmentation.search import FULL, USUAL_DENSITY
from ngramkit.strings import END_OF_TEXT, NEWLINE, SURROGATES, Strings
from ngramkit.threads import PerThread

END = bytes([END_OF_TEXT])
WORKSPACE_BYTES = 2048  # What a thread's own workspace takes. A longer text gets a space to itself.
BYTES_PER_DOUBT = 3  # A long line seldom has more doubts.


class Respacer:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self._single_call = PerThread(partial(_single_call, knowledge))

    def one(self, text: str) -> str:
        bound, output = self._single_call.own
        size = bound.run(text.encode("utf-8", SURROGATES) + END, bound.packed)
        if size == FULL:
            return self.many(Strings.of([text])).text(0)
        return output[: size - 1].decode("utf-8", SURROGATES)

    def many(self, texts: Strings) -> Strings:
        check_sizes(texts)
        cuts = [cut for place in places_to_cut(texts) for cut in _cut_after(texts.data, place)]
        pieces, firsts = in_pieces(texts, cuts)
        work, size = self._run(pieces, keeps_doubts=False)
        output = work.output[:size]
        ends = np.flatnonzero(output == END_OF_TEXT)
        return Strings(np.delete(output, ends), np.append(0, ends - np.arange(len(ends)))[firsts])

    def doubts(self, texts: Strings, only_open: bool) -> tuple[Array, Array]:
        """For each gap that gets a first look, or a second: the byte of the character after it, and its features."""
        work, _ = self._run(texts, keeps_doubts=True)
        rows = np.flatnonzero(work.doubts["is_open"][: work.counts[0]] | (not only_open))
        starts, features = work.doubts["byte"][rows], work.feature_matrix[rows].astype(np.float32)
        if not only_open:
            features[:, FIRST_VERDICT:] = 0
        return starts - np.searchsorted(texts.offsets[1:] + np.arange(texts.size), starts), features

    def _run(self, texts: Strings, keeps_doubts: bool) -> tuple[Workspace, int]:
        check_sizes(texts)
        ended = np.insert(texts.data, texts.offsets[1:], END_OF_TEXT)
        longest = int(np.diff(np.flatnonzero((ended == END_OF_TEXT) | (ended == NEWLINE)), prepend=-1).max(initial=0))
        usual = max(longest // BYTES_PER_DOUBT, WORKSPACE_BYTES)
        for doublings in count():
            doubts = len(ended) if keeps_doubts else min(usual << doublings, longest)
            work = Workspace.sized(longest, len(ended), doubts, USUAL_DENSITY << doublings, keeps_doubts)
            bound = Bound(mend, (self.knowledge, work))
            if (size := bound.run(ended.tobytes(), bound.packed)) != FULL:
                break
        return work, size


def _cut_after(data: Array, place: int) -> list[int]:
    """The start of a line that comes soon; or else of a sentence or a word, whose gap is then left as it is."""
    ahead = data[place : place + PIECE_BYTES // 2].tobytes()
    found = re.search(rb"[\r\n]", ahead) or re.search(rb"[a-z]\. (?=[A-Z])", ahead) or re.search(rb" (?=\S)", ahead)
    return [place + found.end()] if found else []


def _single_call(knowledge: Knowledge) -> tuple[Bound, bytearray]:
    """The kernel with a workspace for one text, and where it writes."""
    work = Workspace.sized(WORKSPACE_BYTES, WORKSPACE_BYTES, WORKSPACE_BYTES, USUAL_DENSITY, keeps_doubts=False)
    output = bytearray(len(work.output))
    return Bound(mend, (knowledge, work._replace(output=np.frombuffer(output, np.uint8)))), output
