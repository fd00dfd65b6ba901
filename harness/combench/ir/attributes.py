"""What attributes say of a parameter, a result or a function."""

from __future__ import annotations

import re
from typing import Final

from combench.ir import effects

_ATTRIBUTE: Final = re.compile(
    r'"[^"]*"(?:="[^"]*")?|align \d+|[\w-]+(?:\((?:"[^"]*"|[^()"]|\([^()]*\))*\))?'
)
_ACCESS: Final = {
    "none": 0,
    "read": effects.READS,
    "write": effects.WRITES,
    "readwrite": effects.READS | effects.WRITES,
}


def split_attributes(text: str) -> dict[str, str]:
    """Each attribute's name, with its argument or an empty string."""
    found: dict[str, str] = {}
    for attribute in _ATTRIBUTE.findall(text):
        if attribute.startswith('"'):
            name, _, argument = attribute.partition("=")
        elif attribute.startswith("align "):
            name, _, argument = attribute.partition(" ")
        else:
            name, _, argument = attribute.removesuffix(")").partition("(")
        found[name] = argument
    return found


class Promises:
    """What is promised of one value, by attributes or by a load's metadata. Immutable."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.names = split_attributes(text)
        self._additions: dict[str, Promises] = {}
        self.nonnull = "nonnull" in self.names
        self.noundef = "noundef" in self.names
        self.noalias = "noalias" in self.names
        self.alignment = int(self.names.get("align", "1"))
        self.dereferenceable = int(self.names.get("dereferenceable", "0"))
        # The value lies in [low, high), which may wrap around. Equal bounds promise nothing.
        self.low = 0
        self.high = 0
        if "range" in self.names:
            low, high = self.names["range"].partition(" ")[2].split(", ")
            self.low, self.high = _bound(low), _bound(high)
        self.has_range = self.low != self.high

    def without(self, name: str) -> Promises:
        kept = [
            attribute
            for attribute in _ATTRIBUTE.findall(self.text)
            if name not in split_attributes(attribute)
        ]
        return promises(" ".join(kept))

    def adding(self, attribute: str) -> Promises:
        """These promises with `attribute`, which replaces any of its name."""
        found = self._additions.get(attribute)
        if found is None:
            rest = self.without(next(iter(split_attributes(attribute)))).text
            self._additions[attribute] = found = promises(f"{rest} {attribute}".lstrip())
        return found

    def joined(self, other: Promises) -> Promises:
        """Both sets, where those of `self` take precedence."""
        if not self.text or not other.text:
            return self if self.text else other
        return promises(f"{other.text} {self.text}")


def _bound(text: str) -> int:
    return -1 if text == "true" else 0 if text == "false" else int(text)


_PROMISES: Final[dict[str, Promises]] = {}


def promises(text: str) -> Promises:
    found = _PROMISES.get(text)
    if found is None:
        _PROMISES[text] = found = Promises(text)
    return found


NO_PROMISES: Final = promises("")


class Behaviour:
    """What a function's or a call's attributes allow it to do. Immutable."""

    def __init__(self, names: dict[str, str]) -> None:
        self.names = names
        accesses = {"": effects.READS | effects.WRITES}
        if "memory" in names:
            accesses[""] = 0
            for part in names["memory"].split(", "):
                location, _, access = part.rpartition(": ")
                accesses[location] = _ACCESS[access]
        self.argument_access = accesses.get("argmem", accesses[""])
        # To memory that the module can reach other than through the arguments.
        self.other_access = accesses[""] | accesses.get("errnomem", 0)
        self.effects = 0
        for bits in accesses.values():
            self.effects |= bits
        modes = [names.get(f'"denormal-fp-math{suffix}"', "ieee") for suffix in ("", "-f32")]
        self.keeps_subnormals = all(mode.strip('"') in ("ieee", "ieee,ieee") for mode in modes)
        if "nounwind" not in names:
            self.effects |= effects.THROWS
        if "willreturn" not in names:
            self.effects |= effects.DIVERGES


ANY_BEHAVIOUR: Final = Behaviour({})
