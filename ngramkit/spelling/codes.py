"""Mend a mistyped code, such as a model number, to the nearest that is known. No weight is learned for this."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

from ngramkit.language.codes import CODE, RUN, Codes
from ngramkit.spelling.changes import Change
from ngramkit.spelling.edits import LONGEST_WORD
from ngramkit.tokens.definition import normalize, pattern

# A run that stands alone, but for punctuation, and so is no part of an address.
ALONE = rf"(?<=(?:^|\s)[(\[\"'“‘«]*){RUN}(?=[)\]\"'”’».,;:!?]*(?:\s|$))"
SHORTEST_WITH_TWO_SLIPS, MOST_CHARACTERS = 8, 100
LONGEST_OF_A_SERIES = 4  # In so short a code, another digit is another product.


class CodeSpeller:
    def __init__(self, codes: Codes, is_in_lexicon: Callable[[str], bool]) -> None:
        self._known, self._is_in_lexicon = codes.known, is_in_lexicon

    def with_codes(self, text: str, changes: Sequence[Change]) -> list[Change]:
        """The changes to a text's codes, and those of the others that touch none."""
        found = [(run, spellings) for run in pattern(ALONE).finditer(text) if (spellings := self.suggest(run[0]))]
        own = [Change(*run.span(), run[0], *spellings[0]) for run, spellings in found if spellings[0][0] != run[0]]
        covered = {at for run, _ in found for at in range(*run.span())}
        return sorted([*own, *(change for change in changes if covered.isdisjoint(range(change.start, change.end)))])

    def suggest(self, typed: str) -> list[tuple[str, float]]:
        """The nearest codes, each with its share of their counts; or none, if it is no code or is near none."""
        small = normalize(typed)
        if len(small) > LONGEST_WORD:
            return []
        if small in self._known:
            return [(typed, 1.0)]
        if not pattern(CODE).fullmatch(typed):
            nearest = [self._by_letters[small]] if small in self._by_letters and not self._is_in_lexicon(small) else []
        else:
            nearest = self._nearest(small)
        total = sum(self._known[code][1] for code in nearest)
        return [(self._styled(typed, code), self._known[code][1] / total) for code in nearest]

    def _nearest(self, small: str) -> list[str]:
        near = self._known.keys() & [
            *one_slip_from(small, self._characters),
            *(small + last for last in self._characters),
        ]
        if not near and len(small) >= SHORTEST_WITH_TWO_SLIPS:
            from rapidfuzz import distance, process

            found = process.extract(small, self._listed, scorer=distance.OSA.distance, score_cutoff=2, limit=None)
            near = {code for code, _, _ in found}
        nearest = sorted(near, key=lambda code: (-self._known[code][1], code))
        series = pattern(r"\p{N}").sub("0", small) if len(small) <= LONGEST_OF_A_SERIES else None
        return [] if any(pattern(r"\p{N}").sub("0", code) == series for code in nearest) else nearest

    def _styled(self, typed: str, code: str) -> str:
        return code if typed.islower() else code.upper() if typed.isupper() else self._known[code][0]

    @cached_property
    def _characters(self) -> set[str]:
        return {character for character, _ in Counter("".join(self._known)).most_common(MOST_CHARACTERS)}

    @cached_property
    def _listed(self) -> list[str]:
        return [*self._known]

    @cached_property
    def _by_letters(self) -> dict[str, str]:
        """Codes by what is left without their signs, as usbc is of usb-c."""
        return {"".join(filter(str.isalnum, code)): code for code in reversed(self._known)}


def one_slip_from(text: str, characters: set[str]) -> list[str]:
    """The text with a character dropped, swapped with the next, replaced by one of those, or preceded by it."""
    slips: list[str] = []
    for at, own in enumerate(text):
        before, after = text[:at], text[at + 1 :]
        slips += before + after, before + after[:1] + own + after[1:]
        slips += [before + other + rest for rest in (after, own + after) for other in characters]
    return slips
