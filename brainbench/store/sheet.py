"""A table's header and cells as text, from CSV, ARFF, Excel or a DataFrame."""

import csv
import gzip
import io
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from brainbench.errors import InputError
from brainbench.files import decode

Row = tuple[int, list[str]]  # a line's number and its cells


@dataclass(frozen=True)
class Sheet:
    where: str  # for messages
    name: str  # for reports, which should hold no paths
    header: list[str]
    columns: list[list[str]]
    lines: list[int]  # of each row
    notes: tuple[str, ...] = ()

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.where}, line {self.lines[row]}: {problem}")

    def blanked(self, column: int, rows: np.ndarray) -> "Sheet":
        """With the cells of `column` emptied where `rows` is true."""
        columns = list(self.columns)
        columns[column] = [
            "" if blank else text for text, blank in zip(columns[column], rows, strict=True)
        ]
        return replace(self, columns=columns)


def read_sheet(path: Path) -> Sheet:
    raw = path.read_bytes()
    text = decode(gzip.decompress(raw) if raw[:2] == b"\x1f\x8b" else raw, str(path))
    quoting = {"quotechar": "'", "escapechar": "\\"} if text.startswith("Key_") else {}
    reader = csv.reader(io.StringIO(text, newline=""), **quoting)
    return _sheet(str(path), path.name, [(reader.line_num, row) for row in reader])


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
    if widths.total() < 2 and not (widths and len(rows) > 1):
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
            body.append((line, cells[:width] + [""] * (width - len(cells))))
    if not body:
        raise InputError(f"{where} has a header but no results. Add a row for each dataset.")
    columns = [[cells[index].strip() for _, cells in body] for index in range(width)]
    used = [index for index in range(width) if header[index] or any(columns[index])]
    return Sheet(
        where,
        name,
        [header[index] for index in used],
        [columns[index] for index in used],
        [line for line, _ in body],
        tuple(notes),
    )


def _reach(cells: list[str]) -> int:
    """How many cells a row has, less empty ones at its end."""
    reach = len(cells)
    while reach and not cells[reach - 1].strip():
        reach -= 1
    return reach
