"""From a run's inputs to the snapshots that its drivers measure."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product

from combench.corpus.admission import CheckedCorpus, admit
from combench.corpus.inputs import Input, gather
from combench.corpus.modules import Corpus
from combench.corpus.stages import stages_of
from combench.drivers.protocol import CheckingDriver, Driver, Snapshot
from combench.drivers.real_selection import is_opt
from combench.drivers.settings import Settings
from combench.errors import InputError
from combench.processes.child import ChildDiedError
from combench.processes.pool import Workers, run_all
from combench.progress import note
from combench.records.manifest import InputEntry
from combench.records.measures import Failure, StopReason
from combench.records.rows import Source
from combench.records.scenario import Scenario


@dataclass
class Material:
    inputs: list[InputEntry] = field(default_factory=list)
    scenarios: set[Scenario] = field(default_factory=set)
    snapshots: list[Snapshot] = field(default_factory=list)
    # What no driver will get to see.
    failures: list[tuple[Source, Failure]] = field(default_factory=list)


def collect_material(
    inputs: Sequence[Input], settings: Settings, drivers: Sequence[Driver], workers: Workers
) -> Material:
    corpora = [
        admit(corpus, workers, linked=settings.link, trust_newer=_is_for_opt(corpus, settings))
        for corpus in gather(inputs, workers, settings.cc)
    ]
    if empty := [c.name for c in corpora if not any(m.survey.has_definitions for m in c.modules)]:
        message = f"{', '.join(empty)}: no function is defined, so there is nothing to measure."
        if len(empty) == len(corpora):
            raise InputError(message)
        note(message)
    if settings.link and len(corpora) > 1:
        note("--link joins each input by itself. To join several files, give their folder.")
    for corpus, driver in product(corpora, drivers):
        if isinstance(driver, CheckingDriver):
            paths = [module.path for module in corpus.modules]
            driver.check_input(corpus.name, _scenario(corpus, settings), paths)
    material = Material()
    for corpus in corpora:
        _add_corpus(material, corpus, settings, workers)
    return material


def _is_for_opt(corpus: Corpus, settings: Settings) -> bool:
    """Whether only the user's own LLVM will read the corpus."""
    only_opt = bool(settings.drivers) and all(map(is_opt, settings.drivers))
    return only_opt and not settings.link and _scenario(corpus, settings) is not Scenario.STAGED


def _scenario(corpus: Corpus | CheckedCorpus, settings: Settings) -> Scenario:
    return Scenario(settings.scenario or corpus.default_scenario)


def _add_corpus(
    material: Material, corpus: CheckedCorpus, settings: Settings, workers: Workers
) -> None:
    scenario = _scenario(corpus, settings)
    material.scenarios.add(scenario)
    material.inputs += [
        InputEntry(
            corpus=corpus.name,
            module=module.name,
            sha256=module.sha256,
            bitcode_bytes=module.survey.bitcode_bytes,
        )
        for module in corpus.modules
    ]
    material.failures += [
        (Source(corpus.name, module), Failure("input", cause))
        for module, cause in sorted(corpus.rejected.items())
    ]
    modules = [module for module in corpus.modules if module.survey.has_definitions]
    if scenario is not Scenario.STAGED:
        material.snapshots += [Snapshot(corpus.name, each.name, "", each.path) for each in modules]
        return
    tasks = [partial(stages_of, module.path, settings.timeout) for module in modules]
    outcomes = run_all(workers, tasks, f"Staging {corpus.name}")
    for module, outcome in zip(modules, outcomes, strict=True):
        try:
            paths, failures = outcome.result()
        except ChildDiedError as error:
            paths, failures = {}, [Failure(StopReason.CRASH, f"in making the stages, {error}")]
        material.snapshots += [Snapshot(corpus.name, module.name, *each) for each in paths.items()]
        material.failures += [(Source(corpus.name, module.name), each) for each in failures]
