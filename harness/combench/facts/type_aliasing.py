"""Type-based alias analysis, from the `!tbaa` tags that a front end puts on accesses."""

from combench.ir.metadata import Nodes


class TypeAliasing:
    def __init__(self, nodes: Nodes) -> None:
        self._nodes = nodes
        self._answers: dict[str, bool] = {}

    def may_alias(self, first_tag: str, second_tag: str) -> bool:
        if not first_tag or not second_tag or first_tag == second_tag:
            return True
        key = first_tag + second_tag
        answer = self._answers.get(key)
        if answer is None:
            self._answers[key] = answer = self._decide(first_tag, second_tag)
        return answer

    def _decide(self, first_tag: str, second_tag: str) -> bool:
        # A tag is the outermost type, the accessed type, and the offset of the one in the other.
        first, second = self._nodes.elements(first_tag), self._nodes.elements(second_tag)
        if not self._is_path_tag(first) or not self._is_path_tag(second):
            return True
        ancestors = self._ancestors(first[1])
        common = [node for node in self._ancestors(second[1]) if node in ancestors]
        if not common:
            return True
        for outer, inner in ((first, second), (second, first)):
            if outer[0] == outer[1] == common[0]:
                return True
            offset = self._offset_within(outer, inner[0])
            if offset is not None:
                is_whole = inner[0] == inner[1] or outer[1] == inner[0]
                return is_whole or offset == _number(inner[2])
        return False

    def _is_path_tag(self, tag: list[str]) -> bool:
        """Whether this is the format that clang writes by default."""
        return len(tag) >= 3 and "".join(self._nodes.elements(tag[0])[:1]).startswith('!"')

    def _ancestors(self, node: str) -> list[str]:
        chain: list[str] = []
        while node not in chain:
            chain.append(node)
            elements = self._nodes.elements(node)
            if len(elements) > 1:
                node = elements[1]
        return chain

    def _offset_within(self, tag: list[str], wanted: str) -> int | None:
        """Follow the fields that `tag` goes through. Its offset in `wanted`, if it meets that."""
        node, offset = tag[0], _number(tag[2])
        seen: list[str] = []
        while node != wanted:
            elements = self._nodes.elements(node)
            if len(elements) < 2 or node in seen:
                return None
            seen.append(node)
            node, start = elements[1], 0
            for index in range(2, len(elements), 2):
                if _number(elements[index]) <= offset:
                    node, start = elements[index - 1], _number(elements[index])
            offset -= start
        return offset


def _number(element: str) -> int:
    return int(element.partition(" ")[2])
