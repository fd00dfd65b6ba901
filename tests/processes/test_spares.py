import os
import signal

import pytest

from combench.processes.child import Child
from combench.processes.spares import Spares


@pytest.fixture
def spares(monkeypatch):
    monkeypatch.setattr("combench.processes.spares._QUICK_SECONDS", float("inf"))
    return Spares(lambda _key: Child())


def pid_from(spares, key):
    with spares.borrow(key) as child:
        return child.call(os.getpid)


def test_a_process_serves_again_but_only_its_own_kind(spares):
    assert pid_from(spares, "a") == pid_from(spares, "a") != pid_from(spares, "b")


def test_one_that_died_while_idle_is_replaced(spares):
    with spares.borrow("a") as child:
        pass
    child.signal(signal.SIGKILL)
    child.process.wait()
    assert pid_from(spares, "a") != child.process.pid


def test_a_slow_task_ends_its_process(spares, monkeypatch):
    monkeypatch.setattr("combench.processes.spares._QUICK_SECONDS", 0)
    assert pid_from(spares, "a") != pid_from(spares, "a")
