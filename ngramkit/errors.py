"""The one error that users see."""


class NgramkitError(Exception):
    """A fault that the user can mend. Its message is one line: the file, the place and the remedy."""


def first_line(error: BaseException) -> str:
    """A library's account of an error, cut to fit inside one of our messages."""
    return (str(error).strip() or type(error).__name__).splitlines()[0][:200].rstrip(".")
