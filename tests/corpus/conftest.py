import pytest

from combench.corpus.admission import admit
from combench.corpus.inputs import gather
from combench.llvm.modules import read_module
from combench.processes.pool import LocalPool


@pytest.fixture
def pool(empty_cache):
    with LocalPool(1) as workers:
        yield workers


@pytest.fixture
def admitted(pool):
    def of(given, *, linked=False):
        [corpus] = gather([given], pool)
        return admit(corpus, pool, linked=linked)

    return of


@pytest.fixture
def functions():
    """The names that each module of a corpus defines, as LLVM reads them."""

    def of(corpus):
        modules = {module.name: read_module(module.path) for module in corpus.modules}
        return {
            name: [function.name for function in module.functions if not function.is_declaration]
            for name, module in modules.items()
        }

    return of
