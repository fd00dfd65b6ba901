import pytest

from combench.drivers.real import measure_once
from combench.drivers.selection import select_drivers
from combench.drivers.settings import Settings


@pytest.fixture
def driver(real_driver):
    def select(build, **settings):
        return select_drivers(Settings(drivers=[real_driver(build)], **settings))[0]

    return select


@pytest.fixture
def measure(driver):
    def run(build, module, **settings):
        content = module.encode() if isinstance(module, str) else module.read_bytes()
        return measure_once(driver(build, **settings), content)

    return run


@pytest.fixture
def opt_path(real_driver):
    return lambda build: real_driver(build).removeprefix("opt=")


@pytest.fixture
def script(tmp_path):
    def write(name, body):
        path = tmp_path / name
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    return write
