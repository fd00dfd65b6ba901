"""Finding an opt, choosing its method, and refusing what cannot be measured."""

import ctypes
import errno
import platform
import shutil
import struct
import subprocess

import pytest

import combench
from combench.drivers.opt import opt_driver
from combench.drivers.selection import select_drivers
from combench.drivers.settings import Settings
from combench.llvm import known_answer
from combench.llvm.modules import read_module
from combench.llvm.opt import find_opt
from combench.llvm.plan import Plan
from combench.llvm.probe import trust
from combench.llvm.probe.symbols import Symbols


def imitation(version):
    return f'echo "LLVM version {version}"; echo "modular optimizer"'


def forbid_ptrace():
    """A seccomp filter for this process and its children, like a strict container's."""
    number = {"x86_64": 101, "aarch64": 117}[platform.machine()]
    load, jump_if, give = 0x20, 0x15, 0x06
    refuse, allow = 0x50000 | errno.EPERM, 0x7FFF0000
    steps = [(load, 0, 0, 0), (jump_if, 0, 1, number), (give, 0, 0, refuse), (give, 0, 0, allow)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    prctl = ctypes.CDLL(None).prctl
    no_new_privileges, seccomp, filtering = 38, 22, 2
    assert prctl(no_new_privileges, 1, 0, 0, 0) == 0
    assert prctl(seccomp, filtering, struct.pack("HP", len(steps), ctypes.addressof(code))) == 0


def test_a_bare_opt_is_the_newest_on_path(script, tmp_path, monkeypatch):
    script("opt", imitation("14.0.6"))
    script("opt-9", imitation("9.0.1"))
    script("opt-21", imitation("21.1.0git"))
    script("opt-30", "exit 1")
    script("optscript", imitation("99.0.0"))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert (find_opt().name, find_opt().major) == ("opt-21", 21)


def test_no_opt_on_path(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(combench.InputError, match="no opt on PATH"):
        find_opt()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("echo hello", "is not LLVM's opt"),
        ("echo LLVM version 22.1.0", "is not LLVM's opt"),
        ("exec ./no-such-program", "does not start"),
        (imitation("9.0.1"), "measures LLVM 10 and later"),
    ],
)
def test_a_program_that_is_no_usable_opt(script, body, cause):
    with pytest.raises(combench.InputError, match=cause):
        find_opt(str(script("opt", body)))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"drivers": "opt=/no/such/opt"}, "does not exist"),
        ({"drivers": "opt=/"}, "is not a program"),
        ({"drivers": "opt="}, "names no program"),
        ({"drivers": "python", "scenario": "pipeline"}, "cannot run inside LLVM's pipeline"),
        ({"drivers": "python", "max_iterations": "native"}, "real LLVM's own cap"),
        ({"drivers": "llvm", "passes": "instcombine"}, "--passes needs an opt"),
        ({"drivers": "opt", "passes": "sroa", "scenario": "staged"}, "--scenario pipeline"),
        ({"drivers": "llvm", "opt_args": ["-x"]}, "Add --driver opt"),
    ],
)
def test_settings_that_no_driver_can_honour(options, cause):
    with pytest.raises(combench.InputError, match=cause):
        select_drivers(Settings(**options))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"passes": "no-such-pass,instcombine"}, "unknown pass name"),
        ({"opt_args": "-nope"}, "Unknown command"),
    ],
)
def test_options_that_opt_refuses(driver, options, cause):
    with pytest.raises(combench.InputError, match=cause):
        driver("22", **options)


def test_a_pipeline_without_instcombine(driver):
    with pytest.raises(combench.InputError, match="no instcombine"):
        driver("22", passes="sroa")


def test_a_stripped_opt_before_18(opt_path, tmp_path):
    original = find_opt(opt_path("16")).path.resolve()
    for folder in ("bin", "lib"):
        (tmp_path / folder).mkdir()
    for library in original.parents[1].glob("lib/*.so*"):
        if library.name.startswith("libLLVM-16"):
            subprocess.run(["strip", "-o", tmp_path / "lib" / library.name, library], check=True)
        else:
            (tmp_path / "lib" / library.name).symlink_to(library)
    stripped = shutil.copy(original, tmp_path / "bin")
    with pytest.raises(combench.InputError, match=r"stripped of its symbols.*LLVM 18 or later"):
        opt_driver(find_opt(stripped), Plan())


def test_staged_needs_opt_22(real_driver, cases):
    with pytest.raises(combench.InputError, match=r"LLVM 19.*cannot read them.*\n.*pipeline"):
        combench.run(cases / "ladder_3.ll", drivers=real_driver("stripped-19"), scenario="staged")


def test_an_opt_too_old_for_the_bitcode(cli, real_driver, cases, tmp_path):
    module = tmp_path / "new.bc"
    module.write_bytes(read_module(cases / "ladder_3.ll").as_bitcode())
    result = cli("run", module, "--driver", real_driver("10"), "--out", tmp_path / "run")
    assert result.returncode == 2
    assert all(words in result.stderr for words in ("(LLVM 10)", "by LLVM 22", "--cc clang-10"))


def test_an_old_opt_gets_the_original_bytes_and_one_bad_file_is_a_row(real_driver, cases, tmp_path):
    typed = "define i32 @f(i32* %p) {\n  %v = load i32, i32* %p\n  ret i32 %v\n}\n"
    (tmp_path / "typed.ll").write_text(typed)
    shutil.copy(cases / "ladder_3.ll", tmp_path)
    run = combench.run(tmp_path, drivers=real_driver("10"))
    assert list(run.executions.function) == ["f"]
    assert list(zip(run.errors.module, run.errors.kind, strict=True)) == [("ladder_3.ll", "input")]


def test_two_builds_are_variants_and_record_their_methods(real_driver, cases):
    drivers = [real_driver("stripped-19"), real_driver("22")]
    run = combench.run(cases / "ladder_3.ll", drivers=drivers, scenario="pipeline")
    entries = {each["variant"]: each["details"] for each in run.manifest["drivers"]}
    assert {variant: each["method"] for variant, each in entries.items()} == {
        "19": "pass-manager",
        "22": "probe",
    }
    assert any("Approximate" in note for note in entries["19"]["notes"])
    assert set(run.executions.variant) == {"19", "22"}


def test_hooks_that_give_a_wrong_answer_are_not_used(driver, empty_cache, monkeypatch):
    monkeypatch.setattr(known_answer, "WORKLIST_INITIAL", [9, 9, 9])
    details = driver("22").describe()["details"]
    assert details["method"] == "pass-manager"
    assert "wrong answer on a known input" in details["notes"][0]
    with pytest.raises(combench.InputError, match="wrong answer on a known input"):
        driver("16")


def test_a_build_is_surveyed_again_only_when_it_changes(script, opt_path, monkeypatch):
    surveys = []
    survey = trust._survey
    monkeypatch.setattr(trust, "_survey", lambda *given: surveys.append(1) or survey(*given))
    for build, expected, method in [
        ("22", 1, "probe"),
        (None, 1, "probe"),
        ("stripped-22", 2, "pass-manager"),
    ]:
        if build:
            path = script("opt", f'exec {opt_path(build)} "$@"')
        details = opt_driver(find_opt(str(path)), Plan()).describe()["details"]
        assert (len(surveys), details["method"]) == (expected, method)


def test_the_cap_is_found_in_llvm_19s_signature():
    name = (
        "_ZL31combineInstructionsOverFunctionRN4llvm8FunctionERNS_19InstructionWorklistEPNS_9"
        "AAResultsERNS_15AssumptionCacheERNS_17TargetLibraryInfoERNS_19TargetTransformInfoERNS_13"
        "DominatorTreeERNS_25OptimizationRemarkEmitterEPNS_18BlockFrequencyInfoEPNS_21"
        "BranchProbabilityInfoEPNS_18ProfileSummaryInfoEPNS_8LoopInfoERKNS_18InstCombineOptionsE"
    )
    assert Symbols({"combine": {"name": f"{name}.llvm.77"}}).cap_location() == (12, 1)


def test_where_attaching_is_forbidden(cli, real_driver, cases, tmp_path):
    def run(*drivers):
        arguments = [cases / "ladder_3.ll", *drivers, "--out", tmp_path / "run"]
        return cli("run", *arguments, preexec_fn=forbid_ptrace)

    asked = run("--driver", "llvm")
    assert (asked.returncode, "forbids attaching" in asked.stderr) == (2, True)

    assert run("--driver", real_driver("22")).returncode == 0
    assert list(combench.load(tmp_path / "run").executions.iterations) == [4]


def test_a_default_run_goes_on_where_attaching_is_forbidden(cli, cases, tmp_path):
    result = cli("run", cases / "ladder_3.ll", "--out", tmp_path / "run", preexec_fn=forbid_ptrace)
    assert result.returncode == 0
    assert len([line for line in result.stderr.splitlines() if "llvm driver" in line]) == 1
    assert list(combench.load(tmp_path / "run").executions.driver) == ["python"]
