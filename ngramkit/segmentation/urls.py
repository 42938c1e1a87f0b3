"""The part of a URL or a host name that holds its words."""

import re
from contextlib import suppress
from functools import cache
from urllib.parse import unquote

from publicsuffixlist import PublicSuffixList

# `urlsplit` needs a scheme to find the host, and refuses some of what a crawl holds.
URL = re.compile(r"(?is)(?:(?:[a-z][a-z0-9+.-]*:)?//(?:[^/?#]*@)?|mailto:)?(?P<host>[^/?#]*)(?P<rest>.*)")
PORT = re.compile(r":\d{0,5}$")
WWW, PUNYCODE = re.compile(r"(?i)www\d?"), "xn--"
LONGEST_LABEL, MOST_SUFFIX_LABELS = 63, 8


def readable(url: str) -> str:
    """It without its scheme, credentials, `www`, public suffix and port, and with its escapes decoded."""
    parts = URL.fullmatch(url.strip())
    assert parts  # Every part may be empty.
    labels = [*map(_decoded, unquote(PORT.sub("", parts["host"])).rstrip(".").split("."))]
    suffix = _suffixes().publicsuffix(".".join(labels[-MOST_SUFFIX_LABELS:])) if len(labels) > 1 else None
    if suffix:
        labels = labels[: -len(suffix.split("."))] or labels[:1]  # Some sites, as gov.uk, are a suffix themselves.
    if len(labels) > 1 and WWW.fullmatch(labels[0]):
        labels = labels[1:]
    return ".".join(labels) + unquote(parts["rest"])


def _decoded(label: str) -> str:
    if label[: len(PUNYCODE)].lower() == PUNYCODE and len(label) <= LONGEST_LABEL:
        with suppress(UnicodeError):
            return label[len(PUNYCODE) :].lower().encode("ascii").decode("punycode")
    return label


@cache
def _suffixes() -> PublicSuffixList:
    """The registries' own. One that a company runs, such as github.io, is a name."""
    return PublicSuffixList(accept_unknown=False, only_icann=True)
