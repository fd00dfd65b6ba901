import shlex
import signal
import subprocess
import sys
import time

import pytest

import combench
from combench.diagnose.extraction import PrintedModule
from combench.llvm.stepping import ordered_text

# late_flag.ll, among control flow, calls and globals that have no part in it.
BURIED = """
$helper = comdat any
@table = internal constant [2 x ptr] [ptr @helper, ptr blockaddress(@jumps, %there)]
declare void @use(i32)
define linkonce_odr i32 @helper(i32 %v) comdat { ret i32 %v }
define void @jumps(ptr %to) {
  indirectbr ptr %to, [label %there]
there:
  ret void
}
define i32 @f(i16 %x, i32 %n, ptr %p) {
entry:
  %first = call i32 @helper(i32 %n)
  switch i32 %first, label %loop [ i32 1, label %test
                                   i32 2, label %test
                                   i32 3, label %done ]
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile ptr @table, ptr %p
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %test
test:
  %seen = phi i32 [ 7, %entry ], [ 7, %entry ], [ %next, %loop ]
  %wide = zext i16 %x to i32
  %small = icmp ult i32 %wide, 32768
  br i1 %small, label %then, label %done
then:
  call void @use(i32 %wide)
  br label %done
done:
  %result = phi i32 [ %seen, %test ], [ 1, %then ], [ 2, %entry ]
  ret i32 %result
}"""


def run_line(path, opt):
    """The file's own command, as `lit` would run it."""
    words = shlex.split(path.read_text().splitlines()[0].removeprefix("; RUN: "))
    program = [opt] if words[0] == "opt" else [sys.executable, "-m", "combench"]
    command = [*program, *(str(path) if word == "%s" else word for word in words[1:])]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("build", "opt", "complaint"),
    [
        ("python", "22", "no_fixpoint"),
        ("llvm", "22", "did not reach a fixpoint"),
        ("stripped-19", "stripped-19", "did not reach a fixpoint"),
    ],
)
def test_the_count_survives_and_the_rest_goes(write, tmp_path, real_driver, build, opt, complaint):
    driver = build if build == "python" else real_driver(build)
    out = tmp_path / "small.ll"
    result = combench.reduce(write("buried.ll", BURIED), "f", output=out, driver=driver)
    assert (result.instructions_before, out.read_text()) == (15, result.text)
    assert result.instructions <= 6  # as in late_flag.ll
    assert "helper" not in result.text
    assert combench.run(out, drivers=[driver]).executions["iterations"].tolist() == [3]
    assert complaint in run_line(out, real_driver(opt).removeprefix("opt=")).stderr


def test_a_function_alone_is_valid_with_all_that_it_refers_to():
    alone = ordered_text(PrintedModule(ordered_text(BURIED.encode())).alone("f").encode())
    assert "indirectbr" in alone
    assert "ret i32 %v" not in alone


def test_a_loop_of_rules_is_cut_down_to_their_instruction(undoing_rules):
    path, rules = undoing_rules
    result = combench.reduce(path, "f", rules=[rules])
    assert (result.symptom.is_hang, result.instructions) == (True, 2)
    assert f"--rules={rules}" in result.text


def test_a_hang_of_llvm_is_kept(cases, tmp_path):
    out = tmp_path / "hang.ll"
    combench.reduce(cases / "never_ends.ll", "never_ends", output=out, timeout=1)
    assert "@before" not in out.read_text()
    assert combench.explain(out, "never_ends").loops


def test_a_crash_is_kept(write, real_driver):
    """LLVM 16 aborts when a function needs more iterations than it is told to allow."""
    path = write(
        "ladder.ll", combench.generate("ladder", 2).replace("  ret", "  fence acquire\n  ret")
    )
    flags = ["-instcombine-infinite-loop-threshold=1"]
    result = combench.reduce(path, "ladder", driver=real_driver("16"), opt_args=flags)
    assert result.symptom.reason == "crash"
    assert result.instructions <= 3  # any one fold will do, and `ret`


def test_an_interruption_leaves_the_best_so_far(write, tmp_path):
    # The last block goes at once, and the ladder then keeps the search busy.
    text = combench.generate("ladder", 8).replace("  ret", "  br label %spare\nspare:\n  ret")
    path, out = write("ladder.ll", text), tmp_path / "best.ll"
    command = [sys.executable, "-m", "combench", "reduce", path, "--function", "ladder", "-o", out]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and (not out.exists() or "spare" in out.read_text()):
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
        assert "holds the smallest input so far" in process.stderr.read()
    assert "spare" not in out.read_text()
    assert combench.run(out, drivers=["llvm"]).executions["iterations"].tolist() == [9]


def test_a_function_that_settles_at_once_has_nothing_to_reduce(cases, cli, tmp_path):
    out = tmp_path / "out.ll"
    result = cli("reduce", cases / "never_ends.ll", "--function", "before", "-o", out)
    assert (result.returncode, out.exists()) == (2, False)
    assert "nothing to reduce: on llvm, 'before' takes 2 iterations" in result.stderr


def test_a_reduced_file_is_not_named_as_bitcode(tmp_path, empty_cache):
    (tmp_path / "ladder.ll").write_text(combench.generate("ladder", 2))
    with pytest.raises(combench.InputError, match=r"Use \.ll"):
        combench.reduce(tmp_path / "ladder.ll", "ladder", driver="python", output=tmp_path / "x.bc")
