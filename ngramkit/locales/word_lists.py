"""The languages' words and their frequencies, from Robyn Speer's wordfreq. NOTICE has its credits.

Its lists are keys to look words up by. Here they are turned back into words as people write them, and as we cut them.
"""

import gzip
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ngramkit.locales.settings import DOT_ABOVE, Settings, settings_of
from ngramkit.tokens.definition import pattern, tokens

RESPELLINGS = Path(__file__).with_name("respellings.toml")
NAMES = {
    **{"ar": "Arabic", "bg": "Bulgarian", "bn": "Bengali", "ca": "Catalan", "cs": "Czech", "da": "Danish"},
    **{"de": "German", "el": "Greek", "en": "English", "es": "Spanish", "fa": "Persian", "fi": "Finnish"},
    **{"fil": "Filipino", "fr": "French", "he": "Hebrew", "hi": "Hindi", "hu": "Hungarian", "id": "Indonesian"},
    **{"is": "Icelandic", "it": "Italian", "ja": "Japanese", "ko": "Korean", "lt": "Lithuanian", "lv": "Latvian"},
    **{"mk": "Macedonian", "ms": "Malay", "nb": "Norwegian Bokmål", "nl": "Dutch", "pl": "Polish", "pt": "Portuguese"},
    **{"ro": "Romanian", "ru": "Russian", "sh": "Serbo-Croatian", "sk": "Slovak", "sl": "Slovenian", "sv": "Swedish"},
    **{"ta": "Tamil", "tr": "Turkish", "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese", "zh": "Chinese"},
}
NUMBERS = range(10, 2101)  # wordfreq has each longer number as zeros. These get their shares back.


class Language(NamedTuple):
    code: str
    name: str


def languages() -> list[Language]:
    """Those that have a ready model. All but English need the extra `languages`."""
    return [*map(Language._make, NAMES.items())]


def settings_of_list(code: str) -> Settings:
    """The language's settings, and those that follow from how wordfreq has listed its words."""
    settings = settings_of(code)
    if code == "zh":
        return replace(settings, read_as=_simplified_characters())
    if code == "ko":
        return replace(settings, is_segmented=True, morpheme_scripts="Hangul")
    return settings


def shares_of_words(settings: Settings) -> dict[str, float]:
    import wordfreq

    by_centibel = wordfreq.get_frequency_list(settings.code)
    listed = [10 ** (-centibels / 100) for centibels, words in enumerate(by_centibel) for _ in words]
    text = "\n".join(word for words in by_centibel for word in words).replace(f"i{DOT_ABOVE}", "i")
    respelled, either = _respelled(settings.prepared(text), settings.code)
    shares: dict[str, float] = defaultdict(float)
    zeros = {}
    for entry, share in zip(respelled.split("\n"), listed, strict=True):
        if entry.isalpha() or (len(entry) == 1 and entry.isdecimal()):
            shares[entry] += share
        elif entry.isdecimal():
            zeros[entry] = share
        elif not any(map(str.isdecimal, entry)):
            for word in tokens(entry):
                shares[word] += share
    for number in map(str, NUMBERS):
        shares[number] = zeros.get("0" * len(number), 0) * wordfreq.numbers.digit_freq(number)
    for folded, spelled in either.items():
        shares[folded] = shares[spelled] = (shares[folded] + shares[spelled]) / 2
    return {word: share for word, share in shares.items() if share}


def _respelled(text: str, code: str) -> tuple[str, dict[str, str]]:
    """The text with the letters that folding took from it; and the words that may have been spelled in either way."""
    import tomllib

    rule = tomllib.loads(RESPELLINGS.read_text("utf-8")).get(code)
    if rule is None:
        return text, {}
    either = {word: word.replace(rule["letter"].casefold(), rule["letter"]) for word in rule.get("either", "").split()}
    return pattern(rule["folded"]).sub(rule["letter"], text), either


def _simplified_characters() -> dict[str, str]:
    """`wordfreq.chinese` has the same table, but cannot be imported without jieba."""
    import msgpack
    from wordfreq.util import data_path

    with gzip.open(data_path("_chinese_mapping.msgpack.gz")) as file:
        return {chr(point): simple for point, simple in msgpack.load(file, strict_map_key=False).items()}
