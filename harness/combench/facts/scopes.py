"""Which of the alias scopes that inlining declared are still in use."""

from combench.ir.metadata import Nodes
from combench.ir.values import Instruction


class ScopeUses:
    def __init__(self, nodes: Nodes, instructions: list[Instruction]) -> None:
        self._nodes = nodes
        self._instructions = instructions
        self._used: set[str] | None = None

    def is_idle(self, declaration: Instruction) -> bool:
        """A scope tells accesses apart only if some are in it and some are `!noalias` with it."""
        if self._used is None:
            self._used = self._named_by("alias.scope") & self._named_by("noalias")
        return self._used.isdisjoint(self._nodes.elements(declaration.operands[0].text))

    def _named_by(self, kind: str) -> set[str]:
        lists = {instruction.attachments.get(kind) for instruction in self._instructions}
        return {scope for node in lists for scope in self._nodes.elements(node)}
