"""A table's header and cells as text, from a file or a DataFrame."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from brainbench.data.dataset import Attribute
from brainbench.data.readers import ReadOptions, read_table
from brainbench.data.readers.container import Content, checked_archive, opened
from brainbench.errors import InputError

Row = tuple[int, list[str]]  # a line's number and its cells

_SEPARATORS = "\t;|,"  # the comma last, since it may also mark decimals
_SAMPLE_LINES = 200
_END = "\0"  # an added last line, which a quote that is never closed swallows
_DECORATION = re.compile(r"\s*:?--[-:\s]*|sep=.?")


@dataclass(frozen=True)
class Sheet:
    where: str  # for messages
    name: str  # for reports, which should hold no paths
    header: list[str]
    columns: list[list[str]]
    lines: Sequence[int]  # of each row
    unit: str = "line"
    notes: tuple[str, ...] = ()

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.where}, {self.unit} {self.lines[row]}: {problem}")

    def blanked(self, column: int, rows: np.ndarray) -> "Sheet":
        """With the cells of `column` emptied where `rows` is true."""
        columns = list(self.columns)
        columns[column] = [
            "" if blank else text for text, blank in zip(columns[column], rows, strict=True)
        ]
        return replace(self, columns=columns)


def read_sheet(path: Path) -> Sheet:
    """Unlike a dataset's, the cells of CSV and Excel get no type: a name such as 007 is kept."""
    with opened(path, ReadOptions()) as content:
        if content.format == "csv":
            return _sheet(content.where, path.name, _text_rows(content))
        if content.format == "xlsx":
            return _sheet(content.where, path.name, _workbook_rows(content))
    table = read_table(path, ReadOptions(keep_strings=True))
    header = [attribute.name for attribute in table.attributes]
    columns = list(map(_as_text, table.attributes, table.values.T))
    return Sheet(str(path), path.name, header, columns, range(1, len(table.values) + 1), "data row")


def _as_text(attribute: Attribute, values: np.ndarray) -> list[str]:
    def text(value: float) -> str:
        if math.isnan(value):
            return ""
        return attribute.values[int(value)] if attribute.values else repr(value).removesuffix(".0")

    distinct, codes = np.unique(values, return_inverse=True)
    return np.array([*map(text, distinct.tolist())], object)[codes].tolist()


def _workbook_rows(content: Content) -> list[Row]:
    """Of the first sheet that could hold a table."""
    book = checked_archive(content.read(), content.where)
    try:
        sheets = pd.read_excel(
            book, None, header=None, dtype=str, engine="openpyxl", na_filter=False
        )
    except Exception as error:  # a damaged workbook raises errors of many kinds
        raise InputError(f"{content.where} cannot be read ({error}). Save it as CSV.") from None
    frame = next((each for each in sheets.values() if min(each.shape) > 1), pd.DataFrame())
    return list(enumerate(frame.fillna("").to_numpy().tolist(), 1))


def _text_rows(content: Content) -> list[Row]:
    lines = [line for piece in content.pieces(None) for line in io.StringIO(piece)]
    head = "".join(lines[:_SAMPLE_LINES])
    # Weka quotes with apostrophes, until a spreadsheet saves its file again.
    is_wekas = head.startswith("Key_Dataset,") and ",\"'" not in head
    quoting: dict[str, Any] = {"quotechar": "'", "escapechar": "\\"} if is_wekas else {}

    def split(separator: str, some: list[str]) -> Iterator[Row]:
        reader = csv.reader(some, delimiter=separator, skipinitialspace=True, **quoting)
        return ((reader.line_num, cells) for cells in reader if not _is_decoration(cells))

    def even_rows(separator: str) -> int:
        widths = Counter(len(cells) for _, cells in split(separator, lines[:_SAMPLE_LINES]))
        return max((rows for width, rows in widths.items() if width > 1), default=0)

    try:
        separator = max(_SEPARATORS, key=even_rows)
        rows = list(split(separator if separator in head else " ", [*lines, _END]))
    except csv.Error:
        rows = []
    if not rows or rows.pop()[1] != [_END]:
        raise InputError(f"{content.where}: a quote is never closed. Close or remove it.")
    return rows


def _is_decoration(cells: list[str]) -> bool:
    """The rule under a Markdown table's header, or Excel's line that names the separator."""
    return bool(_DECORATION.fullmatch("".join(cells[:3])))


def frame_sheet(frame: pd.DataFrame) -> Sheet:
    """The index names the datasets, unless it only numbers rows whose names are in a column."""
    has_names = not frame.empty and not all(map(pd.api.types.is_numeric_dtype, frame.dtypes))
    if frame.index.names != [None] or not (has_names and frame.index.dtype.kind == "i"):
        frame = frame.reset_index(allow_duplicates=True)
    cells = frame.astype(str).where(frame.notna(), "").to_numpy().tolist()
    return _sheet("The DataFrame", "DataFrame", list(enumerate([list(map(str, frame)), *cells], 1)))


def _sheet(where: str, name: str, rows: list[Row]) -> Sheet:
    """Find the table among titles, blank rows and footnotes."""
    reach = [_reach(cells) for _, cells in rows]
    widths = Counter(width for width in reach if width > 1)
    if not widths:
        raise InputError(
            f"{where} holds no table. It needs a header, then a row for each dataset with a score "
            "for each model, parted by commas, semicolons or tabs."
        )
    usual = widths.most_common(1)[0][0]
    start = next(index for index, width in enumerate(reach) if width >= usual)
    header, width = [title.strip() for title in rows[start][1][: reach[start]]], reach[start]
    body, notes = [], []
    for index in range(start + 1, len(rows)):
        line, cells = rows[index]
        if reach[index] > width:
            raise InputError(
                f"{where}, line {line}: {reach[index]} cells, but the header on line "
                f"{rows[start][0]} has {width}. Put quotes around a cell that holds the separator."
            )
        if reach[index] == 1 and (len(cells) == 1 or not reach[index - 1]):
            notes.append(f"{name}: line {line} holds no scores and was passed over.")
        elif reach[index]:
            body.append(rows[index])
    if not body:
        raise InputError(f"{where} has a header but no results. Add a row for each dataset.")
    columns = [
        [*map(str.strip, column)]
        for column in zip_longest(*(cells for _, cells in body), fillvalue="")
    ]
    columns += [[""] * len(body)] * (width - len(columns))
    used = [index for index in range(width) if header[index] or any(columns[index])]
    return Sheet(
        where,
        name,
        [header[index] for index in used],
        [columns[index] for index in used],
        [line for line, _ in body],
        notes=tuple(notes),
    )


def _reach(cells: list[str]) -> int:
    """How many cells a row has, less empty ones at its end."""
    reach = len(cells)
    while reach and not cells[reach - 1].strip():
        reach -= 1
    return reach
