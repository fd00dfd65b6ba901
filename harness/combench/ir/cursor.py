"""A position in one line of LLVM's printed text, with its tokens."""

import re
from typing import Final

from combench.errors import InputError

NAME: Final = r'(?:"[^"]*"|[-\w$.]+)'

_TOKEN: Final = re.compile(rf'[%@!#$]{NAME}?|c?"[^"]*"|[-+\w.]+|.?')
_BRACKET_OR_STRING: Final = re.compile(r'"[^"]*"|[][(){}<>]')
_COMMA_BRACKET_OR_STRING: Final = re.compile(rf",|{_BRACKET_OR_STRING.pattern}")


def split_list(text: str) -> tuple[list[str], str]:
    """The items of an open list, with their spaces, and the rest from its closing bracket on."""
    items: list[str] = []
    start = depth = 0
    for match in _COMMA_BRACKET_OR_STRING.finditer(text):
        found = match.group()
        depth += int(found in "([{<") - int(found in ")]}>")
        if depth < 0 or (depth == 0 and found == ","):
            items.append(text[start : match.start()])
            start = match.end()
        if depth < 0:
            return items, text[match.start() :]
    return [], text


class Cursor:
    """`token` is the next token, and it starts at `position`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.token = ""
        self.passed = 0  # where the last token that was taken ends
        self.move_to(0)

    def move_to(self, position: int) -> None:
        self.passed = position
        while self.text.startswith(" ", position):
            position += 1
        match = _TOKEN.match(self.text, position)
        assert match is not None
        self.position = position
        self.token = match.group()

    def take(self) -> str:
        token = self.token
        if not token:
            raise self.error("more")
        self.move_to(self.position + len(token))
        return token

    def accept(self, token: str) -> bool:
        if self.token != token:
            return False
        self.take()
        return True

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.error(f"`{token}`")

    def at(self, text: str) -> bool:
        return self.text.startswith(text, self.position)

    def skip_group(self) -> None:
        """Pass the bracket at the cursor and all up to its partner."""
        depth = 0
        for match in _BRACKET_OR_STRING.finditer(self.text, self.position):
            found = match.group()
            if found in "([{<":
                depth += 1
            elif found in ")]}>":
                depth -= 1
                if depth == 0:
                    self.move_to(match.end())
                    return
        raise self.error("a closing bracket")

    def skip_word(self) -> None:
        """Pass a word, and its argument if one is joined to it: `range(i8 0, 2)`, `"a"="b"`."""
        self.take()
        if self.position == self.passed:
            if self.token == "(":
                self.skip_group()
            elif self.accept("="):
                self.take()

    def since(self, start: int) -> str:
        """The text of the tokens taken from `start` on."""
        return self.text[start : self.passed]

    def rest(self) -> str:
        return self.text[self.passed :]

    def error(self, wanted: str) -> InputError:
        near = self.text[max(0, self.position - 60) : self.position + 60].strip()
        return InputError(f"this is not LLVM's printed text: expected {wanted} in `{near}`")
