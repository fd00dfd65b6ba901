"""Rewrites the spellings of LLVM 9 to 18 that LLVM upgrades in bitcode but not in text."""

import re

_STRING = r'"[^"\n]*"'
_TOKEN = re.compile(rf"{_STRING}|[(),\[\]{{}}<>]")
# Up to LLVM 11 these took their type from the pointer.
_UNTYPED = re.compile(rf"{_STRING}|(?<= )(sret|byval|inalloca)(?=[ ,)])")
_OLD_INRANGE = re.compile(rf"({_STRING})|(?<=, )inrange (?=i\d)")
_POINTER = re.compile(r"(.*?)(?: addrspace\(\d+\))?\*[^*]*$")


def upgrade_text(text: str) -> str:
    return "\n".join(map(_upgrade_line, text.split("\n")))


def _upgrade_line(line: str) -> str:
    if "inrange " in line:
        # The marker only promises something, so dropping it is safe.
        line = _OLD_INRANGE.sub(lambda match: match[1] or "", line)
    if " sret" in line or " byval" in line or " inalloca" in line:
        line = _UNTYPED.sub(_add_pointee, line)
    return line


def _add_pointee(attribute: re.Match[str]) -> str:
    if attribute[1] is None:
        return attribute[0]
    pointer = _POINTER.match(_last_argument(attribute.string[: attribute.start()]))
    return f"{attribute[1]}({pointer[1].strip()})" if pointer else attribute[0]


def _last_argument(prefix: str) -> str:
    starts = [0]
    for token in _TOKEN.finditer(prefix):
        if token[0] in "([{<":
            starts.append(token.end())
        elif token[0] in ")]}>" and len(starts) > 1:
            starts.pop()
        elif token[0] == ",":
            starts[-1] = token.end()
    return prefix[starts[-1] :]
