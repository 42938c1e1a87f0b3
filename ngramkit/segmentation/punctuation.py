"""Where typesetting puts spaces around punctuation, and which spans of text no one may touch."""

from collections.abc import Callable

from ngramkit.tokens.definition import pattern

# Each part starts only where the character before cannot belong to it, which keeps the search linear.
ADDRESS = (
    r"(?:https?|ftp|file)://\S+|www\.\S+|`[^`\n]{1,200}`"
    r"|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
    r"|(?<![\w.-])(?:[a-z0-9-]{1,63}\.){1,8}(?:com|org|net|edu|gov|info|io|dev|app|ai|co|uk|de|fr)\b(?:/\S*)?"
    r"|(?<!\S)(?:~|\.\.?)?/[\w.-]+/\S*|(?<!\S)[A-Z]:\\\S+|(?<![\w])[^\W_]*_\w+"
    r"|(?<![\w.-])[\w-]{1,64}\.(?:txt|csv|json|html?|pdf|py|js|md|docx?|xlsx?|png|jpg|zip|exe)\b"
    r"|(?<![\w./-])(?:[\w-]{1,24}/){1,8}[\w-]{1,24}\.[a-z]{1,4}\b"
    r"|(?<!\S)[#@]\w+"
    # A hash, a key or base64: long, with digits, and with nothing like a word in it.
    r"|(?<![\w+/-])(?=[\w+/-]{0,20}\d)(?![\w+/-]{0,60}[a-z]{7})(?:[A-Za-z0-9+/]{24,}|[0-9a-f-]{12,}\b)"
)
STAND_IN = "\ue000"  # From the private use area: no letter, digit or sign.

# Trying every rule at every letter is slow. These leap over the stretches in which none can match.
PAST_WORDS = r"(?:\p{L}*+[,.;]? )++(*SKIP)(*FAIL)"
PAST_LETTERS = r"(?:\p{L}+(?=https?:|ftp:|file:|www\.)|\p{L}+)(*SKIP)(*FAIL)"
PAST_PROSE = r"(?<=[\p{L} ])[\p{L} ]+(?=[\p{L} ])(*SKIP)(*FAIL)"

WORD_END = r"[\p{L}\p{M}\p{Nd}%)\]”\ue000]"
DATE = r"(?:\d\d? \p{Lu}\p{Ll}+ \d{4}|\p{Lu}\p{Ll}+ \d)"
CASED = r"[\p{Lu}\p{Ll}]"

# Spaces that no typesetter would leave.
STRAY = [
    rf"(?<={WORD_END}) (?=[,.](?:\s|$)(?!\.))",  # word , word
    r"(?<=\p{L}{2}-) (?=\p{Ll})(?!(?:and|or|to|nor|but|as|through|und|oder|bzw)\b)",  # bottom- up, not pre- and post-
    r"(?<=\() (?=[\p{L}\p{Nd}])|(?<=[\p{L}\p{Nd}.]) (?=\))",
]
# Spaces that some would leave, so they go only where a line has other stray ones.
LIKELY_STRAY = [rf"(?<={WORD_END}) (?=[:;?!](?:\s|$))", r"(?<=-) (?=-)"]

# Gaps that always have a space.
MISSING = [r"(?<=\p{Ll}{2}[,;])(?=\p{Ll}{2}|\p{Lu}\p{Ll})", r"(?<=\b\p{Ll}{3,30}[.?!])(?=\p{Lu}\p{Ll}+\b(?![.(]))"]
# Those that have one in prose, but not always in code or formulas: for lines that lack other spaces.
LIKELY_MISSING = [
    rf"(?<=[,;])(?={CASED})",
    r"(?<=\p{Ll}{2}[.:?!])(?=\p{Lu})",
    rf"(?<=[)])(?={CASED}{{2}})",
    r"(?<=\p{Ll}{2}[.,]?)(?=\((?!e?s\))[\p{L}\p{Nd}])",
]
# And for a line that has lost nearly all of them.
SQUASHED = [
    rf"(?<=[,;:%)\]?!”])(?={CASED})",
    r"(?<=\D[,;:]|[;)\]])(?=\d)",
    r"(?<=\d,)(?=\d{4}|\d\d?(?!\d))|(?<=\d{4},)(?=\d)",  # May 5,2010, where 5,201 is one number.
    r"(?<=\p{L}{2}\.|[\d)]\.)(?=\p{Lu})|(?<=\p{L}\.)(?=\p{L}{2}|\d)|(?<=\d\.)(?=\p{L})",
    r"(?<=[\p{L}\p{Nd},.;:!?%)])(?=[(\[“$£€#])",
    r"(?<=\p{Ll}\.?)(?=&(?!\w+;))|(?<=\p{Ll}\.?&)(?!\w+;)(?=\p{L})",  # Smith & Sons, but R&B and &amp;.
    r"(?<=\p{Ll})(?=[=–]\p{L})|(?<=\p{Ll}[=–])(?=\p{L})",  # Between words, most en dashes part clauses.
    rf"(?<=\d{{4}})(?=–{DATE})|(?<=\d{{4}}–)(?={DATE})",  # A range of whole dates.
    r"(?<=\p{Ll}{2})(?=['‘]\p{Lu}\p{Ll})",  # An opening quote.
    r"(?<=\p{Ll}s['’])(?=\p{L}{2})",  # The players'union.
]


def hide_addresses(text: str) -> tuple[str, Callable[[str], str]]:
    """The text with a stand-in for each URL, address, path or identifier, and how to put them back."""
    finder = pattern(f"{PAST_WORDS}|{STAND_IN}|{ADDRESS}|{PAST_LETTERS}")
    hidden = finder.findall(text)
    if not hidden:
        return text, str
    return finder.sub(STAND_IN, text), lambda line: "".join(
        part + address for part, address in zip(line.split(STAND_IN), [*hidden, ""], strict=True)
    )


def mend_punctuation(line: str, lacks_spaces: bool, squashed: bool, has_stray: bool) -> str:
    stray, missing = STRAY + LIKELY_STRAY * has_stray, MISSING + LIKELY_MISSING * lacks_spaces + SQUASHED * squashed
    for rules, space in (stray, ""), (missing, " "):
        line = pattern("|".join([PAST_PROSE, *rules])).sub(space, line)
    return _space_quotes(line) if squashed and line.count('"') % 2 == 0 else line


def _space_quotes(line: str) -> str:
    """A straight quote opens and closes by turns."""
    parts = line.split('"')
    for k in range(0, len(parts), 2):
        if k and pattern(r"[\p{L}\p{Nd}(]").match(parts[k]):
            parts[k] = " " + parts[k]
        if k + 1 < len(parts) and pattern(r"[\p{L}\p{Nd},.;:)]").fullmatch(parts[k][-1:]):
            parts[k] += " "
    return '"'.join(parts)
