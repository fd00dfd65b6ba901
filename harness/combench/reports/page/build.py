"""Puts the page together."""

import base64
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from combench.atomic import write_atomically
from combench.reports import measures, provenance
from combench.reports.caps import CapAdvice, predict_caps
from combench.reports.caps_output import cap_section
from combench.reports.document import COUNT, Field, Grid, Section, listing
from combench.reports.options import MAX_LOSS
from combench.reports.page.functions import function_list
from combench.reports.parts import caveats_of, is_pipeline, parts_of, scenario_of
from combench.reports.plots import cost, iterations, style, trends
from combench.reports.plots.agreement import driver_agreement
from combench.reports.summary import agreement_sections, finding_sections
from combench.reports.table import table_section
from combench.runs.stored import Run, Stored, as_runs

ERRORS_SHOWN = 200
INPUTS_SHOWN = 50

_TEMPLATES = Environment(
    loader=PackageLoader("combench.reports.page", "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class Picture:
    title: str
    png_base64: str


@dataclass(frozen=True)
class Chapter:
    title: str
    blocks: list[Section | Picture]


def report(
    *stored: Stored,
    output: str | os.PathLike[str],
    caps: Mapping[Run, list[CapAdvice]] | None = None,
) -> Path:
    """Write the page for these runs. A pipeline run shows cap advice only if `caps` has it."""
    runs = as_runs(stored)
    parts = [part for run in runs for part in parts_of(run)]
    page = _TEMPLATES.get_template("page.html").render(
        corpora=list(dict.fromkeys(name for part in parts for name in part.inputs["corpus"])),
        scenarios=list(dict.fromkeys(map(scenario_of, runs))),
        table=table_section(*runs),
        runs=[(run, list(_chapters(run, (caps or {}).get(run, [])))) for run in runs],
        functions=function_list(parts, name_runs=len(runs) > 1),
        caveats=caveats_of(parts),
    )
    path = Path(output)
    write_atomically(path, page.encode(errors="backslashreplace"))
    return path


def _chapters(run: Run, advice: list[CapAdvice]) -> Iterator[Chapter]:
    if errors := finding_sections(run, ERRORS_SHOWN):
        yield Chapter("Errors", [*errors])
    plots = [iterations.iteration_histogram(run), iterations.worklist_by_iteration(run)]
    yield Chapter("Iterations", [*map(_picture, plots), _idle_section(run)])
    if agreement := agreement_sections(run):
        yield Chapter("Agreement", [*agreement, _picture(driver_agreement(run))])
    if run.count("samples"):
        yield Chapter("Time", [_picture(cost.time_by_phase(run)), _picture(cost.cost_by_size(run))])
    yield _caps_chapter(run, advice)
    if not errors:
        yield Chapter("Errors", [Section(lines=["None. Every execution ended normally."])])
    yield Chapter("How it was made", [*_provenance_sections(run)])


def _picture(figure: Figure) -> Picture:
    return Picture(figure.get_suptitle(), base64.b64encode(style.picture(figure, "png")).decode())


def _idle_section(run: Run) -> Section:
    fields = {
        "driver": Field("Driver"),
        "iterations": Field("Share of iterations", ".1%"),
        "visits": Field("Share of visits", ".1%"),
        "seconds": Field("Share of time", ".1%"),
    }
    lines = ["An idle iteration changes nothing. It only shows that the fixpoint is reached."]
    grid = Grid.of(measures.idle_share(run), fields)
    return Section("Work spent on idle iterations", lines, grid, caveats_of(parts_of(run)))


def _caps_chapter(run: Run, advice: list[CapAdvice]) -> Chapter:
    if not advice and is_pipeline(run):
        why = (
            "In a pipeline, a cap changes what later passes see, so each cap must be measured. "
            "Use combench caps, or combench report --measure-caps."
        )
        return Chapter("Caps", [Section(lines=[why])])
    advice = advice or predict_caps(run)
    sections = [cap_section(each, MAX_LOSS) for each in advice]
    return Chapter("Caps", [_picture(trends.cap_tradeoff(advice)), *sections])


def _provenance_sections(run: Run) -> Iterator[Section]:
    manifest, inputs, parts = run.manifest, run.manifest["inputs"], parts_of(run)
    groups = {
        "Run": {"created": manifest["created"], **provenance.run_facts(run)},
        **{f"Driver {part.label}": provenance.driver_facts(part) for part in parts},
        "Machine": provenance.flatten(manifest["machine"]),
    }
    for title, facts in groups.items():
        if facts:
            yield Section(title, grid=Grid([Field(""), Field("")], list(map(list, facts.items()))))
    fields = {
        "corpus": Field("Corpus"),
        "module": Field("Module"),
        "bitcode_bytes": Field("Bytes", COUNT),
        "sha256": Field("SHA-256"),
    }
    yield from listing("Inputs", pd.DataFrame(inputs[:INPUTS_SHOWN]), fields, len(inputs))
