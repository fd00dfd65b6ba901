from io import BytesIO

from combench.combiner.module import combine_module
from combench.combiner.options import CombinerOptions
from combench.drivers.cutting import cut, single_functions
from combench.drivers.protocol import Snapshot
from combench.drivers.python import PythonDriver
from combench.llvm.modules import printed_text
from combench.records.limits import Limits

MODULE = printed_text(rb"""
target datalayout = "e-p:32:32"
%inner = type { i8, i32 }
%"outer type" = type { i8, %inner }
@text = constant [4 x i8] c"\22@x}"
@leaf = constant %"outer type" { i8 1, %inner { i8 2, i32 3 } }
@root = constant { [2 x i8], ptr } { [2 x i8] c"%@", ptr @leaf }
@unrelated = global i32 0
define internal i32 @"odd @name {"(i32 %x) memory(none) nounwind willreturn {
  ret i32 %x
}
define i32 @chases() {
  %unused = call i32 @"odd @name {"(i32 1)
  %p = load ptr, ptr getelementptr (i8, ptr @root, i32 4)
  %q = getelementptr i8, ptr %p, i32 8
  %v = load i32, ptr %q
  ret i32 %v
}
define i1 @0(ptr %p) {
  %v = load i8, ptr %p, !range !0
  %c = icmp ult i8 %v, 9
  ret i1 %c
}
!0 = !{i8 0, i8 4}
""").encode()


def counts_of(text):
    executions = combine_module(text.decode(), CombinerOptions(), Limits(), emit=False).executions
    return [
        (each.function, each.instructions_after, [sweep[:6] for sweep in each.iterations])
        for each in executions
    ]


def test_a_piece_holds_what_it_reaches_and_no_more():
    pieces = list(cut(BytesIO(MODULE), piece_bytes=0))
    [piece] = [piece for piece in pieces if b"define i32 @chases" in piece]
    for reached in (b"datalayout", b"%inner = ", b"@leaf = ", b"memory(none)"):
        assert reached in piece
    assert b"@unrelated" not in piece
    assert b"@text" not in piece


def test_counts_do_not_depend_on_the_cut():
    alone = [counts_of(piece) for _, piece in single_functions(BytesIO(MODULE))]
    assert [count for (count,) in alone] == counts_of(MODULE)
    # LLVM too leaves only `ret i32 3`, which takes the callee, both globals and the layout.
    assert alone[1][0][:2] == ("chases", 1)


def test_a_large_shared_constant_is_not_copied_for_each_function():
    table = f'@table = constant [9000 x i8] c"{"x" * 9000}"\n'
    users = "".join(f"define ptr @f{n}() {{\n  ret ptr @table\n}}\n" for n in range(1000))
    module = (table + users).encode()
    assert sum(map(len, cut(BytesIO(module), piece_bytes=100))) < 3 * len(module)


def test_a_fault_of_the_combiner_costs_one_function(tmp_path, monkeypatch, empty_cache):
    def faulty(text, *arguments, **keywords):
        if "define i32 @chases" in text:
            raise KeyError("oops")
        return combine_module(text, *arguments, **keywords)

    monkeypatch.setattr("combench.drivers.python.combine_module", faulty)
    (tmp_path / "m.ll").write_bytes(MODULE)
    driver = PythonDriver(CombinerOptions(), Limits())
    [shard] = driver.shards(Snapshot("corpus", "m.ll", "", tmp_path / "m.ll"))
    measurement = shard()
    assert [each.stop_reason for each in measurement.executions] == [
        "fixpoint",
        "crash",
        "fixpoint",
    ]
    assert [failure[:3] for failure in measurement.failures] == [
        ("crash", "KeyError('oops')", "chases")
    ]
