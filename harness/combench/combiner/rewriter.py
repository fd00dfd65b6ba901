"""Makes every change to the IR, so that use lists, the worklist and the counts stay in step."""

from mypy_extensions import i64

from combench.combiner.folder import Folder
from combench.combiner.listener import Listener
from combench.combiner.worklist import Worklist
from combench.facts.aliasing import Aliasing
from combench.facts.conditions import Conditions
from combench.facts.known_bits import DEFAULT_DEPTH
from combench.ir import constants, effects
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.attributes import NO_PROMISES, Promises
from combench.ir.metadata import NO_ATTACHMENTS, Attachments
from combench.ir.module import Module
from combench.ir.shapes import shape_block
from combench.ir.symbols import CallSite
from combench.ir.types import Type
from combench.ir.values import Block, Instruction, Value


class Tally:
    def __init__(self, name: str) -> None:
        self.name = name
        self.tried: i64 = 0
        self.fired = 0


class Rewriter:
    def __init__(self, module: Module, rule_names: list[str]) -> None:
        self.module = module
        self.worklist = Worklist()
        self.folder = Folder(module)
        self.conditions = Conditions()
        self.aliasing = Aliasing(module.nodes)
        self.depth = DEFAULT_DEPTH
        # A fold may reach past an operand that has up to this many uses.
        self.max_inner_uses = 1 << 30
        self.listener: Listener | None = None
        self.tallies = [Tally(name) for name in rule_names]
        self.last_rule = ""
        # Of the current sweep:
        self.changed = False
        self.dead_edges: set[tuple[Block, Block]] = set()
        # New instructions go before this one, which is the visited one unless a fold moves it.
        self.place = Instruction(op.UNREACHABLE, module.types.void, [], shape_block())

    def start_sweep(self) -> None:
        self.changed = False
        self.dead_edges.clear()
        self.conditions.clear()
        self.folder.start_sweep()

    def tried(self, rule: int) -> bool:
        self.tallies[rule].tried += 1
        return True

    def fired(self, rule: int) -> bool:
        tally = self.tallies[rule]
        tally.fired += 1
        self.last_rule = tally.name
        return True

    # Making instructions

    def insert(self, opcode: int, type: Type, operands: list[Value]) -> Instruction:
        """A new instruction at `place`, for the caller to qualify further."""
        place = self.place
        instruction = Instruction(opcode, type, operands, place.block)
        instruction.location = place.location
        instruction.insert_before(place)
        self.worklist.defer(instruction)
        self.changed = True
        if self.listener is not None:
            self.listener.created(instruction)
        return instruction

    def build(
        self, opcode: int, type: Type, operands: list[Value], flags: int = 0, predicate: int = 0
    ) -> Value:
        """The result of a pure operation: a constant if it folds, or else a new instruction."""
        if operands[0].is_constant():
            folded = self.folder.evaluate(opcode, type, operands, predicate)
            if folded is not None:
                return folded
        instruction = self.insert(opcode, type, operands)
        instruction.flags = flags
        instruction.predicate = predicate
        return instruction

    def binary(self, opcode: int, left: Value, right: Value, flags: int = 0) -> Value:
        return self.build(opcode, left.type, [left, right], flags)

    def with_constant(self, opcode: int, left: Value, number: int, flags: int = 0) -> Value:
        return self.binary(opcode, left, constants.integer(left.type, number), flags)

    def compare(self, predicate: int, left: Value, right: Value) -> Value:
        return self.build(op.ICMP, left.type.with_width(1), [left, right], 0, predicate)

    def resize(self, value: Value, type: Type, extension: int) -> Value:
        """`value` as another integer type: itself, truncated, or widened by `extension`."""
        if value.type is type:
            return value
        return self.build(op.TRUNC if type.width < value.type.width else extension, type, [value])

    def gep(self, source_type: Type, operands: list[Value], flags: int) -> Value:
        if all(operand.is_constant() for operand in operands):
            return self.folder.address(constants.gep(source_type, operands, flags))
        gep = self.insert(op.GETELEMENTPTR, operands[0].type, operands)
        gep.source_type = source_type
        gep.flags = flags
        return gep

    def add_bytes(self, pointer: Value, offset: Value, flags: int) -> Value:
        return self.gep(self.module.types.integer(8), [pointer, offset], flags)

    def load(self, type: Type, pointer: Value, alignment: int) -> Instruction:
        load = self.insert(op.LOAD, type, [pointer])
        load.alignment = alignment
        load.effects = effects.READS
        return load

    def store(self, value: Value, pointer: Value, alignment: int) -> Instruction:
        store = self.insert(op.STORE, self.module.types.void, [value, pointer])
        store.alignment = alignment
        store.effects = effects.WRITES
        return store

    def call(
        self, name: str, type: Type, arguments: list[Value], attributes: str
    ) -> Instruction | None:
        """None if the module has something else by that name."""
        parameters = [argument.type for argument in arguments]
        listed = ", ".join([parameter.text for parameter in parameters])
        symbol = self.module.declare(name, f"declare {type.text} @{name}({listed})", attributes)
        if symbol.return_type is not type or symbol.parameter_types != parameters:
            return None
        callee = constants.spelled(op.GLOBAL, self.module.types.pointer(0), f"@{name}")
        callee.symbol = symbol
        call = self.insert(op.CALL, type, [*arguments, callee])
        call.call = CallSite(f"call {type.text}", [NO_PROMISES] * len(arguments), symbol)
        call.effects = call.call.effects()
        return call

    def copy(self, model: Instruction, operands: list[Value]) -> Instruction:
        instruction = self.insert(model.opcode, model.type, operands)
        instruction.copy_details(model)
        return instruction

    def phi(self, like: Instruction, type: Type, operands: list[Value]) -> Instruction:
        """A new phi beside `like`, with operands for the same blocks."""
        place, self.place = self.place, like
        phi = self.insert(op.PHI, type, operands)
        phi.blocks = like.blocks.copy()
        self.place = place
        return phi

    # Changing them

    def changing(self, instruction: Instruction) -> None:
        self.changed = True
        if self.listener is not None:
            self.listener.changing(instruction)

    def requalify(self, instruction: Instruction, flags: int, predicate: int) -> bool:
        self.changing(instruction)
        instruction.flags = flags
        instruction.predicate = predicate
        return True

    def add_flags(self, instruction: Instruction, flags: int) -> bool:
        """Says whether any was new."""
        flags |= instruction.flags
        return flags != instruction.flags and self.requalify(
            instruction, flags, instruction.predicate
        )

    def drop_promises(self, instruction: Instruction) -> None:
        """Take away all that could make a pure instruction poison, as when an operand changes."""
        self.requalify(instruction, instruction.flags & ~fl.POISONING, instruction.predicate)
        if op.is_pure_intrinsic(instruction.opcode):
            _forget_origin(instruction)

    def set_call(self, instruction: Instruction, call: CallSite) -> bool:
        self.changing(instruction)
        instruction.call = call
        if not call.effects() & effects.THROWS:
            instruction.effects &= ~effects.THROWS
        return True

    def annotate(self, instruction: Instruction, call: CallSite) -> None:
        """Add what a library function's contract says. As in LLVM, this asks for no new sweep."""
        changed = self.changed
        self.set_call(instruction, call)
        self.changed = changed

    def promise(self, intrinsic: Instruction, promises: Promises) -> bool:
        """Make these the only attributes of a pure intrinsic's result."""
        self.changing(intrinsic)
        _forget_origin(intrinsic)
        intrinsic.promises = promises
        return True

    def set_template(self, instruction: Instruction, template: str) -> bool:
        """Change the text around the operands of an instruction that is kept as text."""
        self.changing(instruction)
        instruction.detail = template
        return True

    def set_attachments(self, instruction: Instruction, attachments: Attachments) -> None:
        self.changing(instruction)
        instruction.attachments = attachments
        instruction.promises = attachments.promises(self.module.nodes)

    def set_operand(self, instruction: Instruction, index: int, value: Value) -> bool:
        self.changing(instruction)
        old = instruction.operands[index]
        instruction.set_operand(index, value)
        self.worklist.lost_use(old)
        return True

    def swap_operands(self, instruction: Instruction) -> bool:
        """Exchange the two operands of a commutative operation or a compare."""
        self.changing(instruction)
        instruction.set_operands([instruction.operands[1], instruction.operands[0]])
        instruction.predicate = pr.swapped(instruction.predicate)
        return True

    def swap_ways(self, instruction: Instruction) -> None:
        """Exchange the arms of a select or the successors of a branch, with their weights."""
        self.changing(instruction)
        if instruction.opcode == op.BR:
            instruction.blocks.reverse()
        else:
            operands = instruction.operands
            operands[1], operands[2] = operands[2], operands[1]
        instruction.attachments = instruction.attachments.with_weights_swapped(self.module.nodes)

    def rebuild(
        self,
        instruction: Instruction,
        opcode: int,
        operands: list[Value],
        flags: int = 0,
        predicate: int = 0,
    ) -> bool:
        """Turn `instruction` into another pure one of its type.

        LLVM makes a new instruction and erases the old. Reusing the object is faster, and this
        leaves the worklist and the use lists as LLVM would.
        """
        self.changing(instruction)
        old_operands = instruction.operands
        instruction.set_operands(operands)
        instruction.opcode = opcode
        instruction.flags = flags
        instruction.predicate = predicate
        instruction.effects = 0
        instruction.detail = ""
        instruction.conditions = None
        _forget_origin(instruction)
        if len(instruction.users) > 1:
            instruction.users = dict(reversed(instruction.users.items()))
        for operand in old_operands:
            self.worklist.lost_use(operand)
        return True

    def recompare(self, compare: Instruction, predicate: int, left: Value, right: Value) -> bool:
        return self.rebuild(compare, op.ICMP, [left, right], 0, predicate)

    def replace(self, instruction: Instruction, value: Value) -> bool:
        """Make the users of `instruction` use `value`. The loop then erases it if it can."""
        if value is instruction:
            value = constants.poison(instruction.type)  # only unreachable code defines itself
        self.changed = True
        if self.listener is not None:
            self.listener.replacing(instruction, value)
        self.push_users(instruction)
        instruction.replace_uses_with(value)
        return True

    def supersede(self, instruction: Instruction, successor: Value) -> bool:
        """Replace `instruction` by one just made, which is visited after its new operands."""
        self.replace(instruction, successor)
        if isinstance(successor, Instruction):
            self.worklist.remove(successor)
            self.worklist.push(successor)
        return True

    def move(self, instruction: Instruction, before: Instruction) -> None:
        self.changed = True
        if self.listener is not None:
            self.listener.moving(instruction, before)
        instruction.unlink()
        instruction.insert_before(before)
        # LLVM wants numbered values in rising order, so the printer will find it another name.
        if instruction.text[1:].isdigit():
            instruction.text = ""

    def erase(self, instruction: Instruction) -> bool:
        self.discard(instruction)
        for operand in instruction.operands:
            self.worklist.lost_use(operand)
        return True

    def discard(self, instruction: Instruction) -> None:
        """Erase an instruction without queueing its operands."""
        self.changed = True
        if self.listener is not None:
            self.listener.erasing(instruction)
        self.worklist.remove(instruction)
        instruction.erase()

    # Queueing

    def push_users(self, value: Value) -> None:
        if value.uses == 1:
            self.worklist.push(value.first_user())
        elif value.uses:
            for user in value.newest_users():
                self.worklist.push(user)

    def revisit(self, value: Value) -> None:
        if isinstance(value, Instruction):
            self.worklist.push(value)


def _forget_origin(instruction: Instruction) -> None:
    instruction.call = None
    instruction.promises = NO_PROMISES
    instruction.attachments = NO_ATTACHMENTS
