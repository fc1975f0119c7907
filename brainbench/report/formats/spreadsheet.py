"""CSV files: numbers at full precision, and names that no spreadsheet takes for formulas."""

import csv
import io
import math
from collections.abc import Iterable

import pandas as pd

from brainbench.report.table import Table
from brainbench.store.cells import guard


def table_csv(table: Table) -> str:
    rows = ([cell.text if cell.value is None else cell.value for cell in row] for row in table.rows)
    return _csv([table.csv_header or table.header, *rows])


def frame_csv(frame: pd.DataFrame) -> str:
    return _csv([frame.columns, *frame.itertuples(index=False, name=None)])


def _csv(rows: Iterable[Iterable[str | float]]) -> str:
    file = io.StringIO()
    csv.writer(file).writerows(map(_field, row) for row in rows)
    text = file.getvalue()
    return text if text.isascii() else f"\ufeff{text}"  # without the mark, Excel garbles UTF-8


def _field(value: str | float) -> str:
    if isinstance(value, str):
        return guard(value)
    return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")
