"""Writes sections as text, Markdown, LaTeX or HTML, and frames as CSV or JSON."""

import html
import json
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd
from tabulate import tabulate

from combench.reports import escape
from combench.reports.document import Grid, Section
from combench.reports.options import ReportFormat, TableFormat

# A longer table is folded away in Markdown, so that a pull request stays readable.
FOLD_AFTER_ROWS = 25


def as_table(rows: pd.DataFrame, section: Section, format: TableFormat) -> str:
    """CSV and JSON hold just the rows. The formats for people hold their section."""
    match format:
        case TableFormat.CSV:
            return as_csv(rows)
        case TableFormat.JSON:
            return as_json(rows)
        case TableFormat.LATEX:
            return as_latex(section)
        case TableFormat.MARKDOWN:
            return as_markdown([section])
        case TableFormat.TEXT:
            return as_text([section])


def as_prose(sections: Iterable[Section], format: ReportFormat) -> str:
    """The two formats of a report that are for people."""
    return as_markdown(sections) if format == ReportFormat.MARKDOWN else as_text(sections)


def as_text(sections: Iterable[Section]) -> str:
    return "\n\n".join(_text_section(section) for section in sections)


def as_markdown(sections: Iterable[Section]) -> str:
    return "\n\n".join(block for section in sections for block in _markdown_blocks(section))


def as_latex(section: Section) -> str:
    below = [rf"\par{{\footnotesize {escape.latex(note)}}}" for note in section.notes]
    tabular = [_tabulate(section.grid, "latex_raw", escape.latex)] if section.grid else []
    return "\n".join([*tabular, *below])


def as_html(section: Section) -> str:
    # Tabulate escapes the cells of this format itself.
    table = [_tabulate(section.grid, "html", escape.printable)] if section.grid else []
    return "\n".join([*table, *(f"<p>{html.escape(note)}</p>" for note in section.notes)])


def as_csv(frame: pd.DataFrame) -> str:
    safe = frame.astype(object).map(lambda v: escape.spreadsheet(v) if isinstance(v, str) else v)
    safe = safe.astype(frame.dtypes.to_dict())
    return safe.to_csv(index=False, lineterminator="\n").removesuffix("\n")


def as_json(value: Any) -> str:
    """JSON, in which a DataFrame is a list of objects and what was not measured is null."""
    return json.dumps(value, indent=2, default=_records, allow_nan=False)


def _records(frame: pd.DataFrame) -> Any:
    return json.loads(frame.to_json(orient="records", double_precision=15))


def _text_section(section: Section) -> str:
    above = [section.title, *section.lines] if section.title else section.lines
    parts = [escape.printable(line) for line in above]
    if section.grid:
        parts.append(_tabulate(section.grid, "simple", escape.printable))
    return "\n".join([*parts, *map(escape.printable, section.notes)])


def _markdown_blocks(section: Section) -> Iterable[str]:
    if section.title:
        yield f"### {escape.markdown(section.title)}"
    if len(section.lines) == 1:
        yield escape.markdown_line(section.lines[0])
    elif section.lines:
        yield "\n".join(f"- {escape.markdown_line(line)}" for line in section.lines)
    if section.grid:
        table = _tabulate(section.grid, "pipe", escape.markdown)
        if (rows := len(section.grid.rows)) > FOLD_AFTER_ROWS:
            table = f"<details><summary>{rows:,} rows</summary>\n\n{table}\n\n</details>"
        yield table
    yield from map(escape.markdown_line, section.notes)


def _tabulate(grid: Grid, style: str, as_literal: Callable[[str], str]) -> str:
    return tabulate(
        [[as_literal(cell) for cell in row] for row in grid.rows],
        [as_literal(field.heading) for field in grid.fields],
        tablefmt=style,
        colalign=["right" if f.is_number else "left" for f in grid.fields] if grid.rows else None,
        disable_numparse=True,
    )
