"""Reading the formats that store types: xlsx and Parquet."""

import io
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from brainbench.data.dataset import Attribute
from brainbench.data.readers import cells
from brainbench.data.readers.container import Content, checked_archive
from brainbench.data.readers.grid import Row, assembled, table_from
from brainbench.data.readers.table import (
    ReadOptions,
    Table,
    as_categories,
    nominal,
    positions,
    refuse_too_many,
    shown,
)
from brainbench.errors import InputError, suggest

if TYPE_CHECKING:
    import pandas as pd


class _Stored(str):
    """A cell that the workbook holds as a number, so that its point is surely a decimal mark."""


def read_workbook(content: Content, options: ReadOptions) -> Table:
    rows, title, notes = workbook_rows(content, options)
    typed = (cell for row in rows[:1000] for cell in row.cells if not isinstance(cell, _Stored))
    decimal = options.decimal or (None if options.trusted else cells.decimal_mark(typed))
    for _, found in rows if decimal == "," else ():
        found[:] = (x.replace(".", ",") if isinstance(x, _Stored) else x for x in found)
    where = f"{content.where}, sheet {shown(title)}"
    table = table_from(rows, where, replace(options, decimal=decimal), "row")
    return replace(table, notes=(*notes, *table.notes))


def workbook_rows(
    content: Content, options: ReadOptions, *, first: bool = False
) -> tuple[list[Row], str, list[str]]:
    """The rows and title of the sheet with the table, or the `first` table however small."""
    import openpyxl  # pandas would turn error cells such as #DIV/0! into empty ones

    stream = checked_archive(content.read(), content.where)
    with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
        try:
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            sheets = {sheet.title: sheet for sheet in book.worksheets}
            title, notes = _chosen_sheet(sheets, options, content.where, first)
            rows = list(_sheet_rows(sheets[title], content.where))
        except (InputError, MemoryError):
            raise
        except Exception as error:  # a damaged workbook raises errors of many kinds
            raise InputError(
                f"{content.where}: this is not a readable workbook ({error}). Save it again."
            ) from None
    width = max((len(row.cells) for row in rows), default=0)
    return [Row(line, found + [""] * (width - len(found))) for line, found in rows], title, notes


def _text(value: object) -> str:
    return "" if value is None else _Stored(value) if isinstance(value, float) else str(value)


def _chosen_sheet(
    sheets: dict[str, Any], options: ReadOptions, where: str, first: bool
) -> tuple[str, list[str]]:
    if options.sheet:
        if options.sheet not in sheets:
            advice = suggest(options.sheet, sheets)
            raise InputError(f"{where}: there is no sheet {options.sheet!r}. {advice}")
        return options.sheet, []
    if len(sheets) == 1 or options.trusted:
        return next(iter(sheets)), []
    visible = [title for title, sheet in sheets.items() if sheet.sheet_state == "visible"]
    tables = [title for title in visible if _holds_table(sheets[title], where, 2 if first else 10)]
    if len(tables) > 1 and not first:
        raise InputError(
            f"{where}: several sheets hold a table ({', '.join(map(shown, tables))}). "
            "Name one with `sheet` for this dataset in the config."
        )
    title = (tables or list(sheets))[0]
    return title, [f"The sheet {shown(title)} is read."]


def _holds_table(sheet: Any, where: str, rows: int) -> bool:
    """So many rows of two cells or more, which a cover sheet or a few notes do not have."""
    wide_rows = (row for row in _sheet_rows(sheet, where) if len(row.filled()) > 1)
    return any(count == rows for count, _ in enumerate(wide_rows, start=1))


def _sheet_rows(sheet: Any, where: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs write a wrong size
    widest = 0
    for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        texts = list(map(_text, values))
        while texts and not texts[-1]:
            texts.pop()
        if texts:
            widest = max(widest, len(texts))
            refuse_too_many(line, widest, where)
            yield Row(line, texts)


def read_parquet(content: Content, options: ReadOptions) -> Table:
    import pyarrow as pa
    from pyarrow import parquet

    where = content.where
    try:
        file = parquet.ParquetFile(io.BytesIO(content.read()))
        refuse_too_many(file.metadata.num_rows, file.metadata.num_columns, where)
        frame = file.read().to_pandas()
    except pa.ArrowException as error:
        raise InputError(
            f"{where}: this is not readable Parquet ({error}). Save it again."
        ) from None
    names = [str(name) for name in frame.columns]
    if len(set(names)) < len(names):
        raise InputError(f"{where}: two columns have one name. Rename one.")
    dropped = positions(options.drop, names, where, "drop")
    categories = positions(options.nominal, names, where, "nominal")
    style = cells.Style(where, lambda at: f"row {at + 1}", options.decimal, options.trusted)
    columns = [
        _typed_column(name, frame.iloc[:, at], style, categories=at in categories)
        for at, name in enumerate(names)
        if at not in dropped
    ]
    notes = [f"The index {name!r} is left out." for name in frame.index.names if name]
    return assembled(columns, len(frame), names, notes)


def _typed_column(
    name: str, column: "pd.Series", style: cells.Style, *, categories: bool
) -> cells.Encoded:
    if column.dtype == "category":
        codes = column.cat.codes.to_numpy(float)
        attribute = nominal(name, map(str, column.cat.categories))
        return cells.Encoded(attribute, np.where(codes < 0, np.nan, codes))
    if column.dtype.kind == "m":
        column = column.dt.total_seconds() * 1000
    if column.dtype.kind in "iuf":
        numbers = column.to_numpy(float, na_value=np.nan)
        if np.isinf(numbers).any():
            raise InputError(
                f"{style.where}, {style.place(int(np.isinf(numbers).argmax()))}: column "
                f"{shown(name)} has inf. Correct it, or make it a missing value."
            )
        if categories:
            return cells.Encoded(*as_categories(name, numbers))
        return cells.Encoded(Attribute(name), numbers)
    if any(isinstance(value, np.ndarray | list | dict | bytes) for value in column.dropna()[:1]):
        raise InputError(
            f"{style.where}: column {shown(name)} holds lists, records or bytes. "
            "Flatten it, or list it under `drop`."
        )
    texts = [*map(str, column.astype(object).where(column.notna(), ""))]
    return cells.encode(name, texts, style, categories=categories)
