"""The clang that turns C and C++ into bitcode on which no pass has run."""

import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from combench.errors import InputError
from combench.processes.tether import describe_exit, run_tethered

NO_PASSES = ("-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-w")
_ZIG_FLAGS = ("-O3", "-Xclang", "-O3", "-g0", "-fno-sanitize=all", "-target", "x86_64-linux-gnu")
_MESSAGE_LINES = 5


class CompileError(InputError):
    """The compiler refused a unit. The message is the compiler's."""


@dataclass(frozen=True)
class Compiler:
    # Differs whenever the output may.
    identity: str
    c: tuple[str, ...]
    cxx: tuple[str, ...]

    def run(self, arguments: Sequence[str], directory: Path, target: Path, *, cxx: bool) -> None:
        if any("\0" in word for word in arguments):
            raise CompileError("its command has a NUL character in it")
        with tempfile.TemporaryDirectory(prefix="combench-") as scratch:
            # zig would keep a second copy of each result in a cache of its own.
            places = dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), scratch)
            output = Path(scratch) / "unit.bc"
            command = [*(self.cxx if cxx else self.c), *arguments, "-o", str(output)]
            result = run_tethered(command, cwd=directory, env=os.environ | places)
            if result.returncode != 0 or not output.exists():
                raise CompileError(_complaint(result.stderr, result.returncode))
            shutil.copyfile(output, target)


def recipe_compiler(cc: str | None) -> Compiler:
    """For recipes: by default the pinned clang with its own headers, the same on every machine."""
    if cc is not None:
        return users_compiler(cc, ("-O3", "-DNDEBUG"))
    zig = str(_zig_folder() / "zig")
    identity = f"ziglang {version('ziglang')}"
    return Compiler(identity, (zig, "cc", *_ZIG_FLAGS), (zig, "c++", *_ZIG_FLAGS))


def host_compiler() -> Compiler:
    """The pinned clang as a plain clang, with this machine's headers and C++ library."""
    folder = _zig_folder()
    target = f"--target={os.uname().machine}-{'apple-darwin' if _is_macos() else 'linux-gnu'}"
    clang = (str(folder / "zig"), "clang", "-resource-dir", str(folder / "lib"), target)
    return Compiler(f"ziglang {version('ziglang')} host", clang, (*clang, "--driver-mode=g++"))


def users_compiler(cc: str, flags: Sequence[str] = ()) -> Compiler:
    """`cc` is a clang's name or path, with any flags after it."""
    try:
        name, *own_flags = [cc] if shutil.which(cc) else shlex.split(cc)
    except ValueError:
        raise InputError(f"--cc {cc!r} is no command. Name a clang, as in --cc clang-19.") from None
    if (program := shutil.which(name)) is None:
        raise InputError(f"--cc {name}: no such program. Name a clang, as in --cc clang-19.")
    program = str(Path(program).absolute())
    banner = run_tethered([program, "--version"]).stdout.decode(errors="replace")
    if "clang version" not in banner:
        raise InputError(f"--cc {name} is not a clang, and only clang writes LLVM bitcode.")
    command = (program, *own_flags, *flags)
    return Compiler(shlex.join([banner, *command]), command, (*command, "--driver-mode=g++"))


def _zig_folder() -> Path:
    spec = find_spec("ziglang")
    if spec is None or spec.origin is None:
        raise InputError("the ziglang package is missing. Install it, or name a clang with --cc.")
    return Path(spec.origin).parent


def _is_macos() -> bool:
    return os.uname().sysname == "Darwin"


def _complaint(stderr: bytes, status: int) -> str:
    lines = stderr.decode(errors="replace").strip().splitlines()
    errors = [line for line in lines if re.search(r"\berror: ", line)] or lines[-_MESSAGE_LINES:]
    return "\n".join(errors) or f"the compiler wrote nothing and ended with {describe_exit(status)}"
