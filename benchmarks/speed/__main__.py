"""Measures combench beside what it competes with. Exits with 1 unless every target is met."""

import argparse
import os
import platform
import sys
import tempfile
from contextlib import suppress
from multiprocessing.pool import ThreadPool
from pathlib import Path

import llvmlite.binding as llvm
from benchmarks.speed import combiner, peer, reader, real_llvm, start_up
from benchmarks.speed.results import Result, as_markdown
from benchmarks.speed.setting import Setting

from combench.errors import InputError
from combench.processes.pool import available_cores

# These start several processes at once, so they have the machine to themselves.
ALONE = {
    "start-up": start_up.against_pandas,
    "probe": real_llvm.probe,
    "stripped": real_llvm.stripped,
}
# These need one core. The trace takes longer than all of them, so it runs beside them.
ONE_CORE = {
    "compiled": combiner.compiled,
    "interpreted": combiner.interpreted,
    "xdsl": peer.against_xdsl,
    "reader": reader.against_llvmlite,
}
ROWS = ONE_CORE | ALONE | {"trace": real_llvm.trace}
DEFAULT_ROWS = [name for name in ROWS if name != "stripped"]


def main() -> int:
    options = parse_options()
    chosen = options.rows or DEFAULT_ROWS
    machine = describe_machine()
    with tempfile.TemporaryDirectory() as scratch:
        setting = Setting(options.opt, options.stripped_opt, options.rounds, Path(scratch))
        rows = measure(chosen, setting)
    results = [result for name in ROWS for result in rows.get(name, [])]
    print(f"{as_markdown(results)}\n\n{machine}")
    return int(not all(rows.values()) or any(result.misses_target for result in results))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"of {', '.join(ROWS)}; default: all but stripped")
    parser.add_argument("--opt", required=True, help="a release opt 22 with its symbols")
    parser.add_argument("--stripped-opt", default="opt-22", help="one without; default: opt-22")
    parser.add_argument("--rounds", type=int, help="default: 1 to 5, by the length of a row")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]!r}. The rows are: {', '.join(ROWS)}")
    if options.rounds is not None and options.rounds < 1:
        parser.error("--rounds must be 1 or more")
    return options


def measure(chosen: list[str], setting: Setting) -> dict[str, list[Result]]:
    def in_turn(names: list[str]) -> dict[str, list[Result]]:
        return {name: measure_row(name, setting) for name in names if name in chosen}

    rows = in_turn(list(ALONE))
    if "trace" in chosen:
        with suppress(InputError):  # The row itself will say why.
            real_llvm.probe_times(setting)
    with ThreadPool(1) as beside:
        traced = beside.apply_async(in_turn, [["trace"]])
        return rows | in_turn(list(ONE_CORE)) | traced.get()


def measure_row(name: str, setting: Setting) -> list[Result]:
    """Empty if it cannot be measured, which costs no other row."""
    print(f"Measuring {name}", file=sys.stderr)
    try:
        results = list(ROWS[name](setting))
    except InputError as error:
        print(f"error: {name} was not measured: {error}", file=sys.stderr)
        return []
    for result in results:
        print("  " + " | ".join(filter(None, result.cells())), file=sys.stderr)
    return results


def describe_machine() -> str:
    return (
        f"{platform.system()} on {available_cores()} cores of {llvm.get_host_cpu_name()}, "
        f"Python {platform.python_version()}, load average {os.getloadavg()[0]:.1f} at the start."
    )


if __name__ == "__main__":
    sys.exit(main())
