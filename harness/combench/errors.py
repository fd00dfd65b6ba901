"""The one error that users see without a traceback."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Bad usage or input. The message names the thing, the cause and the way out."""


@contextmanager
def about(thing: object) -> Iterator[None]:
    """Put the name of `thing` before the cause in an `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{thing}: {error}") from None


@contextmanager
def explain_os_errors() -> Iterator[None]:
    """Turn what the system refuses, such as a write to a full disk, into an `InputError`."""
    try:
        yield
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        message = f"{place}{error.strerror or error}."
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            message += (
                "\nThe disk is full. Free some space (`combench corpus clear` empties the cache, "
                "and COMBENCH_CACHE moves it), then continue a run with --resume."
            )
        raise InputError(message) from error
