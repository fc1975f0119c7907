"""The report's essentials as text that fits the terminal."""

import textwrap
from dataclasses import replace

import click
from rich.cells import cell_len

from brainbench.report import score_tables, significance_tables
from brainbench.report.comparison import Comparison
from brainbench.report.table import Cell, Table
from brainbench.report.text import printable, shorten
from brainbench.report.verdict import caveats, gap_lines, statistic_lines, verdict

_GUTTER = "  "
_LONGEST_NAME = 32
_WIDEST_PARAGRAPH = 100
# Larger tables than these would push the verdict far out of sight.
_MOST_MODELS = 8
_MOST_DATASETS = 20


def report_text(comparison: Comparison, width: int, full: bool = False) -> str:
    """The verdict, then the summary. `full` adds every metric's tables, however large."""
    compared = comparison.headline
    datasets, models = compared.means.shape
    parts = [click.style(_paragraph(comparison.results.name, width), bold=True)]
    parts += [_paragraph(text, width) for text in verdict(comparison) + caveats(comparison)]
    if gaps := gap_lines(comparison):
        parts.append("\n".join(["Missing cells:", *(_paragraph(gap, width, "  ") for gap in gaps)]))
    parts.append(table_text(score_tables.summary_table(comparison), width))
    parts.append("\n".join(_paragraph(line, width) for line in statistic_lines(comparison)))
    tables = [significance_tables.versus_table(comparison)]
    if full:
        tables.append(significance_tables.omnibus_table(comparison))
    for shown in comparison.metrics.values() if full else [compared]:
        if full or 2 < models <= _MOST_MODELS:
            tables.append(significance_tables.tukey_matrix(comparison, shown))
        if full or (datasets <= _MOST_DATASETS and (models <= _MOST_MODELS or datasets == 1)):
            tables.append(score_tables.metric_table(comparison, shown))
            tables.append(significance_tables.ranking_table(comparison, shown))
    noise = score_tables.noise_table(comparison)
    if full or len(noise.rows) <= 2 * _MOST_DATASETS:
        tables.append(noise)
    parts += [table_text(table, width) for table in tables]
    return "\n\n".join(filter(None, parts))


def _paragraph(text: str, width: int, indent: str = "") -> str:
    return textwrap.fill(
        printable(text),
        min(width, _WIDEST_PARAGRAPH),
        initial_indent=indent,
        subsequent_indent=indent * 2,
        break_on_hyphens=False,
    )


def table_text(table: Table, width: int) -> str:
    """Columns that do not fit go to further panels below."""
    if not table.rows:
        return ""
    table = _with_short_names(table)
    numeric, marked = table.numeric, table.marked
    widths = [int(width) for width in table.widths(cell_len)]

    def show(cell: Cell, column: int) -> str:
        padding = " " * (widths[column] - cell_len(cell.text))
        text = click.style(cell.text, bold=True) if cell.bold else cell.text
        text = padding + text if numeric[column] else text + padding
        return f"{text} {cell.mark:1}" if marked[column] else text

    taken = [size + 2 * mark + len(_GUTTER) for size, mark in zip(widths, marked, strict=True)]
    panels = []
    for panel in table.panels(taken, width + len(_GUTTER)):
        header, *lines = (
            _GUTTER.join(show(row[column], column) for column in panel).rstrip()
            for row in [list(map(Cell, table.header)), *table.rows, *table.footer]
        )
        rule = "-" * (sum(taken[column] for column in panel) - len(_GUTTER))
        if table.footer:
            lines.insert(len(table.rows), rule)
        panels.append("\n".join([header, rule, *lines]))
    title = click.style(_paragraph(table.title, width), bold=True)
    notes = _paragraph(" ".join(table.notes), width)
    return "\n".join([title, "\n\n".join(panels), notes]).rstrip()


def _with_short_names(table: Table) -> Table:
    names = [*table.header, *(cell.text for row in table.rows for cell in row[: table.keys])]
    short = shorten(names, _LONGEST_NAME)
    rows = [
        [cell._replace(text=short[cell.text]) for cell in row[: table.keys]] + row[table.keys :]
        for row in table.rows
    ]
    return replace(table, header=[short[title] for title in table.header], rows=rows)
