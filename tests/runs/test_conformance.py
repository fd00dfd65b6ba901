from combench.corpus.modules import Corpus, Module
from combench.corpus.stages import Stages
from combench.drivers.settings import Settings
from combench.processes.pool import LocalPool
from combench.records.measures import Failure
from combench.records.scenario import Scenario
from combench.runs import conformance


def test_a_stage_that_cannot_be_made_is_named(cases, monkeypatch):
    path = cases / "late_flag.ll"
    corpus = Corpus("demo", Scenario.STAGED, [Module("a.c", path)])
    stages = Stages({"early": path}, [Failure("crash", "LLVM crashed", stage="scalar")])
    monkeypatch.setattr(conformance, "gather", lambda *_: [corpus])
    monkeypatch.setattr(conformance, "stages_of", lambda *_: stages)
    with LocalPool(1) as pool:
        result = conformance.check_conformance(["demo"], Settings(), pool)
    assert (result.passed, result.unreadable) == (1, ["demo (scalar): LLVM crashed"])
