import time
from concurrent.futures import ThreadPoolExecutor

from combench.llvm.probe import trust


def test_rivals_survey_a_build_once(tmp_path, monkeypatch):
    surveyed = []

    def survey_stripped(program, origin):
        surveyed.append(origin)
        time.sleep(0.1)  # for the others to arrive
        return {"stamps": {}, "found": {}}

    monkeypatch.setattr(trust, "_survey", survey_stripped)
    monkeypatch.setattr(trust, "require_permission", lambda: None)
    with ThreadPoolExecutor(4) as threads:
        rivals = [threads.submit(trust.trusted_symbols, None, "opt", tmp_path) for _ in range(4)]
    assert {str(each.exception()) for each in rivals} == {"it is stripped of its symbols"}
    assert surveyed == ["opt"]
