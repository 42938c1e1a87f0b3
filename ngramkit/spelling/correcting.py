"""From texts to their changes: find the suspect words, gather what each may be, and run the search."""

from typing import NamedTuple

import numpy as np

from ngramkit.language.lattice import LOWEST, STATE
from ngramkit.language.letters import letter_scores
from ngramkit.language.scoring import Tokens, tokenized
from ngramkit.native.jit import Array
from ngramkit.native.strings import Strings, character_offsets, gather, offsets_of
from ngramkit.segmentation.segmenter import Segmenter
from ngramkit.spelling.candidates import Ranking
from ngramkit.spelling.edits import LONGEST_WORD
from ngramkit.spelling.guards import GUARDED, NAME, styles_of
from ngramkit.spelling.sentences import CANDIDATES, CHANGE, JOIN, SPLIT, Context, Odds, Suspects, Trellis, find_changes
from ngramkit.spelling.suggesting import rank_all
from ngramkit.spelling.tables import CONFUSIONS, FORBIDDEN, Dictionary
from ngramkit.tokens.definition import normalize
from ngramkit.tokens.folding import folded
from ngramkit.tokens.scan import Spans
from ngramkit.tokens.vocabulary import UNKNOWN, find_spans

SHORT_PIECE = -3.5  # A piece of one or two letters must have this log probability: `a` or `of`, but not `th`.
RARE = -5.3  # The log probability of about the 12,000th word.


class Change(NamedTuple):
    start: int  # In characters of the text as typed.
    end: int
    typed: str
    replacement: str
    confidence: float


class Corrector(NamedTuple):
    segmenter: Segmenter
    dictionary: Dictionary
    ranking: Ranking
    odds: Odds
    threshold: float

    def changes(self, texts: Strings) -> dict[int, list[Change]]:
        """The changes to each text that has any, in order."""
        model = self.segmenter.model
        tokens = tokenized(texts, model.words)
        styles = styles_of(texts, tokens)
        doubted = np.flatnonzero((self.dictionary.entry_of[tokens.ids] < 0) & (styles != GUARDED))
        words = [normalize(word) for word in gather(tokens.lines, *(side[doubted] for side in tokens.spans)).to_list()]
        suspects, slips = self._suspects(tokens, styles, doubted, words)

        sizes = np.diff(tokens.offsets)
        is_rare = (model.arrays.unigrams["log_prob"][tokens.ids] < RARE) | (styles == NAME)
        is_rare[slips] = False
        wariness = self.odds.erudite * np.diff(offsets_of(is_rare)[tokens.offsets]) / (sizes + 5)
        context = Context(
            self.segmenter.tables.language, self.dictionary, model.words, self.odds, tokens, styles, suspects, wariness
        )
        longest = int(sizes.max(initial=0))
        states = np.empty(longest * (2 + max(CANDIDATES, CONFUSIONS)) + len(suspects.pieces) + 1, STATE)
        trellis = Trellis(
            states, np.empty(longest + 3, np.int32), np.zeros(4 * LONGEST_WORD, np.uint8), np.zeros(1, np.int64)
        )
        found = np.empty(len(tokens.ids), CHANGE)
        found = np.sort(found[: find_changes(tokens.ids, context, trellis, found)], order="token")
        return self._spelled_out(texts, tokens, found[found["confidence"] >= self.threshold], suspects)

    def _suspects(self, tokens: Tokens, styles: Array, doubted: Array, words: list[str]) -> tuple[Suspects, Array]:
        """What each doubted token may be, and which tokens look like slips."""
        model, dictionary, odds = self.segmenter.model, self.dictionary, self.odds
        strings, ids = Strings.of(words), tokens.ids[doubted]
        candidates = rank_all(strings, dictionary.lexicon, self.ranking, CANDIDATES)
        # A word of the lexicon may have been missed for want of a count, or be a possessive of one.
        stems = model.ids(word[:-2] if word.endswith("'s") else "" for word in words)
        is_right = (candidates["distance"][:, 0] == 0) | (dictionary.entry_of[stems] >= 0)
        styles[doubted[is_right]] = GUARDED

        unigrams = model.arrays.unigrams["log_prob"]
        letters, (points, offsets) = self.segmenter.tables.letters, folded(strings)
        spelled = (
            odds.unknown + letter_scores(letters.numbers[points], offsets, letters) - max(unigrams[UNKNOWN], LOWEST)
        )
        own = np.where(is_right, 0.0, np.where(ids == UNKNOWN, spelled, odds.stranger))
        own[dictionary.entry_of[ids] == FORBIDDEN] = LOWEST

        found = self.segmenter.find(strings)
        pieces, counts = (
            find_spans(model.words, strings.data, Spans(found.starts, found.ends)),
            np.diff(found.offsets),
        )
        is_poor = (dictionary.entry_of[pieces] < 0) | (
            (found.ends - found.starts <= 2) & (unigrams[pieces] < SHORT_PIECE)
        )
        splits = (counts > 1) & (np.diff(offsets_of(is_poor)[found.offsets]) == 0)

        rows = np.full(len(tokens.ids), -1, np.int32)
        rows[doubted] = np.arange(len(doubted))
        suspects = Suspects(
            rows, own, candidates.reshape(-1), offsets_of(counts * splits), pieces[np.repeat(splits, counts)]
        )
        looks_slipped = (candidates["score"][:, 0] > unigrams[ids]) & (styles[doubted] != NAME)
        return suspects, doubted[looks_slipped]

    def _spelled_out(self, texts: Strings, tokens: Tokens, found: Array, suspects: Suspects) -> dict[int, list[Change]]:
        changes: dict[int, list[Change]] = {}
        if not len(found):
            return changes
        owners = np.searchsorted(tokens.offsets, found["token"], "right") - 1
        starts = tokens.spans.starts[found["token"]] - owners
        ends = tokens.spans.ends[found["token"] + (found["action"] == JOIN)] - owners
        places = character_offsets(texts.data) if texts.data.max() > 127 else None
        origins = texts.offsets[owners]
        firsts = (starts - origins if places is None else places[starts] - places[origins]).tolist()
        typed = gather(texts.data, starts, ends).to_list()
        for owner, start, word, (token, action, confidence) in zip(
            owners.tolist(), firsts, typed, found.tolist(), strict=True
        ):
            if action == JOIN:
                replacement = word.replace(" ", "")
            elif action == SPLIT:
                row = suspects.rows[token]
                pieces = suspects.pieces[suspects.piece_offsets[row] : suspects.piece_offsets[row + 1]]
                replacement = styled_like(word, " ".join(map(self.segmenter.model.word, pieces)))
            else:
                replacement = styled_like(word, self.dictionary.spellings.text(action))
            changes.setdefault(owner, []).append(Change(start, start + len(word), word, replacement, confidence))
        return changes


def styled_like(typed: str, word: str) -> str:
    """The lower-case `word` with the capitals and the kind of apostrophe that `typed` has."""
    word = word.replace("'", "’") if "’" in typed else word
    if typed.isupper() and len(typed) > 1:
        return word.upper()
    return word[:1].title() + word[1:] if typed[:1].isupper() else word
