"""Paragraphs and tables for the terminal. Every command uses them, so nothing slow is imported."""

import math
import textwrap
from collections.abc import Container, Sequence
from dataclasses import replace

import click
from rich.cells import cell_len

from brainbench.report.table import Cell, Table
from brainbench.report.text import printable, shorten

_GUTTER = "  "
_LONGEST_NAME = 32
_WIDEST_PARAGRAPH = 100


def paragraph(text: str, width: int, indent: str = "") -> str:
    return textwrap.fill(
        printable(text),
        min(width, _WIDEST_PARAGRAPH),
        initial_indent=indent,
        subsequent_indent=indent * 2,
        break_on_hyphens=False,
    )


def table_text(table: Table, width: int) -> str:
    """A table with its title, rules and notes, and with long names cut short."""
    if not table.rows:
        return ""
    title = click.style(paragraph(table.title, width), bold=True)
    notes = paragraph(" ".join(table.notes), width)
    return "\n".join([title, _panels(_with_short_names(table), width, ruled=True), notes]).rstrip()


def columns_text(
    rows: Sequence[Sequence[str]], right: Container[int], width: float = math.inf
) -> str:
    """Bare columns with nothing cut, under the first row. Those in `right` align as numbers do."""
    header, *body = ([printable(text) for text in row] for row in rows)
    cells = [
        [Cell(text, math.nan if column in right else None) for column, text in enumerate(row)]
        for row in body
    ]
    return _panels(Table("", "", header, cells), width, ruled=False)


def _panels(table: Table, width: float, ruled: bool) -> str:
    """Columns that do not fit go to further panels below."""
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
        panels.append("\n".join([header, rule, *lines] if ruled else [header, *lines]))
    return "\n\n".join(panels)


def _with_short_names(table: Table) -> Table:
    names = [*table.header, *(cell.text for row in table.rows for cell in row[: table.keys])]
    short = shorten(names, _LONGEST_NAME)
    rows = [
        [cell._replace(text=short[cell.text]) for cell in row[: table.keys]] + row[table.keys :]
        for row in table.rows
    ]
    return replace(table, header=[short[title] for title in table.header], rows=rows)
