"""The Python combiner against xDSL's canonicalizer, on integer functions that both can express."""

from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from random import Random
from typing import NamedTuple

from benchmarks.speed.race import race, seconds_of
from benchmarks.speed.results import Result, faster_by
from benchmarks.speed.setting import Setting
from xdsl.context import Context
from xdsl.dialects import arith, builtin, func
from xdsl.parser import Parser
from xdsl.transforms.canonicalize import CanonicalizePass

import combench
from combench.runs.tools import core_form

FUNCTIONS, STEPS = 200, 50
ARGUMENTS = ("%x", "%y", "%z")
# Each operation with the right operand that makes it do nothing.
IDENTITIES = {"add": 0, "sub": 0, "mul": 1, "and": -1, "or": 0, "xor": 0}


class Operation(NamedTuple):
    result: str
    opcode: str
    left: str | int
    right: str | int


def against_xdsl(setting: Setting) -> Iterator[Result]:
    random = Random(0)
    functions = {f"f{number}": list(_operations(random)) for number in range(FUNCTIONS)}
    llvm_text = "\n".join(_as_llvm(*each) for each in functions.items())
    mlir_text = "\n".join(_as_mlir(*each) for each in functions.items())
    left: dict[str, int] = {}

    def ours() -> float:
        executions = combench.combine(llvm_text).executions
        left["ours"] = sum(each.instructions_after - 1 for each in executions)
        return sum(sweep.seconds for each in executions for sweep in each.iterations)

    def theirs() -> float:
        context = Context()
        for dialect in (builtin.Builtin, arith.Arith, func.Func):
            context.load_dialect(dialect)
        module = Parser(context, mlir_text).parse_module()
        seconds = seconds_of(partial(CanonicalizePass().apply, context, module))
        left["theirs"] = sum(
            isinstance(each, arith.SignlessIntegerBinaryOperation) for each in module.walk()
        )
        return seconds

    times = race([ours, theirs], setting.rounds or 3)
    yield Result(
        f"Python combiner, {core_form()}, integer functions",
        f"xDSL {version('xdsl')}'s canonicalizer",
        *times,
        faster_by(10),
        f"of {sum(map(len, functions.values())):,} operations, "
        f"ours leaves {left['ours']:,} and theirs {left['theirs']:,}",
    )


def _operations(random: Random) -> Iterator[Operation]:
    """A chain with no dead code. A third of its steps hold something that both sides fold."""
    values = list(ARGUMENTS)
    for step in range(STEPS):
        opcode = random.choice(list(IDENTITIES))
        right: str | int
        match random.randrange(6):
            case 0:
                right = IDENTITIES[opcode]
            case 1:
                right = f"%k{step}"
                yield Operation(right, "add", random.randrange(1, 999), random.randrange(1, 999))
            case 2:
                right = random.randrange(2, 999)
            case _:
                right = random.choice(values[:-1])
        yield Operation(f"%v{step}", opcode, values[-1], right)
        values.append(f"%v{step}")


def _as_llvm(name: str, body: list[Operation]) -> str:
    parameters = ", ".join(f"i32 {argument}" for argument in ARGUMENTS)
    lines = [f"{result} = {opcode} i32 {left}, {right}" for result, opcode, left, right in body]
    return "\n".join(
        [f"define i32 @{name}({parameters}) {{", *lines, f"ret i32 {body[-1].result}", "}"]
    )


def _as_mlir(name: str, body: list[Operation]) -> str:
    def spell(operand: str | int) -> str:
        return f"%c{operand}" if isinstance(operand, int) else operand

    parameters = ", ".join(f"{argument}: i32" for argument in ARGUMENTS)
    constants = {each for step in body for each in (step.left, step.right) if isinstance(each, int)}
    return "\n".join(
        [
            f"func.func @{name}({parameters}) -> i32 {{",
            *(f"{spell(each)} = arith.constant {each} : i32" for each in sorted(constants)),
            *(
                f"{result} = arith.{opcode}i {spell(left)}, {spell(right)} : i32"
                for result, opcode, left, right in body
            ),
            f"func.return {body[-1].result} : i32",
            "}",
        ]
    )
