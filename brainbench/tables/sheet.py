"""A table's header and cells as text, from a file or a DataFrame."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from brainbench.data.dataset import Attribute
from brainbench.data.readers import ReadOptions, read_table
from brainbench.data.readers.container import Content, opened
from brainbench.data.readers.delimited import split_rows
from brainbench.data.readers.frames import workbook_rows
from brainbench.data.readers.grid import Grid, Row
from brainbench.data.readers.table import as_categories
from brainbench.errors import InputError
from brainbench.tables.score_text import is_prose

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
    titles: tuple[str, ...] = ()  # what stands above the header, and the worksheet's name

    def error(self, row: int | None, problem: str) -> InputError:
        place = "" if row is None else f", {self.unit} {self.lines[row]}"
        return InputError(f"{self.where}{place}: {problem}")

    def part(self, rows: list[int], columns: list[int]) -> "Sheet":
        return replace(
            self,
            header=[self.header[at] for at in columns],
            columns=[[self.columns[at][row] for row in rows] for at in columns],
            lines=[self.lines[row] for row in rows],
        )


def read_sheet(path: Path) -> Sheet:
    """Unlike a dataset's, the cells of CSV and Excel get no type: a name such as 007 is kept."""
    with opened(path, ReadOptions()) as content:
        if content.format == "csv":
            return _sheet(content.where, path.name, _text_rows(content))
        if content.format == "xlsx":
            rows, title, notes = workbook_rows(content, ReadOptions(), first=True)
            sheet = _sheet(content.where, path.name, rows, "row", notes)
            return replace(sheet, titles=(*sheet.titles, title))
    table = read_table(path, ReadOptions(keep_strings=True))
    header = [attribute.name for attribute in table.attributes]
    columns = list(map(_as_text, table.attributes, table.values.T))
    return Sheet(str(path), path.name, header, columns, range(1, len(table.values) + 1), "data row")


def _as_text(attribute: Attribute, values: np.ndarray) -> list[str]:
    if not attribute.values:
        attribute, values = as_categories(attribute.name, values)
    labels = np.array([*(attribute.values or ()), ""], object)
    return labels[np.nan_to_num(values, nan=-1).astype(np.intp)].tolist()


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
    header = [" ".join(map(str, x)) if isinstance(x, tuple) else str(x) for x in frame]
    rows = map(Row._make, enumerate([header, *cells]))
    return _sheet("The DataFrame", "DataFrame", rows, "row")


def _sheet(
    where: str, name: str, rows: Iterable[Row], unit: str = "line", notes: Sequence[str] = ()
) -> Sheet:
    grid = Grid(rows, where, ReadOptions(header=True), unit, loose=True)
    if not grid.lines or not grid.header:
        raise InputError(
            f"{where} holds no table. It needs a header, then a row for each dataset with a score "
            "for each model, parted by commas, semicolons or tabs."
        )
    columns = [[*map(str.strip, grid.column(at))] for at in range(grid.width)]
    used = [at for at, title in enumerate(grid.header) if title or any(columns[at])]
    header, columns = [grid.header[at] for at in used], [columns[at] for at in used]
    notes = tuple(f"{name}: {note}" for note in (*notes, *grid.notes))
    sheet = Sheet(where, name, header, columns, grid.lines, unit, notes, tuple(grid.titles))
    return _with_one_header(sheet)


def _with_one_header(sheet: Sheet) -> Sheet:
    """Join a heading that spans columns to those below it, as "forest" to "mean" and "std"."""
    (corner, *upper), (name, *lower) = sheet.header, [cells[0] for cells in sheet.columns]
    spans = "" in upper or len(set(upper)) < len(upper)
    if not (spans and len(sheet.lines) > 2 and all(is_prose([cell]) for cell in lower)):
        return sheet
    # pandas names the columns' level in the second row, and the rows in a third.
    has_third = not any(cells[1] for cells in sheet.columns[1:])
    corner = sheet.columns[0][1] if has_third else corner or name
    spanning = pd.Series([title or None for title in upper], dtype=object).ffill().fillna("")
    header = [corner, *(" ".join(pair).strip() for pair in zip(spanning, lower, strict=True))]
    rows = list(range(1 + has_third, len(sheet.lines)))
    return replace(sheet.part(rows, list(range(len(header)))), header=header)
