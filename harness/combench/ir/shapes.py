"""Reads an instruction's shape: its line with each local name reduced to a bare `%`.

Few shapes make up most of a module, so each is read once. A shape is itself an instruction, whose
local operands and blocks are placeholders that hold their position among the line's names.
"""

from typing import Final

from combench.ir import constants, effects, types
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.attributes import Promises, promises
from combench.ir.constant_reader import read_flags, starts_value
from combench.ir.cursor import Cursor
from combench.ir.metadata import read_attachments
from combench.ir.module import Module, read_promises, result_promises
from combench.ir.symbols import CallSite, Symbol
from combench.ir.type_reader import read_address_space, starts_type
from combench.ir.types import Type
from combench.ir.values import Block, Function, Instruction, Value

OPERAND_HOLE: Final = "\0"
BLOCK_HOLE: Final = "\1"

_CALLS: Final = ("call", "tail", "musttail", "notail", "invoke", "callbr")
_PADS: Final = ("landingpad", "catchpad", "cleanuppad")
_TERMINATORS: Final = ("resume", "indirectbr", "catchswitch", "catchret", "cleanupret")


class Shape:
    """Reads `text` into `model` and `targets`."""

    def __init__(self, module: Module, text: str, nowhere: Block) -> None:
        self._module = module
        self._cursor = Cursor(text)
        self._names_seen = 0
        self._holes: list[tuple[int, int, str]] = []
        self.model = Instruction(op.OPAQUE, module.types.void, [], nowhere)
        self.targets: list[Value] = []
        self._read_body()
        model = self.model
        model.attachments = read_attachments(self._cursor.rest())
        if model.attachments.text:
            model.promises = model.attachments.promises(module.nodes).joined(model.promises)
        if op.is_terminator(model.opcode) or model.opcode == op.PAD:
            model.effects |= effects.STRUCTURAL

    def _read_body(self) -> None:
        cursor, model = self._cursor, self.model
        if cursor.token in _CALLS:
            self._read_call()
            return
        opcode = op.BY_NAME.get(cursor.token, op.OPAQUE)
        if op.EXTRACTVALUE <= opcode <= op.OPAQUE:
            self._read_with_holes(opcode)
            return
        cursor.take()
        model.opcode = opcode
        model.flags = read_flags(cursor)
        if op.is_terminator(opcode):
            self._read_terminator()
        elif opcode in (op.LOAD, op.STORE):
            self._read_access()
        elif opcode == op.ALLOCA:
            self._read_alloca()
        elif opcode == op.GETELEMENTPTR:
            self._read_gep()
        elif opcode == op.PHI:
            self._read_phi()
        else:
            self._read_operation()
        if not _is_modelled(model):
            model.opcode = op.OPAQUE
            model.detail = self._template(0)

    def _type(self) -> Type:
        return self._module.type_reader.read(self._cursor)

    def _local(self, type: Type) -> Value:
        # A name that a type has too was left in the text.
        name = self._cursor.take()
        local = Value(op.PLACEHOLDER, type, name[1:] and name)
        if name == "%":
            local.number = self._names_seen
            self._names_seen += 1
        return local

    def _operand(self, type: Type) -> Value:
        start = self._cursor.position
        if self._cursor.token.startswith("%"):
            operand = self._local(type)
        else:
            operand = self._module.constants.read(self._cursor, type)
        self._holes.append((start, self._cursor.passed, OPERAND_HOLE))
        self.model.operands.append(operand)
        return operand

    def _typed_operand(self) -> Value:
        return self._operand(self._type())

    def _target(self) -> None:
        self._cursor.accept("label")
        start = self._cursor.position
        self.targets.append(self._local(self._module.types.void))
        self._holes.append((start, self._cursor.passed, BLOCK_HOLE))

    def _template(self, start: int) -> str:
        """The text read from `start` on, with holes for its operands and blocks."""
        template = ""
        for begin, end, hole in self._holes:
            if begin >= start:
                template += self._cursor.text[start:begin] + hole
                start = end
        return template + self._cursor.since(start)

    def _more(self) -> bool:
        """Pass a comma, unless metadata follows it."""
        return not self._cursor.at(", !") and self._cursor.accept(",")

    def _read_operation(self) -> None:
        cursor, model = self._cursor, self.model
        if model.opcode == op.ICMP:
            model.predicate = pr.INTEGER[cursor.take()]
        elif model.opcode == op.FCMP:
            model.predicate = pr.FLOAT_NAMES.index(cursor.take())
        model.type = first_type = self._typed_operand().type
        if model.opcode == op.SELECT:
            while self._more():
                model.type = self._typed_operand().type
            if model.type.kind == types.VECTOR and first_type.kind != types.VECTOR:
                model.opcode = op.VECTOR_SELECT
        elif cursor.accept("to"):
            model.type = self._type()
        elif self._more():
            self._operand(first_type)
        if op.is_compare(model.opcode):
            model.type = first_type.with_width(1)

    def _read_phi(self) -> None:
        cursor = self._cursor
        self.model.type = self._type()
        while cursor.accept("["):
            self._operand(self.model.type)
            cursor.expect(",")
            self._target()
            cursor.expect("]")
            self._more()

    def _read_gep(self) -> None:
        model = self.model
        model.source_type = self._type()
        while self._more():
            self._typed_operand()
        model.type = model.operands[0].type
        for index in model.operands:
            if index.type.kind == types.VECTOR and model.type.kind != types.VECTOR:
                model.type = self._module.types.vector(
                    model.type, index.type.count, index.type.scalable
                )

    def _read_alloca(self) -> None:
        cursor, model = self._cursor, self.model
        model.source_type = self._type()
        space = 0
        while self._more():
            if cursor.accept("align"):
                model.alignment = int(cursor.take())
            elif cursor.token == "addrspace":
                space = read_address_space(cursor)
            else:
                self._typed_operand()
        if not model.operands:
            model.operands.append(constants.integer(self._module.types.integer(32), 1))
        model.type = self._module.types.pointer(space)

    def _read_access(self) -> None:
        cursor, model = self._cursor, self.model
        if model.opcode == op.LOAD:
            model.type = self._type()
        else:
            self._typed_operand()
        cursor.expect(",")
        self._typed_operand()
        start = cursor.passed
        while not cursor.accept(","):
            cursor.skip_word()
        model.detail = cursor.since(start)[:-1]
        cursor.expect("align")
        model.alignment = int(cursor.take())
        model.effects = effects.READS if model.opcode == op.LOAD else effects.WRITES
        if model.flags & fl.VOLATILE or model.detail.rpartition(" ")[2] not in ("", "unordered"):
            model.effects = effects.READS | effects.WRITES
        if model.flags & fl.VOLATILE and model.opcode == op.STORE:
            model.effects |= effects.DIVERGES

    def _read_terminator(self) -> None:
        cursor, opcode = self._cursor, self.model.opcode
        if opcode == op.UNREACHABLE or cursor.accept("void"):
            return
        while True:
            if cursor.token == "label":
                self._target()
            else:
                self._typed_operand()
            cursor.accept("[")
            if cursor.accept("]") or not (self._more() or starts_type(cursor.token)):
                return

    def _read_call(self) -> None:
        cursor, model = self._cursor, self.model
        keyword = cursor.token
        leading = read_promises(cursor, before_type=True)
        model.type = self._type()
        if cursor.token == "(":
            cursor.skip_group()
        head = cursor.since(0)
        space = int(leading.names.get("addrspace", "0"))
        self._operand(self._module.types.pointer(space))
        callee = model.operands.pop()
        arguments, forwards_varargs = self._read_arguments()
        model.call = call = CallSite(head, arguments, self._agreeing(callee.symbol))
        call.forwards_varargs = forwards_varargs
        if cursor.token.startswith("#"):
            call.attributes = cursor.take()
            call.behaviour = self._module.behaviour(call.attributes)
        self._read_bundles(call)
        model.effects = call.effects()
        model.promises = result_promises(leading)
        if call.callee is not None:
            model.promises = model.promises.joined(call.callee.result)
        if keyword in ("invoke", "callbr"):
            model.opcode = op.INVOKE if keyword == "invoke" else op.OPAQUE_TERMINATOR
            start = cursor.passed
            self._read_rest()
            model.detail = self._template(start)
        else:
            model.opcode = _call_opcode(call, model)
        if not op.is_pure_intrinsic(model.opcode):
            model.operands.append(callee)

    def _agreeing(self, callee: Symbol | None) -> Symbol | None:
        if callee is None or callee.return_type is not self.model.type:
            return None
        passed = [argument.type for argument in self.model.operands]
        return callee if passed[: len(callee.parameter_types)] == callee.parameter_types else None

    def _read_arguments(self) -> tuple[list[Promises], bool]:
        """Each argument's attributes, and whether `...` follows them."""
        cursor = self._cursor
        arguments: list[Promises] = []
        cursor.expect("(")
        while not cursor.accept(")"):
            if cursor.accept("..."):
                return arguments, cursor.accept(")")
            arguments.append(self._read_argument())
            cursor.accept(",")
        return arguments, False

    def _read_argument(self) -> Promises:
        cursor = self._cursor
        type = self._type()
        if type.text == "metadata" and starts_type(cursor.token):
            # A value wrapped as metadata stays an operand. The wrapper stands in its attributes.
            self._typed_operand()
            return promises("metadata")
        attributes = read_promises(cursor, before_type=False)
        if type.text == "label":
            self._target()
            self.model.operands.append(constants.spelled(op.OPAQUE_CONSTANT, type, BLOCK_HOLE))
        else:
            self._operand(type)
        return attributes

    def _read_bundles(self, call: CallSite) -> None:
        cursor = self._cursor
        if not cursor.accept("["):
            return
        while not cursor.accept("]"):
            call.bundles.append((cursor.take(), len(self._read_arguments()[0])))
            cursor.accept(",")

    def _read_rest(self) -> list[Type]:
        """Pick the operands and blocks out of the rest of the line. Returns the types in it."""
        cursor = self._cursor
        seen: list[Type] = []
        while cursor.token and not cursor.at(", !"):
            if cursor.token == "label":
                self._target()
            elif cursor.accept("within") or cursor.accept("from"):
                self._operand(self._module.types.other("token"))
            elif starts_type(cursor.token) and not self._at_list():
                seen.append(self._type())
                if starts_value(cursor.token):
                    self._operand(seen[-1])
            else:
                cursor.skip_word()
        return seen

    def _at_list(self) -> bool:
        """Whether a `[` opens a list of operands rather than an array type."""
        cursor = self._cursor
        return cursor.token == "[" and not cursor.text[cursor.position + 1].isdigit()

    def _read_with_holes(self, opcode: int) -> None:
        model, keyword = self.model, self._cursor.token
        seen = self._read_rest()
        model.detail = self._template(0)
        model.opcode = opcode
        if opcode == op.OPAQUE:
            model.effects = effects.READS | effects.WRITES
            if " volatile " in model.detail:
                model.effects |= effects.DIVERGES
            if keyword in _PADS:
                model.opcode = op.PAD
                model.effects = 0 if keyword == "landingpad" else effects.UNKNOWN
            elif keyword in _TERMINATORS:
                model.opcode = op.OPAQUE_TERMINATOR
                model.effects = 0 if keyword == "indirectbr" else effects.UNKNOWN
        model.type = self._result_type(keyword, seen)

    def _result_type(self, keyword: str, seen: list[Type]) -> Type:
        table = self._module.types
        if keyword in ("insertvalue", "insertelement", "landingpad"):
            return seen[0]
        if keyword in ("atomicrmw", "va_arg"):
            return seen[1]
        if keyword == "cmpxchg":
            return table.struct([seen[1], table.integer(1)], False)
        if keyword == "extractelement":
            return seen[0].members[0]
        if keyword == "shufflevector":
            return table.vector(seen[0].members[0], seen[2].count, seen[2].scalable)
        if keyword == "extractvalue":
            type = seen[0]
            for index in aggregate_indices(self.model):
                type = type.members[index if type.kind == types.STRUCT else 0]
            return type
        if keyword in ("catchpad", "cleanuppad", "catchswitch"):
            return table.other("token")
        return table.void


def aggregate_indices(instruction: Instruction) -> list[int]:
    """The path that an `extractvalue` or `insertvalue` takes."""
    return [int(index) for index in instruction.detail.rpartition(OPERAND_HOLE)[2].split(",")[1:]]


def _is_modelled(model: Instruction) -> bool:
    """Integers past the widest, and vectors of pointers, are left as text."""
    opcode, type = model.opcode, model.type
    if op.is_integer_binary(opcode) or op.TRUNC <= opcode <= op.SEXT:
        return type.width > 0 and model.operands[0].type.width > 0
    if opcode == op.ICMP:
        return model.operands[0].type.width > 0 or model.operands[0].type.kind == types.POINTER
    if opcode == op.GETELEMENTPTR:
        return (
            type.kind == types.POINTER
            and model.source_type.size != types.UNSIZED
            and all(index.type.width > 0 for index in model.operands[1:])
        )
    return True


def _call_opcode(call: CallSite, model: Instruction) -> int:
    opcode = op.BY_NAME.get(call.intrinsic.replace(".", "_"), op.CALL)
    is_plain = model.type.width and not model.effects and not call.bundles
    return opcode if is_plain and op.is_pure_intrinsic(opcode) else op.CALL


def shape_block() -> Block:
    """A block for shapes to belong to, since they stand in no function."""
    return Block(Function("", ""), "")
