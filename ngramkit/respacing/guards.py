"""What `respace` never changes, whatever it has learned: text that it cannot read, addresses, code and tables."""

from ngramkit.arrays import Array
from ngramkit.native.jit import helper
from ngramkit.respacing.characters import CAPITAL, DIGIT, FOREIGN, MARGIN, MARK, SMALL
from ngramkit.tokens.code import end_of_code_span

DOT, COLON, SLASH, BACKSLASH, UNDERSCORE, AT_SIGN, HASH_SIGN, TILDE, HYPHEN = b".:/\\_@#~-"
OPEN_PARENTHESIS, CLOSE_PARENTHESIS, OPEN_BRACE, SEMICOLON, DOLLAR, GREATER = b"(){;$>"
AMPERSAND, BAR, EQUALS, EXCLAMATION_MARK, PLUS, SMALL_A, SMALL_F = b"&|=!+af"
SHORTEST_SENTENCE, SHORTEST_HASH, INDENT = 30, 12, 4  # Characters.
FEWEST_IN_TABLE = 3  # Numbers in a row.
FEWEST_ACCENTED, ACCENTED_SHARE = 3, 0.3  # Of a line's words. Names account for fewer.


@helper
def is_in_another_alphabet(line: Array, stop: int) -> bool:
    """Whether most of its letters are of another script, or many of its words have accents that the model lacks."""
    foreign = own = words = accented_words = 0
    is_accented = False
    for i in range(MARGIN, stop):
        here = line[i]
        foreign += here.kind == FOREIGN and line[i - 1].kind in (FOREIGN, MARK) and not here.is_spaced
        own += here.kind > FOREIGN
        is_accented |= here.is_unusual and here.kind != FOREIGN
        if line[i + 1].is_spaced:
            words, accented_words, is_accented = words + 1, accented_words + is_accented, False
    is_other: bool = foreign > own or (accented_words >= FEWEST_ACCENTED and accented_words >= ACCENTED_SHARE * words)
    return is_other


@helper
def is_line_of_code(line: Array, stop: int) -> bool:
    """Whether it opens with a prompt, ends as a statement does, or has an option or an operator that prose lacks.

    On an indented line, any equals sign or underscore will do.
    """
    first, second, last = line[MARGIN], line[MARGIN + 1], line[stop - 1].point
    is_code = first.point == DOLLAR and second.is_spaced and second.kind == SMALL
    is_code |= first.point == second.point == GREATER
    is_indented = first.start >= line[0].start + INDENT
    is_code |= last == OPEN_BRACE or (last == SEMICOLON and line[stop - 2].point == CLOSE_PARENTHESIS)
    for i in range(MARGIN, stop):
        is_code |= is_indented and line[i].point in (EQUALS, UNDERSCORE)
        if line[i].is_spaced and line[i].kind < DIGIT and not line[i + 1].is_spaced:
            one, other, after = line[i].point, line[i + 1].point, line[i + 2]
            is_operator = one == other and one in (AMPERSAND, BAR)
            is_operator |= other == EQUALS and one in (EQUALS, EXCLAMATION_MARK, PLUS)
            is_option = one == other == HYPHEN and after.kind == SMALL
            is_code |= is_operator if after.is_spaced else is_option
    return bool(is_code)


@helper
def guard_spans(text: Array, line: Array, stop: int) -> None:
    """Fix the gaps in and beside each address, and those in backticks, in foreign words and in rows of one sign."""
    first, code_end, end = MARGIN, 0, line[stop].start
    for i in range(MARGIN, stop):
        here, before = line[i], line[i - 1]
        if i > MARGIN and before.kind < DIGIT and here.start >= code_end:
            code_end = end_of_code_span(text, max(before.start, code_end), here.start, end, code_end)
        repeats_sign = here.kind < DIGIT and here.point == before.point and not here.is_spaced
        repeats_sign |= here.point == line[i + 1].point == PLUS and not here.is_spaced
        is_prefix = here.is_spaced and line[i + 1].point == HYPHEN and min(here.kind, line[i + 2].kind) >= SMALL
        is_prefix &= not (line[i + 1].is_spaced or line[i + 2].is_spaced)  # As in e-mail.
        here.is_fixed |= here.start < code_end or repeats_sign or is_prefix or _is_in_foreign_word(line, i)
        if line[i + 1].is_spaced:
            if _is_address(line, first, i + 1) or _is_identifier(line, first, i + 1) or _is_hash(line, first, i + 1):
                _fix(line, first, i + 2)
            first = i + 1


@helper
def guard_tables(line: Array, stop: int) -> None:
    """Fix the gaps among several numbers or codes in a row, or two alone on a line. Joined, they would be lost."""
    table, word, numbers = MARGIN, MARGIN, 0
    for end in range(MARGIN + 1, stop + 1):
        if not line[end].is_spaced:
            continue
        numbers = numbers + 1 if DIGIT in (line[word].kind, line[end - 1].kind) else 0
        if numbers >= FEWEST_IN_TABLE or (numbers > 1 and table == MARGIN and end == stop):
            _fix(line, table + 1, end)
            table = end - 1
        word, table = end, (table if numbers else end)


@helper
def _fix(line: Array, first: int, stop: int) -> None:
    for i in range(first, stop):
        line[i].is_fixed = True


@helper
def _is_in_foreign_word(line: Array, i: int) -> bool:
    """One such letter, or two, may be a formula's."""
    if line[i].kind != FOREIGN or line[i - 1].kind not in (FOREIGN, MARK):
        return False
    has_third: bool = FOREIGN in (line[i - 2].kind, line[i + 1].kind)
    return has_third


@helper
def _is_address(line: Array, first: int, stop: int) -> bool:
    """Whether a run without spaces is a URL, a host name, an e-mail address, a path, a tag or a name in a program."""
    has_sure_sign = has_dotted_name = False
    slashes = 0
    for i in range(first, stop - 1):
        point, before, after = line[i].point, line[i - 1], line[i + 1]
        if line[i].kind >= DIGIT:
            continue
        opens, is_inside = i == first or before.kind < DIGIT, after.kind >= DIGIT
        slashes += point == SLASH and is_inside
        has_sure_sign |= point in (UNDERSCORE, AT_SIGN, BACKSLASH) and is_inside
        has_sure_sign |= point == HASH_SIGN and opens and after.kind >= SMALL
        has_sure_sign |= point == SLASH and opens and i + 2 < stop and after.kind == line[i + 2].kind == SMALL
        has_sure_sign |= point == COLON and after.point in (SLASH, COLON)
        has_sure_sign |= point == OPEN_PARENTHESIS and after.point == CLOSE_PARENTHESIS
        is_dotted = point == DOT and first + 2 <= i < stop - 2 and before.kind >= DIGIT
        has_dotted_name |= is_dotted and after.kind == SMALL and line[i + 2].kind >= DIGIT
    is_sentence = line[first].kind == CAPITAL and stop - first >= SHORTEST_SENTENCE  # One that has lost its spaces.
    return has_sure_sign or ((has_dotted_name or slashes > 1) and not is_sentence)


@helper
def _is_identifier(line: Array, first: int, stop: int) -> bool:
    """Whether a run is like `getUserName`, `size=2` or `-x`. With one hump it may be `inLondon`, and is not guarded."""
    humps, is_argument = 0, False
    for i in range(first + 1, stop):
        follows_dot = line[i - 1].point == DOT and line[first].kind == SMALL
        humps += line[i].kind == CAPITAL and (line[i - 1].kind == SMALL or follows_dot)
        is_argument |= line[i].point == EQUALS and i >= first + 3 and line[i - 3].kind == line[i - 1].kind == SMALL
    is_option = stop == first + 2 and line[first].point == HYPHEN and line[first + 1].kind == SMALL
    is_whole_line = first == MARGIN and line[stop].point == 0
    may_be_squashed = line[first].kind == CAPITAL and (is_whole_line or stop - first >= SHORTEST_SENTENCE)
    return bool(is_option or ((humps > 1 or is_argument) and not may_be_squashed))


@helper
def _is_hash(line: Array, first: int, stop: int) -> bool:
    """Whether a long run has digits, and is hexadecimal or goes from one kind of character to another all the time."""
    if stop - first < SHORTEST_HASH:
        return False
    digits = hexadecimal = switches = 0
    for i in range(first, stop):
        digits += line[i].kind == DIGIT
        hexadecimal += SMALL_A <= line[i].point <= SMALL_F
        switches += line[i].kind != line[i - 1].kind and min(line[i].kind, line[i - 1].kind) >= DIGIT
    is_hexadecimal = hexadecimal > 1 and 5 * (digits + hexadecimal) >= 4 * (stop - first)
    return digits > 0 and (is_hexadecimal or 2 * switches >= stop - first)
