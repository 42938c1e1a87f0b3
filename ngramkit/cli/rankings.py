"""The lines of `segment --top` and `segment --json`. They are made a column at a time, for speed."""

from collections.abc import Iterator
from functools import lru_cache
from json.encoder import encode_basestring as quoted

import numpy as np

from ngramkit.batches import grouped
from ngramkit.cli.common import json_numbers
from ngramkit.segmentation.alternatives import Alternatives
from ngramkit.segmentation.search import spaced_lines


def tabbed_lines(answers: Alternatives) -> Iterator[str]:
    pairs = zip(_spaced(answers).splitlines(), answers.probabilities.tolist(), strict=True)
    cells = [f"{words}\t{probability:.3g}" if words else "" for words, probability in pairs]
    return map("\t".join, grouped(cells, answers.by_text()))


def json_lines(answers: Alternatives, urls: Iterator[str] | None) -> Iterator[str]:
    """With `urls`, each line begins with what its text was read from."""
    fields, bounds = _json_fields(answers), answers.by_text().tolist()
    for k, text in enumerate(map(quoted, answers.texts.to_list())):
        url = f'"url": {quoted(next(urls))}, ' if urls else ""
        first, stop = bounds[k], bounds[k + 1]
        others = "{" + "}, {".join(fields[first + 1 : stop]) + "}" if stop > first + 1 else ""
        yield f'{{{url}"text": {text}, {fields[first]}, "others": [{others}]}}'


def _json_fields(answers: Alternatives) -> list[str]:
    """A word has no character that JSON escapes."""
    words = [f'"{line}"' if line else "" for line in _spaced(answers).replace(" ", '", "').splitlines()]
    template = "".join(map(_spans_template, np.diff(answers.found.offsets).tolist()))
    spans = (template % tuple(answers.spans().reshape(-1).tolist())).splitlines()
    columns = words, spans, json_numbers(answers.scores.tolist()), json_numbers(answers.probabilities.tolist())
    return [
        f'"words": [{words}], "offsets": [{spans}], "score": {score}, "probability": {probability}'
        for words, spans, score, probability in zip(*columns, strict=True)
    ]


@lru_cache
def _spans_template(words: int) -> str:
    return ", ".join(["[%d, %d]"] * words) + "\n"


def _spaced(answers: Alternatives) -> str:
    return spaced_lines(answers.texts.data, answers.found).tobytes().decode()
