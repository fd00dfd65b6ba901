import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

FUNCTION = """
define i32 @f{number}(i32 %x, i32 %y) {{
  %a = mul i32 %x, {number}
  %b = sub i32 %a, 3
  %c = xor i32 %y, %y
  %d = or i32 %b, %c
  ret i32 %d
}}
"""


@pytest.fixture
def project(tmp_path, empty_cache):
    """A folder of 40 modules with 100 functions each: long enough to be disturbed."""
    folder = tmp_path / "project"
    folder.mkdir()
    for module in range(40):
        numbers = range(100 * module, 100 * module + 100)
        (folder / f"{module}.ll").write_text("".join(FUNCTION.format(number=n) for n in numbers))
    return folder


def _heed_ctrl_c():
    """A shell's background job ignores it, and so would its children."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture
def start():
    """Start a Python module as a program, which ends with the test."""
    with ExitStack() as stack:

        def launch(*arguments, **options):
            command = [sys.executable, "-m", *map(str, arguments)]
            process = stack.enter_context(
                psutil.Popen(command, stdout=subprocess.DEVNULL, preexec_fn=_heed_ctrl_c, **options)
            )
            stack.callback(lambda: process.poll() is None and process.kill())
            return process

        yield launch


@pytest.fixture
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.005)

    return wait


@pytest.fixture
def wait_for_shards(wait_until):
    """Return once the run in a folder has journalled a few shards."""

    def wait(out):
        log = out / "unfinished/journal.sqlite-wal"
        wait_until(lambda: log.exists() and log.stat().st_size > 100_000)

    return wait
