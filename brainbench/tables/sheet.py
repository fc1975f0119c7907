"""A table's header and cells as text, from a file or a DataFrame."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from brainbench.data.dataset import Attribute
from brainbench.data.readers import ReadOptions, read_table
from brainbench.data.readers.container import Content, checked_archive, opened
from brainbench.data.readers.delimited import split_rows
from brainbench.data.readers.grid import Row
from brainbench.errors import InputError

_MARKDOWN_RULE = re.compile(r"\s*:?--[-:\s]*")  # under the header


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
    return _numbered(frame.fillna("").to_numpy().tolist())


def _numbered(rows: list[list[str]]) -> list[Row]:
    return [Row(line, cells) for line, cells in enumerate(rows, 1)]


def _text_rows(content: Content) -> list[Row]:
    text = "".join(content.pieces(None))
    # Weka quotes with apostrophes, until a spreadsheet saves its file again.
    if text.startswith("Key_Dataset,") and ",\"'" not in text:
        options = ReadOptions(separator=",")
        return list(split_rows([text], content.where, options, quotechar="'", escapechar="\\"))
    rows = split_rows([text], content.where, ReadOptions())
    return [row for row in rows if not _MARKDOWN_RULE.fullmatch("".join(row.cells[:3]))]


def frame_sheet(frame: pd.DataFrame) -> Sheet:
    """The index names the datasets, unless it only numbers rows whose names are in a column."""
    has_names = not frame.empty and not all(map(pd.api.types.is_numeric_dtype, frame.dtypes))
    if frame.index.names != [None] or not (has_names and frame.index.dtype.kind == "i"):
        frame = frame.reset_index(allow_duplicates=True)
    cells = frame.astype(str).where(frame.notna(), "").to_numpy().tolist()
    return _sheet("The DataFrame", "DataFrame", _numbered([list(map(str, frame)), *cells]))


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
