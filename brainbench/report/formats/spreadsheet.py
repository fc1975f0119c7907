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
    text = io.StringIO()
    csv.writer(text).writerows(map(_field, row) for row in rows)
    return text.getvalue()


def _field(value: str | float) -> str:
    if isinstance(value, str):
        return guard(value)
    return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")
