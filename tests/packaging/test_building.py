"""`setup.py`, on a package with a core of a few lines."""

import os
import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest

MATCHING = """
def builtin_matcher_source() -> str:
    return "from combench.ir.numbers import answer\\ndef visit() -> int: return answer()"
"""
ASK = "import combench.combiner.builtin_matcher as m; print(m.visit(), m.__file__[-3:])"


@pytest.fixture
def checkout(tmp_path, request):
    folder = tmp_path / "checkout"
    for layer in ("ir", "facts", "combiner", "records"):
        (folder / "harness/combench" / layer).mkdir(parents=True)
        (folder / "harness/combench" / layer / "__init__.py").touch()
    for name in ("setup.py", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(request.config.rootpath / name, folder)
    (folder / "harness/combench/__init__.py").write_text("__version__ = '1'")
    (folder / "harness/combench/combiner/matching.py").write_text(MATCHING)
    return folder


def install(checkout, answer, **environment):
    """Returns what the installed matcher answers, and the suffix of its file."""
    (checkout / "harness/combench/ir/numbers.py").write_text(
        f"def answer() -> int: return {answer}"
    )
    before = set((checkout / "harness").rglob("*"))
    installed = checkout.with_name("installed")
    shutil.rmtree(installed, ignore_errors=True)
    pip = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "-w", installed, checkout], env=os.environ | environment, check=True)
    assert set((checkout / "harness").rglob("*")) == before
    [wheel] = installed.iterdir()
    with ZipFile(wheel) as archive:
        archive.extractall(installed)
    return subprocess.check_output([sys.executable, "-c", ASK], cwd=installed, text=True).split()


@pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
def test_no_build_keeps_anything_stale_from_the_one_before(checkout):
    (checkout / "harness/combench/ir/doomed.py").touch()
    assert install(checkout, 1) == ["1", ".so"]
    (checkout / "harness/combench/ir/doomed.py").unlink()
    assert install(checkout, 2) == ["2", ".so"]
    assert not list(checkout.with_name("installed").rglob("doomed*"))
    assert install(checkout, 3, CC="no-such-compiler") == ["3", ".py"]
