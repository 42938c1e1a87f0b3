"""A Hunspell dictionary as a lexicon, through spylls. A model keeps its two files, as they were.

No list can hold every form and compound that they allow. So the likely ones are listed, and the dictionary itself is
asked about any other word before that is changed.
"""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from ngramkit.errors import NgramkitError, first_line, reporting
from ngramkit.language.model import Model
from ngramkit.locales.settings import Settings
from ngramkit.storage.places import Place

MOST_FORMS, MOST_UNCOUNTED = 5_000_000, 200_000
LOOKED_UP = 30_000  # Of the commonest words. A lookup may take a millisecond.


def is_hunspell(file: Place) -> bool:
    """Word processors name a plain list of words `.dic` too, and it has no affixes."""
    with reporting(file, "read it", "check the path"):
        return file.name.lower().endswith(".dic") and _affixes_of(file).read() is not None


def _affixes_of(dic: Place) -> Place:
    return replace(dic, path=dic.path[: -len("dic")] + ("AFF" if dic.path.endswith("DIC") else "aff"))


class Hunspell:
    def __init__(self, aff: bytes, dic: bytes, source: Place, settings: Settings) -> None:
        from spylls.hunspell import Dictionary

        self.files, self._settings = {"aff": aff, "dic": dic}, settings
        with tempfile.TemporaryDirectory(prefix="ngramkit-") as folder:
            for suffix, data in self.files.items():
                Path(folder, f"words.{suffix}").write_bytes(data)
            try:
                self._dictionary = Dictionary.from_files(f"{folder}/words")
            except (ValueError, LookupError, TypeError, AttributeError, StopIteration, re.error) as error:
                raise NgramkitError(
                    f"{source}: not a Hunspell dictionary that can be read ({first_line(error)}); check its .aff file"
                ) from error

    @classmethod
    def read(cls, dic: Place, settings: Settings) -> "Hunspell":
        """The dictionary in a `.dic` file, and the `.aff` file beside it."""
        with reporting(dic, "read it", "check the path"), dic.open() as stems, _affixes_of(dic).open() as affixes:
            return cls(affixes.read(), stems.read(), dic, settings)

    @classmethod
    def of(cls, model: Model) -> "Hunspell":
        from ngramkit.storage.extras import read_extra, refusing_other_kinds

        table: Any = read_extra(model.stored, "hunspell")
        with refusing_other_kinds(model.stored, "spelling"):
            return cls(table["aff"][0].as_py(), table["dic"][0].as_py(), model.stored.folder, model.settings)

    def accepts(self, word: str) -> bool:
        """Whether it is right, but perhaps for a capital."""
        word = word.replace("’", "'")
        return any(map(self._dictionary.lookup, dict.fromkeys([word, self._settings.capitalize(word)])))

    def lexicon(self, counted: list[str]) -> set[str]:
        """The `counted` words that are right, which come commonest first; and forms that the counts lack."""
        known, normalize = set(counted), self._settings.normalize
        stems = sorted(self._dictionary.dic.words, key=lambda stem: normalize(stem.stem) not in known)
        listed: set[str] = set()
        uncounted: set[str] = set()
        for form in map(normalize, islice((form for stem in stems for form in self._forms(stem)), MOST_FORMS)):
            if form in known:
                listed.add(form)
            elif len(uncounted) < MOST_UNCOUNTED:
                uncounted.add(form)
        return listed | uncounted | {word for word in counted[:LOOKED_UP] if word not in listed and self.accepts(word)}

    def _forms(self, entry: Any) -> Iterator[str]:
        """The stem, alone and with each of its affixes, but for what may only be a part of a word."""
        aff, stem = self._dictionary.aff, entry.stem
        if entry.flags & {aff.FORBIDDENWORD, aff.ONLYINCOMPOUND}:
            return
        if aff.NEEDAFFIX not in entry.flags:
            yield stem
        unfinished = {aff.NEEDAFFIX, aff.ONLYINCOMPOUND, aff.CIRCUMFIX, aff.FORBIDDENWORD}
        for flag in sorted(entry.flags):
            for suffix in aff.SFX.get(flag, ()):
                if stem.endswith(suffix.strip) and suffix.cond_regexp.search(stem) and not suffix.flags & unfinished:
                    yield stem.removesuffix(suffix.strip) + suffix.add
            for prefix in aff.PFX.get(flag, ()):
                if stem.startswith(prefix.strip) and prefix.cond_regexp.search(stem) and not prefix.flags & unfinished:
                    yield prefix.add + stem.removeprefix(prefix.strip)
