"""Code between backticks, which neither `correct` nor `respace` may touch."""

from ngramkit.arrays import Array
from ngramkit.native.jit import helper
from ngramkit.strings import NEWLINE

BACKTICK, BLANK = b"` "


@helper
def end_of_code_span(text: Array, start: int, end: int, stop: int, otherwise: int) -> int:
    """Where the span ends that backticks in `text[start:end]` open, if the line closes it."""
    at = start
    while at < end:
        if text[at] == BACKTICK:
            while at < stop and text[at] == BACKTICK:
                at += 1
            closing = at
            while closing < stop and text[closing] != BACKTICK and text[closing] != NEWLINE:
                closing += 1
            if closing < stop and text[closing] == BACKTICK and text[closing - 1] != BLANK:
                while closing < stop and text[closing] == BACKTICK:
                    closing += 1
                otherwise = at = closing
        else:
            at += 1
    return otherwise
