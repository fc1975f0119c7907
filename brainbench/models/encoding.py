"""DataFrames and arrays in the encoding of `Dataset`, for the estimators."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from brainbench.data.readers import cells
from brainbench.data.readers.dates import is_like_date
from brainbench.errors import InputError

Categories = list[pd.Index | None]  # of each column; None for a numeric one
Dates = dict[int, str]  # by column of dates: one of them, which shows their form
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")
_STYLE = cells.Style("", str, decimal=None, trusted=False)


def find_kinds(X: Any) -> tuple[Categories | None, Dates]:
    """The values of each nominal column (None if all of `X` is numbers), and the columns of dates.

    A categorical column keeps its order and unused values. Text and booleans are sorted. An array
    of objects, which is what scikit-learn's ensembles make of a DataFrame, is judged likewise.
    """
    if isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "OmM":
        X = pd.DataFrame(X)
    dtypes = X.dtypes.tolist() if isinstance(X, pd.DataFrame) else []
    if all(dtype.kind in "fiu" for dtype in dtypes):
        return None, {}
    categories: Categories = [None] * len(dtypes)
    dates = {}
    for index, dtype in enumerate(dtypes):  # taking a column out of a frame is slow
        if isinstance(dtype, pd.CategoricalDtype):
            categories[index] = dtype.categories
        elif dtype.kind not in "fiu":
            column = X.iloc[:, index].dropna().infer_objects()
            if example := _example_date(column):
                dates[index] = example
            elif _is_nominal(column):
                categories[index] = column.astype("category").cat.categories
    return categories, dates


def _is_nominal(column: pd.Series) -> bool:
    kind = pd.api.types.infer_dtype(column)
    if kind.startswith("mixed"):
        return any(isinstance(value, str | bool) for value in column)
    return kind not in _NUMBERS and column.dtype.kind not in "mM"


def _example_date(column: pd.Series) -> str | None:
    """If these are dates, that with the highest day, which is least likely to pass for a month."""
    if column.dtype.kind in "fiubm" or not any(map(is_like_date, _texts(column.drop_duplicates()))):
        return None
    moments = _read_dates(column, "")
    if moments is None:
        return None
    days = pd.to_datetime(moments, unit="ms").day
    return _texts(column.iloc[[np.nanargmax(days)]])[0]


def _texts(column: pd.Series) -> list[str]:
    pairs = zip(column, column.isna(), strict=True)
    return ["" if missing else str(value).strip() for value, missing in pairs]


def _read_dates(column: pd.Series, example: str) -> np.ndarray | None:
    """As a file's column is read, or None for text. `example` settles a form that is in doubt."""
    texts = _texts(column)
    for hint in ([], [example]):
        with suppress(InputError):
            read = cells.encode("", hint + texts, _STYLE, categories=False)
            if read.attribute.values is None:
                return read.values[len(hint) :]
            if not example:
                return None
    raise InputError(
        f"column {column.name!r} holds dates, but they have no one clear form. Convert it with "
        "pandas.to_datetime, or make it a category."
    )


def encode_rows(X: Any, categories: Categories | None, dates: Dates, estimator: Any) -> np.ndarray:
    """`X` as float64. A nominal value that training did not declare is missing.

    Dates are milliseconds since 1970, and durations milliseconds, as the readers have them.
    """
    if categories is None and isinstance(X, pd.DataFrame):
        has_times = any(dtype.kind in "mM" for dtype in X.dtypes.tolist())
        categories = [None] * X.shape[1] if has_times else None
    if categories is not None:
        frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X)
        X = np.empty(frame.shape, order="F")
        for index, ((_, column), values) in enumerate(zip(frame.items(), categories, strict=True)):
            if index in dates:
                X[:, index] = _read_dates(column, dates[index])
            elif values is None:
                X[:, index] = _numbers(column)
            else:
                codes = _codes(column, values)
                X[:, index] = np.where(codes < 0, np.nan, codes)
    # Read-only arrays are copied: numba would compile every kernel again for them.
    return check_array(
        X,
        dtype=np.float64,
        order="C",
        ensure_all_finite="allow-nan",
        force_writeable=True,
        estimator=estimator,
    )


def _numbers(column: pd.Series) -> np.ndarray:
    column = column.infer_objects() if column.dtype == object else column
    if column.dtype.kind == "M":  # training had its dates as numbers already
        return np.asarray(_read_dates(column, ""))
    if column.dtype.kind == "m":
        column = column.dt.total_seconds() * 1000
    return column.to_numpy(np.float64, na_value=np.nan)


def _codes(column: pd.Series, values: pd.Index) -> np.ndarray:
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.categories.equals(values):
        return column.array.codes
    return values.get_indexer(column)


def encode_classes(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The classes, and each row's position among them (-1 if a categorical `y` lacks it)."""
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        labels = pd.Categorical(y)
        return labels.categories.to_numpy(), labels.codes.astype(np.int32)
    y = np.asarray(y)
    # Whole numbers and text are always classes, and the checks outlast a small fit.
    if y.ndim != 1 or y.dtype.kind not in "iubU":
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
        check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    return classes, codes.astype(np.int32)
