"""The comment that heads a reduced file, with a command that shows its trouble."""

import shlex
from pathlib import Path

from combench.diagnose.subject import AnyDriver, Subject
from combench.diagnose.symptom import Symptom
from combench.drivers.opt import OptDriver
from combench.drivers.python import PythonDriver
from combench.llvm.calls import LLVM_VERSION
from combench.llvm.opt import Opt
from combench.records.measures import StopReason
from combench.reports.escape import printable

_FIRST_TO_VERIFY_FIXPOINT = 18


def heading(subject: Subject, symptom: Symptom) -> str:
    driver = subject.driver
    # The most iterations, the idle one counted, that are too few.
    too_few = symptom.iterations and symptom.iterations - (symptom.reason is StopReason.FIXPOINT)
    if isinstance(driver, PythonDriver):
        who, command = "combench's Python combiner", _python_command(driver, too_few)
    else:
        opt = _opt_of(driver)
        who, command = f"LLVM {opt.version}", _opt_command(opt, too_few, driver.plan.cap)
    lines = [
        f"RUN: {shlex.join(command)} %s",
        f"In {who}, this function {symptom}." + " So the command fails." * bool(too_few),
        f"Reduced from {subject.module}" + f", stage {subject.stage}" * bool(subject.stage) + ".",
    ]
    return "".join(f"; {printable(line)}\n" for line in lines)


def _opt_of(driver: AnyDriver) -> Opt:
    return driver.opt if isinstance(driver, OptDriver) else Opt("opt", Path(), LLVM_VERSION, True)


def _opt_command(opt: Opt, too_few: int | None, cap: int) -> list[str]:
    if not too_few:
        flags = opt.capped_arguments(cap)
    elif opt.major >= _FIRST_TO_VERIFY_FIXPOINT:
        # The iteration that verifies comes on top of the cap.
        flags = [f"-passes=instcombine<max-iterations={too_few - 1};verify-fixpoint>"]
    else:
        flags = [*opt.pass_arguments(None), f"-instcombine-infinite-loop-threshold={too_few}"]
    return ["opt", *opt.arguments, *flags, "-S"]


def _python_command(driver: PythonDriver, too_few: int | None) -> list[str]:
    options = driver.options
    return [
        "combench",
        "combine",
        *([f"--fail-after={too_few}"] if too_few else []),
        *(f"--rules={file.path}" for file in options.rule_files),
        *(f"--disable-rule={name}" for name in sorted(options.disabled_rules)),
        *(f"--set={key}={value}" for key, value in options.policies),
    ]
