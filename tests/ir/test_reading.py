"""The reader and the printer, held to LLVM's own."""

from pathlib import Path

import llvmlite.binding as llvm
import pytest

from behaviour.programs import random_module
from behaviour.translation import printed
from combench.errors import InputError
from combench.ir import effects
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir.cursor import Cursor
from combench.ir.module import Module
from combench.ir.printer import print_function
from combench.ir.reader import FunctionReader
from combench.ir.type_reader import MAX_NESTING

KITCHEN_SINK = Path(__file__).with_name("kitchen_sink.ll").read_text()


def read(text, index=0):
    module = Module(printed(text))
    return FunctionReader(module).read(module.definitions[index])


@pytest.mark.parametrize("text", [KITCHEN_SINK, random_module(range(50))], ids=["all", "random"])
def test_llvm_reads_back_what_it_printed(text):
    module = Module(original := printed(text))
    reader, ours = FunctionReader(module), original
    for each in module.definitions:
        ours = ours.replace(original[each.start : each.end], print_function(reader.read(each)))
    assert ours != original
    assert printed(ours) == printed(original)


@pytest.mark.parametrize("index", range(4))
def test_each_result_has_the_type_that_llvm_gives_it(index):
    module = llvm.parse_assembly(KITCHEN_SINK, llvm.create_context())
    function = [each for each in module.functions if not each.is_declaration][index]
    theirs = [each for block in function.blocks for each in block.instructions]
    ours = read(KITCHEN_SINK, index).instructions()
    assert [each.type.text for each in ours] == [str(each.type).split(" = ")[0] for each in theirs]


def test_an_instruction_knows_its_parts_and_its_users():
    function = read("""define i8 @f(i8 %x) {
      %twice = add nsw i8 %x, %x
      %r = mul i8 %twice, 200
      ret i8 %r
    }""")
    [x], [twice, product, ret] = function.arguments, function.instructions()
    assert (twice.opcode, twice.flags, twice.operands) == (op.ADD, fl.NSW, [x, x])
    assert product.operands[1].number == -56
    assert (x.uses, list(x.users), list(product.users)) == (2, [twice], [ret])


def test_a_name_may_be_used_before_its_line():
    function = read("""define void @f() {
    entry:
      br label %loop
    loop:
      %i = phi i8 [ 0, %entry ], [ %next, %loop ]
      %next = add i8 %i, 1
      br label %loop
    }""")
    _, phi, step, _ = function.instructions()
    assert phi.operands[1] is step
    assert phi.blocks == phi.block.predecessors == function.blocks


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("load i8, ptr %p", effects.READS),
        ("load atomic i8, ptr %p unordered, align 1", effects.READS),
        ("load atomic i8, ptr %p acquire, align 1", effects.READS | effects.WRITES),
        ("load volatile i8, ptr %p", effects.READS | effects.WRITES),
        ("store i8 0, ptr %p", effects.WRITES),
        ("fence seq_cst", effects.READS | effects.WRITES),
        ("call void %p()", effects.UNKNOWN),
        ("call void %p() nounwind willreturn memory(argmem: read)", effects.READS),
        ("call void %p() nounwind memory(none)", effects.DIVERGES),
    ],
)
def test_effects(line, expected):
    function = read(f"define void @f(ptr %p) {{\n{line}\nret void\n}}")
    assert function.instructions()[0].effects == expected


@pytest.mark.parametrize(
    "layout", ["", "e-i64:64-i128:128-f80:128", "E-p:32:32-i64:32-f64:32-v128:64-a:32", "p:16:8"]
)
def test_sizes_and_alignments_are_llvms(layout):
    spelled = [
        "i1",
        "i24",
        "i64",
        "i128",
        "i200",
        "double",
        "fp128",
        "ptr",
        "<3 x i8>",
        "<4 x float>",
    ]
    spelled += [f"{{ i8, [3 x {each}], i8 }}" for each in spelled] + ["<{ i8, i64 }>", "{}"]
    text = "\n".join(f"@g{index} = external global {each}" for index, each in enumerate(spelled))
    theirs, data = llvm.parse_assembly(text), llvm.create_target_data(layout)
    reader = Module(f'target datalayout = "{layout}"').type_reader
    for each, variable in zip(spelled, theirs.global_variables, strict=True):
        ours, type = reader.read(Cursor(each)), variable.global_value_type
        assert (ours.size, ours.alignment) == (
            data.get_abi_size(type),
            data.get_abi_alignment(type),
        )


def test_nesting_has_a_limit():
    def nested(depth):
        return f"define void @f() {{\n alloca {'[1 x ' * depth}i8{']' * depth}\n ret void\n}}"

    assert read(nested(MAX_NESTING)).instructions()[0].source_type.size == 1
    with pytest.raises(InputError, match="nested more than 200 levels"):
        read(nested(MAX_NESTING + 1))


def test_a_section_name_states_no_alignment():
    module = Module(printed('@g = global i8 0, section "a, align 64", align 2'))
    assert module.symbol("g").alignment == 2
