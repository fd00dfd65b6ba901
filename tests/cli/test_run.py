import os
import resource
import shutil
import subprocess
import sys

import llvmlite.binding as llvm
import numpy as np
import pytest

import combench

pytestmark = pytest.mark.usefixtures("empty_cache")

DOUBLE = "define i32 @double(i32 %x) {\n  %y = mul i32 %x, 2\n  ret i32 %y\n}\n"


@pytest.fixture
def run(cli, tmp_path):
    (tmp_path / "double.ll").write_text(DOUBLE)

    def call(*arguments, **options):
        return cli("run", "--driver", "python", *arguments, cwd=tmp_path, **options)

    return call


def test_a_run_prints_its_table_and_stores_no_absolute_path(run, tmp_path):
    result = run("double.ll")
    assert (result.returncode, "Total Executions" in result.stdout) == (0, True)
    stored = combench.load(tmp_path / "results/latest")
    assert stored.read("executions", ["corpus", "function", "iterations"]).values.tolist() == [
        ["double.ll", "double", 2]
    ]
    assert '"/' not in (stored.path / "manifest.json").read_text()


def test_a_broken_file_in_a_folder_is_a_row_and_a_finding(run, cases, tmp_path):
    shutil.copy(cases / "invalid_ssa.ll", tmp_path)
    assert run(".").returncode == 1
    stored = combench.load(tmp_path / "results/latest")
    assert stored.read("errors", ["module", "kind"]).values.tolist() == [
        ["invalid_ssa.ll", "input"]
    ]
    assert stored.executions.function.tolist() == ["double"]


def test_nesting_past_the_limit_is_named_and_costs_one_function(run, cli, tmp_path):
    deep = f"define ptr @deep() {{\n  %p = alloca {'[1 x ' * 300}i8{']' * 300}\n  ret ptr %p\n}}\n"
    (tmp_path / "deep.ll").write_text(deep + DOUBLE)
    cause = "a type or constant is nested more than 200 levels deep"
    assert cli("combine", "deep.ll", cwd=tmp_path).stderr == f"error: deep.ll: {cause}\n"
    assert run("deep.ll").returncode == 1
    stored = combench.load(tmp_path / "results/latest")
    assert stored.read("errors", ["function", "message"]).values.tolist() == [["deep", cause]]
    assert stored.executions.stop_reason.tolist() == ["crash", "fixpoint"]


def test_a_missed_fixpoint_is_a_finding_and_a_cap_is_not(run):
    assert run("double.ll", "--fail-after", 1).returncode == 1
    assert run("double.ll", "--max-iterations", 1).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.bc"], "missing.bc: no such file"),
        (["--driver", "gcc"], "unknown driver 'gcc'"),
        (["--scenario", "pipeline"], "python driver cannot run inside LLVM's pipeline"),
        (["--disable-rule", "no_such_rule"], "no_such_rule"),
        (["--rules", "missing.rules"], "missing.rules: No such file"),
        (["--set", "colour"], "--set KEY=VALUE"),
        (["--max-iterations", -1], "0 or more"),
        (["--timeout", "nan"], "--timeout must be above 0"),
        (["--jobs", 0], "--jobs must be 1 or more"),
        (["--cc", "clang"], "--cc applies to recipes"),
        (["--out", "double.ll"], "is a file"),
    ],
)
def test_bad_usage_exits_2_and_writes_nothing(run, tmp_path, arguments, cause):
    result = run("double.ll", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
    assert "Traceback" not in result.stderr
    assert not (tmp_path / "results").exists()


def test_a_disk_that_refuses_writes_keeps_the_former_run(run, tmp_path):
    run("double.ll")
    tight = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))  # noqa: E731
    result = run("double.ll", "--max-iterations", 0, preexec_fn=tight)
    assert (result.returncode, "disk" in result.stderr) == (2, True)
    assert combench.load(tmp_path / "results/latest").executions.iterations.tolist() == [2]


def test_counts_do_not_depend_on_jobs_or_hash_seeds(run, cases, counts, tmp_path):
    seen = []
    for number in ("1", "3"):
        run(cases, "--jobs", number, "--out", number, env=os.environ | {"PYTHONHASHSEED": number})
        seen.append(counts(combench.load(tmp_path / number)))
    assert seen[0] == seen[1]


def test_the_api_measures_a_module_in_memory_and_cleans_up():
    measured = combench.run(llvm.parse_assembly(DOUBLE), drivers=["python"], repeat=3)
    assert combench.table(measured).iterations.tolist() == [2]
    assert measured.samples.repeat.tolist() == [0, 1, 2]
    folder = measured.path
    del measured
    assert not folder.exists()


def test_combine_is_a_filter(cli, tmp_path):
    assert "shl i32 %x, 1" in cli("combine", "-", input=DOUBLE).stdout
    assert "mul i32 %x, 2" in combench.combine(DOUBLE, max_iterations=0).text
    assert cli("combine", "-", "-o", tmp_path / "out.ll", input="nonsense").returncode == 2
    assert not (tmp_path / "out.ll").exists()


@pytest.mark.parametrize(
    ("command", "expected"),
    [(["combine", "-"], "shl i32 %x, 1"), (["generate", "ladder", 1], "define void @ladder")],
)
def test_an_output_named_bc_is_bitcode(cli, tmp_path, command, expected):
    cli(*command, "-o", tmp_path / "out.bc", input=DOUBLE)
    assert expected in str(llvm.parse_bitcode((tmp_path / "out.bc").read_bytes()))


def test_a_full_disk_is_named(cli):
    result = cli("combine", "-", "-o", "/dev/full", input=DOUBLE)
    assert (result.returncode, "The disk is full" in result.stderr) == (2, True)


def test_conformance_passes_the_cases_that_llvm_reads(cli, cases):
    result = cli("conformance", cases)
    assert result.returncode == 0
    assert "invalid_ssa.ll: the module: LLVM's verifier rejects it" in result.stdout


def test_the_command_line_starts_without_heavy_libraries():
    script = "import sys, combench.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"pandas", "pyarrow", "llvmlite", "matplotlib", "pydantic", "rich"}.isdisjoint(loaded)


@pytest.mark.parametrize("name", ["manifest.json", "report.html", "unfinished/notes.txt"])
def test_a_run_spares_files_that_are_not_its_own(run, tmp_path, name):
    (tmp_path / "unfinished").mkdir()
    (tmp_path / name).write_text("mine")
    result = run("double.ll", "--out", ".")
    assert (result.returncode, name in result.stderr) == (2, True)
    assert (tmp_path / name).read_text() == "mine"


def test_an_input_without_functions_is_named(run, tmp_path):
    (tmp_path / "data.ll").write_text("@data = global i32 0")
    for inputs, status in ((["data.ll"], 2), (["data.ll", "double.ll"], 0)):
        result = run(*inputs)
        assert result.returncode == status
        assert "data.ll: no function is defined" in result.stderr


@pytest.mark.parametrize(
    ("keyword", "value"),
    [("max_iterations", 1.5), ("fail_after", "2"), ("timeout", None), ("policies", ["depth=2"])],
)
def test_a_keyword_of_the_wrong_type_is_named(keyword, value):
    with pytest.raises(combench.InputError, match=f"{keyword} takes"):
        combench.run("double.ll", **{keyword: value})


def test_combine_says_how_to_give_a_file():
    with pytest.raises(combench.InputError, match=r"Path\('double\.ll'\)"):
        combench.combine("double.ll")


def test_a_path_that_is_not_utf8_is_escaped(run, tmp_path):
    name = os.fsdecode(b"caf\xe9")
    (tmp_path / f"{name}.ll").write_text(DOUBLE)
    assert "caf\\xe9.ll" in run(f"{name}.ll", "--out", name).stdout
    assert combench.history(tmp_path / name)["iterations"].tolist() == [2]
    explained = combench.explain(tmp_path / name, "double", inputs=[tmp_path / f"{name}.ll"])
    assert explained.count == 2


def test_a_folder_with_a_colon_is_no_address(run, cli, tmp_path):
    assert run("double.ll", "--out", "before:patch").returncode == 0
    assert cli("compare", "before:patch", "before:patch:python", cwd=tmp_path).returncode == 0


def test_link_says_that_inputs_stay_apart(run, cases):
    assert "give their folder" in run("double.ll", cases / "late_flag.ll", "--link").stderr


def test_settings_are_stored_so_that_they_can_be_given_again():
    policies = {"depth": range(5, 7)}
    measured = combench.run(
        llvm.parse_assembly(DOUBLE), drivers="python", policies=policies, timeout=np.int64(9)
    )
    stored = measured.manifest["settings"]
    assert (stored["policies"], stored["timeout"]) == ({"depth": [5, 6]}, 9)


@pytest.mark.parametrize(
    ("name", "words"),
    [("my $a.c", " -c 'my $a.c'"), ("a b/compile_commands.json", " 'a b/compile_commands.json' ")],
)
def test_a_suggested_command_quotes_the_path(run, tmp_path, name, words):
    (tmp_path / "a b").mkdir()
    (tmp_path / name).write_text("int x;")
    assert words in run(name).stderr


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("words", ["corpus list", "generate ladder 1"])
def test_output_that_nobody_reads_is_no_finding(words, unbuffered):
    read_end, write_end = os.pipe()
    os.close(read_end)
    result = subprocess.run(
        [sys.executable, "-m", "combench", *words.split()],
        stdout=write_end,
        stderr=subprocess.PIPE,
        env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
        check=False,
    )
    os.close(write_end)
    assert (result.returncode, result.stderr) == (141, b"")
