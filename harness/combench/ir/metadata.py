"""Metadata: the module's numbered nodes, and what is attached to an instruction."""

from __future__ import annotations

import re
from typing import Final

from combench.ir.attributes import Promises, promises

_ATTACHMENT: Final = re.compile(r", !(\S+) (!\d+|!\w*[({].*?[)}](?=, ![a-zA-Z]|$))")
_ELEMENT: Final = re.compile(r'(?:"[^"]*"|[^,"])+')

# What a select's metadata says of its condition, and so of any other select on that condition.
CONDITION_KINDS: Final = ("prof", "unpredictable")


class Nodes:
    """A module's metadata nodes, split into elements on demand."""

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        self._elements: dict[str, list[str]] = {}

    def elements(self, node: str) -> list[str]:
        """The elements of the tuple that `node` names or spells out; none for any other node."""
        found = self._elements.get(node)
        if found is None:
            text = self.texts.get(node, node).removeprefix("distinct ")
            body = text[2:-1] if text.startswith("!{") else ""
            self._elements[node] = found = [part.strip() for part in _ELEMENT.findall(body)]
        return found


class Attachments:
    """An instruction's metadata by kind, without its debug location. Immutable."""

    def __init__(self, nodes: dict[str, str]) -> None:
        self.nodes = nodes
        self.text = "".join([f", !{kind} {node}" for kind, node in nodes.items()])

    def get(self, kind: str) -> str:
        return self.nodes.get(kind, "")

    def only(self, kinds: tuple[str, ...]) -> Attachments:
        if not self.text:
            return self
        return Attachments({kind: node for kind, node in self.nodes.items() if kind in kinds})

    def shared_with(self, other: Attachments) -> Attachments:
        """What holds for an instruction that stands for both."""
        if self.text == other.text:
            return self
        return Attachments({k: node for k, node in self.nodes.items() if other.get(k) == node})

    def with_weights_swapped(self, nodes: Nodes) -> Attachments:
        """For a branch or select whose two ways change places."""
        weights = nodes.elements(self.get("prof")) if self.text else []
        if len(weights) < 3:
            return self
        swapped = ", ".join([*weights[:-2], weights[-1], weights[-2]])
        return Attachments({**self.nodes, "prof": "!{" + swapped + "}"})

    def branch_weights(self, nodes: Nodes) -> list[int]:
        elements = nodes.elements(self.get("prof"))
        if elements[:1] != ['!"branch_weights"']:
            return []
        return [int(text[4:]) % 2**32 for text in elements if text.startswith("i32 ")]

    def promises(self, nodes: Nodes) -> Promises:
        """What a load's or call's metadata promises of its result."""
        spelled: list[str] = [kind for kind in ("nonnull", "noundef") if kind in self.nodes]
        bounds = nodes.elements(self.get("range"))
        if len(bounds) == 2:
            spelled.append(f"range({bounds[0]}, {bounds[1].partition(' ')[2]})")
        for amount in nodes.elements(self.get("align")):
            spelled.append(f"align {amount.partition(' ')[2]}")
        for amount in nodes.elements(self.get("dereferenceable")):
            spelled.append(f"dereferenceable({amount.partition(' ')[2]})")
        return promises(" ".join(spelled))


NO_ATTACHMENTS: Final = Attachments({})


def read_attachments(text: str) -> Attachments:
    return Attachments(dict(_ATTACHMENT.findall(text))) if text else NO_ATTACHMENTS
