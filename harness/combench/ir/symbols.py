"""Global variables and functions as a function's body sees them, and calls of them."""

from __future__ import annotations

from typing import Final

from combench.ir import effects
from combench.ir.attributes import ANY_BEHAVIOUR, NO_PROMISES, Behaviour, Promises
from combench.ir.types import Type

# The linker may choose another definition over one with such a linkage.
_INTERPOSABLE: Final = ("weak", "linkonce", "common", "extern_weak")
_BOUND_LOCALLY: Final = ("dso_local", "internal", "private", "hidden", "protected")


class Symbol:
    def __init__(self, name: str) -> None:
        self.name = name  # as printed, without the `@`
        self.keywords: list[str] = []
        # Under `-fsemantic-interposition`, the loader may replace whatever is not bound locally.
        self.needs_local_binding = False
        self.alignment = 1
        # Of a variable:
        self.value_type: Type | None = None
        self.initializer = ""
        # Of a function:
        self.return_type: Type | None = None
        self.result = NO_PROMISES
        self.parameter_types: list[Type] = []
        self.parameters: list[Promises] = []
        self.behaviour = ANY_BEHAVIOUR

    def is_object(self) -> bool:
        """Whether it is a variable or a function: no alias, which may share their address."""
        return self.value_type is not None or self.return_type is not None

    def is_interposable(self) -> bool:
        if self.needs_local_binding and not any(word in _BOUND_LOCALLY for word in self.keywords):
            return True
        return any(keyword in _INTERPOSABLE for keyword in self.keywords)

    def may_be_null(self) -> bool:
        return "extern_weak" in self.keywords or not self.is_object()

    def is_constant(self) -> bool:
        return "constant" in self.keywords

    def has_fixed_content(self) -> bool:
        return (
            self.is_constant()
            and self.initializer != ""
            and not self.is_interposable()
            and "externally_initialized" not in self.keywords
        )


class CallSite:
    """All of a call but its operands, which are its arguments, its bundles' and its callee.

    Calls of one spelling share one, so it is copied and never changed.
    """

    def __init__(self, head: str, arguments: list[Promises], callee: Symbol | None) -> None:
        self.head = head  # up to the callee: `tail call fastcc noundef i32`
        self.arguments = arguments
        # Set only for a direct call that agrees with its callee's type.
        self.callee = callee
        self.name = "" if callee is None else callee.name
        self.intrinsic = _intrinsic_family(self.name)
        # A quick test that spares most calls a closer look.
        self.may_manage_memory = callee is not None and (
            "allockind" in callee.behaviour.names or self.name.startswith(("_Zn", "_Zd"))
        )
        self.forwards_varargs = False
        self.attributes = ""
        self.behaviour = ANY_BEHAVIOUR
        self.bundles: list[tuple[str, int]] = []  # each tag, with its number of operands

    def with_arguments(self, arguments: list[Promises]) -> CallSite:
        copy = CallSite(self.head, arguments, self.callee)
        copy.forwards_varargs = self.forwards_varargs
        copy.attributes = self.attributes
        copy.behaviour = self.behaviour
        copy.bundles = self.bundles
        return copy

    def with_argument(self, index: int, argument: Promises) -> CallSite:
        arguments = self.arguments.copy()
        arguments[index] = argument
        return self.with_arguments(arguments)

    def with_attribute(self, name: str) -> CallSite:
        copy = self.with_arguments(self.arguments)
        copy.attributes = f"{self.attributes} {name}".lstrip()
        copy.behaviour = Behaviour({**self.behaviour.names, name: ""})
        return copy

    def with_bundles(self, bundles: list[tuple[str, int]]) -> CallSite:
        copy = self.with_arguments(self.arguments)
        copy.bundles = bundles
        return copy

    def declared(self, index: int) -> Promises:
        """What the callee's declaration says of an argument."""
        callee = self.callee
        if callee is None or index >= len(callee.parameters):
            return NO_PROMISES
        return callee.parameters[index]

    def argument_has(self, index: int, attribute: str) -> bool:
        return attribute in self.arguments[index].names or attribute in self.declared(index).names

    def callee_behaviour(self) -> Behaviour:
        return ANY_BEHAVIOUR if self.callee is None else self.callee.behaviour

    def has(self, attribute: str) -> bool:
        return attribute in self.behaviour.names or attribute in self.callee_behaviour().names

    def effects(self) -> int:
        allowed = self.behaviour.effects & self.callee_behaviour().effects
        if self.bundles and self.intrinsic != "assume":
            allowed |= effects.READS | effects.WRITES
        if self.head.startswith("musttail"):
            allowed |= effects.STRUCTURAL
        return allowed | (effects.CONVERGENT if self.has("convergent") else 0)


def _intrinsic_family(name: str) -> str:
    """`memcpy` for `llvm.memcpy.p0.p0.i64`: the name without its prefix and its types."""
    if not name.startswith("llvm."):
        return ""
    parts = name.split(".")[1:]
    while len(parts) > 1 and any(character.isdigit() for character in parts[-1]):
        parts.pop()
    return ".".join(parts)
