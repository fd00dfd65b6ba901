"""Keeps users' text, such as function names and paths, as text in each format."""

import re

_LATEX = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        # After a row's `\\`, a bare bracket or star would be read as its argument.
        **{character: "{" + character + "}" for character in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# An underscore inside a word starts no emphasis, and escaping it would only hinder searches.
_MARKDOWN = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
# The place for a backslash in a line that would start a heading, a list or a rule.
_BLOCK_MARKER = re.compile(r"^(?:\d+(?=[.)](?: |$))|(?=#+(?: |$)|[-+] |[-+]+$))")


def printable(text: str) -> str:
    """Spell out line breaks and the codes that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def markdown(text: str) -> str:
    escaped = _MARKDOWN.sub(r"\\\g<0>", printable(text)).translate(_ENTITIES)
    # An arrow closes no tag, since none can open, and is easier to read in the source.
    return escaped.replace(" -&gt; ", " -> ")


def markdown_line(text: str) -> str:
    """For text that begins a paragraph or a list item, as a run's path begins a note."""
    return _BLOCK_MARKER.sub(r"\g<0>\\", markdown(text).lstrip(" "), count=1)


def latex(text: str) -> str:
    return printable(text).translate(_LATEX)


def spreadsheet(text: str) -> str:
    """Put the customary apostrophe before what a spreadsheet would run as a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
