"""Runs a combench command, then prints its times and each kind of process's peak memory.

python benchmarks/footprint.py run duckdb --driver python
"""

import re
import sys
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import psutil

KINDS = ("scheduler", "child", "grandchild")


def sample(process, depth, peaks, seconds):
    with suppress(psutil.Error, OSError):
        if peak := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            kind = KINDS[min(depth, len(KINDS) - 1)]
            peaks[kind] = max(peaks[kind], int(peak[1]))
        seconds[process.pid] = sum(process.cpu_times()[:2])
        for child in process.children():
            sample(child, depth + 1, peaks, seconds)


def main():
    peaks, seconds = defaultdict(int), {}
    started = time.monotonic()
    harness = psutil.Popen([sys.executable, "-m", "combench", *sys.argv[1:]])
    while harness.poll() is None:
        sample(harness, 0, peaks, seconds)
        time.sleep(0.2)
    print(f"wall {time.monotonic() - started:.0f} s, CPU at least {sum(seconds.values()):.0f} s")
    for kind, kilobytes in peaks.items():
        print(f"{kind}: {kilobytes / 1024:.0f} MiB")
    sys.exit(harness.returncode)


if __name__ == "__main__":
    main()
