"""The store and the path that a URL names."""

import re
from functools import lru_cache
from urllib.parse import unquote

from ngramkit.errors import NgramkitError, first_line
from ngramkit.storage.stores import Store

# A key may hold a slash, so the part before an @ is read first.
URL = re.compile(
    r"(?s)(?P<scheme>[^:]+):(?P<slashes>/{0,2})"
    r"(?P<user>[^/@:]*:(?!\d+/)[^@]*@|[^/@]*@)?(?P<host>[^/?]*)(?P<path>[^?]*)\??(?P<query>.*)"
)
REMEDY = "use s3://, gs://, abfs://, hdfs://, https://, hf:// or a local path"


def opened_url(text: str) -> tuple[str, str, Store]:
    """The path, what to print before it, and the store. No message holds the URL's keys or options."""
    from ngramkit.storage.buckets import BucketStore

    url = URL.match(text)
    assert url, "it has a scheme"
    scheme, authority, path = url["scheme"].lower(), (url["user"] or "") + url["host"], unquote(url["path"]).rstrip("/")
    shown = f"{scheme}:{url['slashes']}{url['host']}{path}"
    if scheme == "dbfs":
        raise NgramkitError(f"{shown}: only Spark's JVM opens dbfs:; use /dbfs/{(url['host'] + path).lstrip('/')}")
    try:
        if scheme == "file" or url["slashes"] != "//":
            raise ValueError(scheme)
        store = _store(re.sub("^s3[an]$", "s3", scheme), authority, url["query"])
        root = store.root if isinstance(store, BucketStore) else ""
    except (OSError, ValueError, ImportError, AttributeError) as error:
        # Arrow quotes the URL that it cannot parse, keys and all.
        reason = first_line(error) if isinstance(error, OSError) else "it is not a URL that can be opened"
        raise NgramkitError(f"{shown}: {reason}; {REMEDY}") from None
    if root or scheme.startswith("abfs"):
        return (root + path).lstrip("/"), f"{scheme}://", store
    return path, f"{scheme}://{url['host']}", store


@lru_cache(maxsize=64)
def _store(scheme: str, authority: str, query: str) -> Store:
    if scheme in ("http", "https"):
        from ngramkit.storage.web import WebStore

        return WebStore(f"{scheme}://{authority}", query)
    from ngramkit.storage.buckets import BucketStore

    return BucketStore(scheme, authority, query)
