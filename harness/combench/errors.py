"""The one error that users see without a traceback."""


class InputError(Exception):
    """Bad usage or input. The message names the thing, the cause and the way out."""
