"""Finds an `opt`, and knows how each release wants to be called."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from combench.errors import InputError
from combench.llvm.plan import O3
from combench.llvm.watch import gist, patience
from combench.processes.tether import run_tethered

OLDEST_LLVM = 10
_LAST_WITH_LEGACY_PASSES = 12
_LAST_WITH_CAP_FLAG = 16
_LAST_WITH_LOOP_THRESHOLD = 17
_NO_LIMIT = 2**31 - 1

_NAME = re.compile(r"opt(-?\d+(\.\d+)*)?")
_WAY_OUT = "Name one with --driver opt=PATH, or use --driver llvm, which comes with combench."


@dataclass(frozen=True)
class Opt:
    # As the user gave it, or its bare name if it was found on PATH.
    name: str
    path: Path
    version: str
    is_slow_build: bool
    # The user's own flags.
    arguments: tuple[str, ...] = ()

    @property
    def major(self) -> int:
        return int(self.version.partition(".")[0])

    @property
    def command(self) -> tuple[str, ...]:
        """Without the flags by which old releases would cut iterations short."""
        lifted = []
        if self.major <= _LAST_WITH_LOOP_THRESHOLD:
            lifted.append("-instcombine-infinite-loop-threshold")
        if self.major <= _LAST_WITH_CAP_FLAG:
            lifted.append("-instcombine-max-iterations")
        flags = self.unless_given(dict.fromkeys(lifted, _NO_LIMIT))
        return (str(self.path), *flags, *self.arguments)

    def unless_given(self, values: dict[str, int]) -> list[str]:
        """Each flag with its value, except those that the user has set."""
        given = {"-" + each.lstrip("-").partition("=")[0] for each in self.arguments}
        return [f"{flag}={value}" for flag, value in values.items() if flag not in given]

    def pass_arguments(self, passes: str | None) -> list[str]:
        """The flags that run `passes`, or InstCombine alone."""
        if passes == O3:
            return ["-O3"]
        if passes is not None:
            return [f"-passes={passes}"]
        if self.major <= _LAST_WITH_LEGACY_PASSES:
            return ["-instcombine"]
        if self.major <= _LAST_WITH_LOOP_THRESHOLD:
            return ["-passes=instcombine"]
        return ["-passes=instcombine<no-verify-fixpoint>"]

    def capped_arguments(self, iterations: int) -> list[str]:
        """The flags that run InstCombine alone for at most `iterations`, with no probe."""
        if self.major <= _LAST_WITH_CAP_FLAG:
            return [*self.pass_arguments(None), f"-instcombine-max-iterations={iterations}"]
        unverified = ";no-verify-fixpoint" if self.major > _LAST_WITH_LOOP_THRESHOLD else ""
        return [f"-passes=instcombine<max-iterations={iterations}{unverified}>"]

    def run(
        self, arguments: Sequence[str], module: bytes, timeout: float = 0
    ) -> subprocess.CompletedProcess[bytes]:
        """Raises `subprocess.TimeoutExpired`."""
        command = [str(self.path), *self.arguments, *arguments]
        return run_tethered(command, stdin=module, timeout=timeout or patience(len(module)))

    def check_arguments(self, passes: str | None) -> None:
        """Have it try the pipeline and the user's flags on an empty module."""
        result = self.run([*self.pass_arguments(passes), "-disable-output"], b"")
        if result.returncode:
            raise InputError(
                f"{self.name} refuses its options: {gist(result.stderr)}\n"
                "Check --passes and --opt-arg against its --help."
            )
        # Only the predefined pipelines, such as default<O2>, run it without naming it.
        if passes and not re.search(r"(?<!aggressive-)instcombine|<O[123sz]", passes):
            raise InputError(f"--passes {passes} has no instcombine, so nothing would be measured.")


def find_opt(name: str | None = None) -> Opt:
    """The `opt` at the path or of the name given, or else the newest on PATH."""
    opt = _identify(name) if name else _newest_on_path()
    if opt.major < OLDEST_LLVM:
        raise InputError(
            f"{opt.name} is LLVM {opt.major}, and combench measures LLVM {OLDEST_LLVM} and later.\n"
            + _WAY_OUT
        )
    return opt


def _newest_on_path() -> Opt:
    names = dict.fromkeys(
        file.name
        for folder in os.get_exec_path()
        for file in sorted(Path(folder).glob("opt*"))
        if _NAME.fullmatch(file.name)
    )
    found = []
    for name in names:
        with suppress(InputError):
            found.append(_identify(name))
    if not found:
        raise InputError(f"there is no opt on PATH.\n{_WAY_OUT}")
    return max(found, key=lambda opt: [int(part) for part in re.findall(r"\d+", opt.version)])


def _identify(name: str) -> Opt:
    expanded = Path(name).expanduser()
    path = shutil.which(expanded if name.startswith("~") else name)
    if path is None:
        cause = "is not a program" if expanded.exists() else "does not exist"
        raise InputError(f"{name} {cause}.\n{_WAY_OUT}")
    about = _ask(name, path, "--version")
    version = re.search(r"LLVM version (\d+\.\S*)", about)
    # llc and the other tools answer --version alike.
    if version is None or "modular optimizer" not in _ask(name, path, "--help"):
        raise InputError(f"{name} is not LLVM's opt.\n{_WAY_OUT}")
    is_slow = "with assertions" in about or "DEBUG build" in about
    return Opt(name, Path(path).absolute(), version[1], is_slow)


def _ask(name: str, path: str, flag: str) -> str:
    try:
        answer = run_tethered([path, flag], timeout=patience(0))
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"{name} is not LLVM's opt: {error}.\n{_WAY_OUT}") from None
    if answer.returncode == 127:
        raise InputError(f"{name} does not start: {gist(answer.stderr)}\n{_WAY_OUT}")
    return answer.stdout.decode(errors="replace")
