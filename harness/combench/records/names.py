"""The names of files and functions are bytes, and the tables hold only UTF-8."""


def escape_bytes(name: str) -> str:
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")
