"""The text that ends `combench run`. It imports no plotting library, so as to stay quick."""

import pandas as pd

from combench.reports import measures, render
from combench.reports.document import COUNT, PLACE, Field, Grid, Section, fields_for, listing
from combench.reports.names import shorten
from combench.reports.parts import caveats_of, parts_of
from combench.reports.table import table_section
from combench.runs.stored import Run

COSTLIEST = 10
FINDINGS_SHOWN = 20
HISTOGRAM_ROWS = 20
MESSAGE_WIDTH = 300
BAR_WIDTH = 24


def summarize(run: Run) -> str:
    """The table, the histogram, the drivers' agreement, the costliest functions, findings."""
    return render.as_text(
        [
            table_section(run),
            _histogram_section(run),
            *agreement_sections(run),
            *_costliest_sections(run),
            *finding_sections(run, FINDINGS_SHOWN),
        ]
    )


def agreement_sections(run: Run) -> list[Section]:
    rows = measures.agreement(run)
    if rows.empty:
        return []
    fields = {
        "driver": Field("Driver"),
        "reference": Field("Against"),
        "executions": Field("Shared executions", COUNT),
    }
    for count, heading in measures.AGREEMENT_COUNTS.items():
        fields[count] = Field(heading, ".2%")
        # Near agreement must not round up to 100%.
        shares = rows[count].astype("Float64")
        rows[count] = shares.mask((shares < 1).fillna(False), shares.clip(upper=0.9999))
    return [Section("How often the drivers agree", grid=Grid.of(rows, fields))]


def finding_sections(run: Run, limit: int) -> list[Section]:
    rows = pd.concat([measures.findings(p).assign(driver=p.label) for p in parts_of(run)])
    return finding_listing("Findings", rows.head(limit), len(rows))


def finding_listing(title: str, rows: pd.DataFrame, size: int) -> list[Section]:
    shown = rows.reset_index(drop=True)
    messages = shown["message"].astype(object).fillna("")
    shown["corpus"] = shown["corpus"].astype(str).mask(lambda c: c == shown["module"].astype(str))
    shown["message"] = [shorten(" ".join(text.split()), MESSAGE_WIDTH) for text in messages]
    fields = {
        "kind": Field("Kind"),
        "driver": Field("Driver"),
        **PLACE,
        "message": Field("Message"),
    }
    return listing(f"{title} ({size:,})", shown, fields, size)


def _histogram_section(run: Run) -> Section:
    counts = measures.histogram(run)
    if len(counts) > HISTOGRAM_ROWS:
        head, tail = counts.iloc[: HISTOGRAM_ROWS - 1], counts.iloc[HISTOGRAM_ROWS - 1 :]
        counts = pd.concat([head, tail.sum().to_frame(f"{tail.index[0]}-{tail.index[-1]}").T])
    fields = [Field("Iterations", COUNT)]
    for label in counts:
        fields += [Field(str(label), COUNT), Field("")]
    tallest = counts.to_numpy().max(initial=1)
    rows = [[str(iterations)] for iterations in counts.index]
    for row, executions in zip(rows, counts.to_numpy(), strict=True):
        for count in executions:
            # Rounded up, so that a lone function shows.
            row += [f"{count:,}", "#" * -(-count * BAR_WIDTH // tallest)]
    return Section("Executions by iteration count", grid=Grid(fields, rows))


def _costliest_sections(run: Run) -> list[Section]:
    """Ranked by the first driver that has times, with every driver's figures beside."""
    parts = parts_of(run)
    costs = {part.label: measures.functions(part) for part in parts}
    timed = [label for label, rows in costs.items() if rows["seconds"].notna().any()]
    leader = (timed or list(costs))[0]
    top = costs[leader].head(COSTLIEST)
    fields = {
        **PLACE,
        "instructions": Field("Instructions", COUNT),
        "executions": Field("Executions", COUNT),
    }
    for label, rows in costs.items():
        same = rows.reindex(top.index)
        prefix = f"{label} " if len(parts) > 1 else ""
        for column, values, spec in [
            ("iterations", same["iterations"], COUNT),
            ("ms", same["seconds"] * 1000, ",.2f"),
        ]:
            top[f"{label} {column}"] = values
            fields[f"{label} {column}"] = Field(prefix + column, spec)
    title = f"Costliest functions, by the {'time' if timed else 'counts'} of {leader}"
    caveats = caveats_of(parts)
    named = next(part for part in parts if part.label == leader).named(top)
    return listing(title, named, fields_for(run, fields)) + (
        [Section(lines=caveats)] if caveats else []
    )
