"""A table as data, which each format then renders in its own way."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

NO_NUMBER = "–"
LEAK_MARK = "!"  # on a dataset in which a column that gives the class away was kept
_SMALLEST_P = 1e-10  # the tails of the distributions are not to be trusted further
_LONGEST_NUMBER = 1e9


class Cell(NamedTuple):
    text: str
    value: float | None = None  # for CSV and sorting; None for words, NaN for a missing number
    bold: bool = False
    mark: str = ""


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    title: str
    header: list[str]
    rows: list[list[Cell]]
    footer: list[list[Cell]] = field(default_factory=list)  # neither sorted nor in the CSV
    notes: list[str] = field(default_factory=list)
    keys: int = 1  # leading columns that name a row
    csv_header: list[str] | None = None

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds numbers."""
        columns = range(len(self.header))
        return [any(row[column].value is not None for row in self.rows) for column in columns]

    @property
    def marked(self) -> list[bool]:
        """For each column, whether it needs room for marks."""
        return [any(row[column].mark for row in self.rows) for column in range(len(self.header))]

    def widths(self, measure: Callable[[str], float]) -> list[float]:
        """The width of each column's widest text."""
        return [
            max(map(measure, {title, *(row[column].text for row in self.rows + self.footer)}))
            for column, title in enumerate(self.header)
        ]

    def panels(self, widths: Sequence[float], room: float) -> list[list[int]]:
        """Deal the columns into as many tables as it takes to fit, each with the key columns."""
        keys = list(range(self.keys))
        panels = [list(keys)]
        for column in range(self.keys, len(widths)):
            taken = sum(widths[index] for index in panels[-1])
            if panels[-1] != keys and taken + widths[column] > room:
                panels.append(list(keys))
            panels[-1].append(column)
        return panels


def number(value: float, decimals: int, sign: str = "") -> str:
    if math.isnan(value):
        return NO_NUMBER
    return f"{value:{sign}z.{decimals}{'f' if abs(value) < _LONGEST_NUMBER else 'e'}}"


def number_cell(value: float, decimals: int, bold: bool = False) -> Cell:
    return Cell(number(value, decimals), float(value), bold)


def p_text(p: float) -> str:
    if p < _SMALLEST_P:
        return f"<{_SMALLEST_P}"
    if p < 0.001:
        return f"{p:.1e}".replace("e-0", "e-")
    return f"{p:.4f}" if p < 0.051 else f"{p:.3f}"  # 0.0498 must not read as 0.050


def p_clause(p: float) -> str:
    return f"p < {_SMALLEST_P}" if p < _SMALLEST_P else f"p = {p_text(p)}"


def p_cell(p: float, alpha: float) -> Cell:
    return Cell(p_text(p), p, p < alpha)
