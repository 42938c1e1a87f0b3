"""From texts to their changes: find the suspect words, gather what each may be, and run the search."""

from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array, offsets_of
from ngramkit.language.lattice import LOWEST
from ngramkit.language.letters import letter_scores
from ngramkit.language.scoring import Tokens, tokenized
from ngramkit.segmentation.segmenter import Segmenter
from ngramkit.spelling.candidates import CANDIDATE, Ranking
from ngramkit.spelling.guards import GUARDED, NAME, styles_of
from ngramkit.spelling.odds import VERY_RARE, Odds
from ngramkit.spelling.sentences import CANDIDATES, CHANGE, JOIN, SPLIT, Context, Suspects, Trellis, find_changes
from ngramkit.spelling.suggesting import rank_all
from ngramkit.spelling.tables import FORBIDDEN, Dictionary
from ngramkit.strings import Strings, character_offsets, gather
from ngramkit.tokens.definition import normalize
from ngramkit.tokens.folding import folded
from ngramkit.tokens.scan import Spans
from ngramkit.tokens.vocabulary import UNKNOWN, find_spans

SHORT_PIECE = -3.5  # A piece of one or two letters must have this log probability: `a` or `of`, but not `th`.
RARE_LOG_PROB = -5.3  # The log probability of about the 12,000th word.
NO_SUSPECTS = Suspects(*(np.zeros(1, kind) for kind in (np.int32, float, CANDIDATE, np.int64, np.int32)))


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
        model, language = self.segmenter.model, self.segmenter.tables.language
        tokens = tokenized(texts, model.words)
        styles = styles_of(texts, tokens)
        suspects, slips = self._suspects(tokens, styles)

        sizes = np.diff(tokens.offsets)
        is_rare = (model.arrays.unigrams["log_prob"][tokens.ids] < RARE_LOG_PROB) | (styles == NAME)
        is_rare[slips] = False
        wariness = self.odds.erudite * _sums(is_rare, tokens.offsets) / (sizes + 5)
        context = Context(language, self.dictionary, model.words, self.odds, tokens, styles, suspects, wariness)
        found = np.empty(len(tokens.ids), CHANGE)
        found = found[: find_changes(tokens.ids, context, Trellis.sized(int(sizes.max(initial=0)), suspects), found)]
        found = found[found["confidence"] >= self.threshold]
        return self._spelled_out(texts, tokens, found[np.argsort(found["token"])], suspects) if len(found) else {}

    def _suspects(self, tokens: Tokens, styles: Array) -> tuple[Suspects, Array]:
        """What each token outside the lexicon may be, and which look like slips. Those that prove right are guarded."""
        model, entry_of = self.segmenter.model, self.dictionary.entry_of
        rows = np.full(len(tokens.ids), -1, np.int32)
        doubted = np.flatnonzero((entry_of[tokens.ids] < 0) & (styles != GUARDED))
        if not len(doubted):
            return NO_SUSPECTS._replace(rows=rows), doubted
        rows[doubted] = np.arange(len(doubted))
        words = [normalize(word) for word in gather(tokens.lines, *(side[doubted] for side in tokens.spans)).to_list()]
        strings, ids = Strings.of(words), tokens.ids[doubted]
        candidates = rank_all(strings, self.dictionary.lexicon, self.ranking, CANDIDATES)
        # A word of the lexicon may have been missed for want of a count, or be a possessive of one.
        stems = model.ids(word[:-2] if word.endswith("'s") else "" for word in words)
        is_right = (candidates["distance"][:, 0] == 0) | (entry_of[stems] >= 0)
        styles[doubted[is_right]] = GUARDED
        own = np.where(entry_of[ids] == FORBIDDEN, LOWEST, np.where(is_right, 0.0, self._as_typed(strings, ids)))
        slipped = (candidates["score"][:, 0] > model.arrays.unigrams["log_prob"][ids]) & (styles[doubted] != NAME)
        return Suspects(rows, own, candidates.reshape(-1), *self._splits(strings)), doubted[slipped]

    def _as_typed(self, words: Strings, ids: Array) -> Array:
        """What keeping each word scores, beyond the language model."""
        odds, letters, (points, offsets) = self.odds, self.segmenter.tables.letters, folded(words)
        log_probs = np.maximum(self.segmenter.model.arrays.unigrams["log_prob"][ids], LOWEST)
        spelled = letter_scores(letters.numbers[points], offsets, letters) + odds.unknown_letter * np.diff(offsets)
        counted = odds.stranger + odds.stranger_weight * (log_probs - VERY_RARE)
        scores: Array = np.where(ids == UNKNOWN, odds.unknown + spelled - log_probs, counted)
        return scores

    def _splits(self, words: Strings) -> tuple[Array, Array]:
        """Where each word's pieces begin, and their ids. It has none unless all are sound words."""
        model, found = self.segmenter.model, self.segmenter.find(words)
        pieces, counts = find_spans(model.words, words.data, Spans(found.starts, found.ends)), np.diff(found.offsets)
        is_scrap = (found.ends - found.starts <= 2) & (model.arrays.unigrams["log_prob"][pieces] < SHORT_PIECE)
        splits = (counts > 1) & (_sums(is_scrap | (self.dictionary.entry_of[pieces] < 0), found.offsets) == 0)
        return offsets_of(counts * splits), pieces[np.repeat(splits, counts)]

    def _spelled_out(self, texts: Strings, tokens: Tokens, found: Array, suspects: Suspects) -> dict[int, list[Change]]:
        changes: dict[int, list[Change]] = {}
        owners = np.searchsorted(tokens.offsets, found["token"], "right") - 1
        starts = tokens.spans.starts[found["token"]] - owners
        ends = tokens.spans.ends[found["token"] + (found["action"] == JOIN)] - owners
        places = character_offsets(texts.data) if texts.data.max() > 127 else None
        origins = texts.offsets[owners]
        firsts = (starts - origins if places is None else places[starts] - places[origins]).tolist()
        typed = gather(texts.data, starts, ends).to_list()
        rows = zip(owners.tolist(), firsts, typed, found.tolist(), strict=True)
        for owner, start, word, (token, action, confidence) in rows:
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


def _sums(flags: Array, offsets: Array) -> Array:
    return np.diff(offsets_of(flags)[offsets])


def styled_like(typed: str, word: str) -> str:
    """The lower-case `word` with the capitals and the kind of apostrophe that `typed` has."""
    word = word.replace("'", "’") if "’" in typed else word
    if typed.isupper() and len(typed) > 1:
        return word.upper()
    return word[:1].title() + word[1:] if typed[:1].isupper() else word
