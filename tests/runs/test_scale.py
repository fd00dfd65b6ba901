"""Nothing recurses on the size of a function, or slows down enough to meet the time limit."""

import re

import llvmlite.binding as llvm
import pytest
import sized_modules

import combench
from combench.ir.module import Module
from combench.ir.reader import FunctionReader


@pytest.mark.parametrize(
    ("shape", "size", "length"),
    [
        ("instructions", 200_000, 200_001),
        ("blocks", 20_000, 99_996),
        ("branches", 20_000, 39_998),
        ("cases", 20_000, 60_003),
    ],
)
def test_a_huge_function_reaches_its_fixpoint(tmp_path, empty_cache, shape, size, length):
    (tmp_path / "huge.ll").write_text(getattr(sized_modules, shape)(size))
    run = combench.run(tmp_path / "huge.ll", drivers=["python"])
    outcome = run.read("executions", ["stop_reason", "instructions_before"])
    assert outcome.values.tolist() == [["fixpoint", length]]


@pytest.mark.parametrize("tested", [0, 3 * 497], ids=["first", "nearest"])
def test_a_long_chain_of_branches_still_decides_a_compare(tested):
    again = f"%again = icmp eq i32 %v0, {tested}\n%one = zext i1 %again to i32\nret i32 %one"
    text = sized_modules.branches(500).replace("ret i32 %y", again)
    assert "ret i32 0" in combench.combine(text).text


@pytest.mark.parametrize("width", [3, 100], ids=["searched", "indexed"])
def test_a_phi_of_any_width_keeps_only_the_live_case(width):
    text = sized_modules.cases(width).replace("switch i32 %v0", "switch i32 2")
    combined = combench.combine(text).text
    assert "[ %a2, %case2 ]" in combined
    assert combined.count("[ poison, ") == width
    assert combined.count("call i32 @opaque") == 1


def test_a_wide_phi_follows_an_operand_that_is_replaced_twice():
    module = Module(str(llvm.parse_assembly(sized_modules.cases(100))))
    function = FunctionReader(module).read(module.definitions[0])
    named = {each.text: each for each in [*function.arguments, *function.instructions()]}
    named["%b7"].replace_uses_with(named["%a7"])
    named["%a7"].replace_uses_with(named["%v0"])
    assert [each.text for each in named["%v1"].operands[7:10]] == ["%b6", "%v0", "%b8"]


def test_fields_come_out_of_a_long_chain_of_insertions_within_the_visit_budget():
    fields, whole = range(600), "[600 x i32]"
    lines = [f"%s{n + 1} = insertvalue {whole} %s{n}, i32 {n}, {n}" for n in fields]
    lines += [f"%e{n} = extractvalue {whole} %s600, {n} call void @use(i32 %e{n})" for n in fields]
    body = "\n".join(lines)
    text = f"declare void @use(i32) define void @f({whole} %s0) {{\n{body}\nret void }}"
    combined = combench.combine(text)
    assert combined.executions[0].stop_reason == "fixpoint"
    assert re.findall(r"@use\(i32 (\d+)\)", combined.text) == [str(n) for n in fields]
