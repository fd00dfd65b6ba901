import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from combench.processes.child import Child, ChildDiedError, ChildTimeoutError
from combench.processes.pool import ATTEMPTS, LocalPool, completed


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_a_child_returns_results_and_raises_errors():
    with Child() as child:
        with pytest.raises(ValueError, match="invalid literal"):
            child.call(partial(int, "x"))
        assert child.call(os.getpid) == child.process.pid


def test_a_crash_comes_with_its_last_words():
    crash = partial(exec, "import os; os.write(2, b'LLVM ERROR: no'); os.abort()")
    with Child() as child, pytest.raises(ChildDiedError, match=r"signal 6.*LLVM ERROR: no"):
        child.call(crash)


def test_a_hang_is_killed():
    with Child() as child:
        with pytest.raises(ChildTimeoutError):
            child.call(partial(time.sleep, 1000), timeout=0.1)
        assert not child.is_alive


def test_a_dying_task_is_tried_again_and_spares_the_others(tmp_path):
    tally = tmp_path / "tally"
    die = partial(exec, f"import os; print(file=open({str(tally)!r}, 'a', 1)); os._exit(3)")
    with LocalPool(2) as pool:
        done = dict(completed(pool, enumerate([die, *(partial(abs, -n) for n in (1, 2, 3))])))
    assert isinstance(done.pop(0).exception(), ChildDiedError)
    assert {key: future.result() for key, future in done.items()} == {1: 1, 2: 2, 3: 3}
    assert tally.read_text() == "\n" * ATTEMPTS


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux kills on hang-up")
def test_grandchildren_die_with_a_killed_harness():
    script = (
        "import time; from combench.processes.tether import tethered\n"
        "with tethered(['sh', '-c', 'sleep 0.2; sleep 1000 & echo $!; wait']): time.sleep(1000)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as harness:
        grandchild = int(harness.stdout.readline())
        assert is_running(grandchild)
        harness.kill()
        harness.communicate(timeout=30)  # returns once nothing holds the pipe open
    time.sleep(0.1)
    assert not is_running(grandchild)
