"""The events through which a policy or a diagnosis follows the combiner."""

from mypy_extensions import mypyc_attr

from combench.ir.values import Function, Instruction, Value


@mypyc_attr(allow_interpreted_subclasses=True)
class Listener:
    """Hears every event and does nothing. An event named `...ing` comes before the change."""

    def sweeping(self, function: Function) -> None:
        pass

    def prepared(self, function: Function) -> None:
        pass

    def swept(self, function: Function) -> None:
        pass

    def visiting(self, instruction: Instruction) -> None:
        pass

    def visited(self, instruction: Instruction, rule: str) -> None:
        """`rule` is the one that fired, or empty."""

    def created(self, instruction: Instruction) -> None:
        pass

    def changing(self, instruction: Instruction) -> None:
        """Its opcode, operands, flags or attributes are about to change in place."""

    def replacing(self, instruction: Instruction, value: Value) -> None:
        pass

    def moving(self, instruction: Instruction, before: Instruction) -> None:
        pass

    def erasing(self, instruction: Instruction) -> None:
        pass


def joined(first: Listener | None, second: Listener) -> Listener:
    """A policy may be listening already."""
    return second if first is None else _Both(first, second)


class _Both(Listener):
    def __init__(self, first: Listener, second: Listener) -> None:
        self._listeners = [first, second]

    def sweeping(self, function: Function) -> None:
        for listener in self._listeners:
            listener.sweeping(function)

    def prepared(self, function: Function) -> None:
        for listener in self._listeners:
            listener.prepared(function)

    def swept(self, function: Function) -> None:
        for listener in self._listeners:
            listener.swept(function)

    def visiting(self, instruction: Instruction) -> None:
        for listener in self._listeners:
            listener.visiting(instruction)

    def visited(self, instruction: Instruction, rule: str) -> None:
        for listener in self._listeners:
            listener.visited(instruction, rule)

    def created(self, instruction: Instruction) -> None:
        for listener in self._listeners:
            listener.created(instruction)

    def changing(self, instruction: Instruction) -> None:
        for listener in self._listeners:
            listener.changing(instruction)

    def replacing(self, instruction: Instruction, value: Value) -> None:
        for listener in self._listeners:
            listener.replacing(instruction, value)

    def moving(self, instruction: Instruction, before: Instruction) -> None:
        for listener in self._listeners:
            listener.moving(instruction, before)

    def erasing(self, instruction: Instruction) -> None:
        for listener in self._listeners:
            listener.erasing(instruction)
