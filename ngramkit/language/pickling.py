"""How models, segmenters and spellers reach a worker process: as a path and their options."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NoReturn

from ngramkit.errors import NgramkitError


def unpickled(reopen: Callable[..., Any], *arguments: Any) -> Any:
    """What `reopen` makes of the arguments, made once in each worker however many tasks name it."""
    if arguments and isinstance(arguments[0], Unavailable):
        return arguments[0]
    try:
        return _made_once(reopen, *arguments)
    except NgramkitError as error:
        return Unavailable(str(error))


@lru_cache(maxsize=16)
def _made_once(reopen: Callable[..., Any], *arguments: Any) -> Any:
    return reopen(*arguments)


class Unavailable:
    """Stands in for what could not be reopened, and says why at any call.

    An error raised while unpickling would kill a pool's worker, and leave its parent waiting for ever.
    """

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def __getattr__(self, name: str) -> Callable[..., NoReturn]:
        if name.startswith("_"):
            raise AttributeError(name)
        return self.refuse

    def refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise NgramkitError(self._reason)
