"""llvmlite as a program for the probe: it runs InstCombine alone, or -O3, on each module sent."""

import os
import sys
from pathlib import Path

import llvmlite.binding as llvm

from combench.errors import InputError
from combench.llvm.calls import configure_llvm
from combench.llvm.modules import parse_module
from combench.llvm.passes import run_passes

_O3 = "-O3"


def server_command(*, pipeline: bool) -> tuple[str, ...]:
    search_path = f"PYTHONPATH={os.pathsep.join(sys.path)}"
    return ("env", search_path, sys.executable, "-P", "-m", __name__, *([_O3] if pipeline else []))


def library_folder() -> Path:
    return Path(llvm.__file__).parent


def serve(passes: list[str] | None, options: list[str]) -> None:
    configure_llvm(options)
    requests = sys.stdin.buffer
    for length in requests:
        try:
            module = parse_module(requests.read(int(length)))
        except InputError as error:
            sys.exit(str(error))
        with module:
            run_passes(module, passes)
        os.write(sys.stdout.fileno(), b"\n")


if __name__ == "__main__":
    flags = sys.argv[1:]
    serve(None if _O3 in flags else ["instruction_combine"], [f for f in flags if f != _O3])
