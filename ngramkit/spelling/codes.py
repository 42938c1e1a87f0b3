"""Mend a mistyped code, such as a model number, to the nearest that is known. No weight is learned for this."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain

from ngramkit.language.codes import CODE, RUN, Codes
from ngramkit.spelling.changes import Change
from ngramkit.spelling.edits import LONGEST_WORD
from ngramkit.tokens.definition import normalize, pattern

# A run that stands alone, but for punctuation, and so is no part of an address.
ALONE = rf"(?<=(?:^|\s)[(\[\"'“‘«]*){RUN}(?=[)\]\"'”’».,;:!?]*(?:\s|$))"
HOST_OR_FILE = r"\.\p{L}{2}"
NUMBER, LETTERS = r"(\p{N}+(?:\.\p{N}+)*)", r"[\p{L}\p{M}]+"
LONE_LETTER = r"\b\p{L}\b"
SHORTEST_WITH_TWO_SLIPS = 8
LONGEST_VERSION = 2  # Digits.


class CodeSpeller:
    def __init__(self, codes: Codes, is_in_lexicon: Callable[[str], bool]) -> None:
        self._known, self._users, self._is_in_lexicon = codes.known, codes.users, is_in_lexicon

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
        is_code = not typed.isalpha() and pattern(CODE).fullmatch(typed)
        if pattern(HOST_OR_FILE).search(small):
            nearest = []
        elif is_code and not self._is_of_words(small):
            nearest = self._nearest(small)
        else:  # Only its signs can be wrong.
            nearest = self._by_letters.get(_without_signs(small), [])
            nearest = [] if nearest and self._is_in_lexicon(small) else nearest
        total = sum(self._known[code][1] for code in nearest)
        return [(self._styled(typed, code), self._known[code][1] / total) for code in nearest]

    def _nearest(self, small: str) -> list[str]:
        from rapidfuzz import distance, process

        sharing = set(chain.from_iterable(self._by_deletes.get(rest, ()) for rest in _deletes(small)))
        near = [code for code in sharing if distance.OSA.distance(small, code) == 1]
        are_siblings = any(self._is_sibling(small, code) for code in near)
        if not near and len(small) >= SHORTEST_WITH_TWO_SLIPS:
            found = process.extract(small, self._listed, scorer=distance.OSA.distance, score_cutoff=2, limit=None)
            near = [code for code, _, _ in found]
            are_siblings = any(_series(small) == _series(code) for code in near)
        return [] if are_siblings else sorted(near, key=lambda code: (-self._known[code][1], code))

    def _is_sibling(self, typed: str, code: str) -> bool:
        """Whether what is one edit from a known code is likelier to be another of its series than a slip.

        It is if the edit replaces a version's digit (python2) or a lone letter (usb-a). Another digit in a long number
        (h265), or one more character after a number (gpt-4o), is a slip only if a corpus shows that none is in use.
        """
        if len(typed) != len(code):
            shorter, longer = sorted([typed, code], key=len)
            return code in self._users and longer.startswith(shorter) and shorter[-1].isnumeric()
        if sorted(typed) == sorted(code):  # A swap.
            return False
        if _series(typed) != _series(code):
            return pattern(LONE_LETTER).sub("", typed) == pattern(LONE_LETTER).sub("", code)
        numbers = zip(pattern(NUMBER).findall(typed), pattern(NUMBER).findall(code), strict=True)
        replaced = next(own for own, other in numbers if own != other)
        return code in self._users or max(map(len, replaced.split("."))) <= LONGEST_VERSION

    def _is_of_words(self, small: str) -> bool:
        """Whether it is right words with signs between them, as t-shirts is."""
        return not pattern(NUMBER).search(small) and all(map(self._is_in_lexicon, pattern(LETTERS).findall(small)))

    def _styled(self, typed: str, code: str) -> str:
        return code if typed.islower() else code.upper() if typed.isupper() else self._known[code][0]

    @cached_property
    def _listed(self) -> list[str]:
        return [code for code in self._known if len(code) <= LONGEST_WORD]

    @cached_property
    def _by_deletes(self) -> dict[str, list[str]]:
        """Two codes that are one edit apart share a delete."""
        by_deletes = defaultdict(list)
        for code in self._listed:
            for rest in _deletes(code):
                by_deletes[rest].append(code)
        return by_deletes

    @cached_property
    def _by_letters(self) -> dict[str, list[str]]:
        """The commonest code for what is left without its signs, as usbc is of usb-c."""
        return {_without_signs(code): [code] for code in reversed(self._listed)}


def _deletes(code: str) -> list[str]:
    """The code itself, and without each character in turn."""
    return [code[:at] + code[at + 1 :] for at in range(len(code) + 1)]


def _series(code: str) -> list[str]:
    """What stands around its numbers."""
    return pattern(NUMBER).split(code)[::2]


def _without_signs(code: str) -> str:
    return code if code.isalnum() else "".join(filter(str.isalnum, code))
