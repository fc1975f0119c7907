"""DataFrames and arrays in the encoding of `Dataset`, for the estimators."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from brainbench.errors import InputError

Categories = list[pd.Index | None]  # of each column; None for a numeric one
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


def find_categories(X: Any) -> Categories | None:
    """The values of each nominal column of a DataFrame, or None if all of `X` is numbers.

    A categorical column keeps its order and unused values. Text and booleans are sorted.
    """
    if not isinstance(X, pd.DataFrame):
        return None
    dtypes = X.dtypes.tolist()
    if all(dtype.kind in "fiu" for dtype in dtypes):
        return None
    return [_categories(X, index, dtype) for index, dtype in enumerate(dtypes)]


def _categories(frame: pd.DataFrame, index: int, dtype: Any) -> pd.Index | None:
    """Taking a column out of a frame is slow, so its `dtype` decides where it can."""
    if isinstance(dtype, pd.CategoricalDtype):
        return dtype.categories
    if dtype.kind in "fiu":
        return None
    if dtype.kind in "mM":
        raise InputError(
            f"column {frame.columns[index]!r} holds dates or durations. "
            "Convert it to numbers or to a category, or drop it."
        )
    column = frame.iloc[:, index].dropna()
    if pd.api.types.infer_dtype(column) in _NUMBERS:
        return None
    return column.infer_objects().astype("category").cat.categories


def encode_rows(X: Any, categories: Categories | None, estimator: Any) -> np.ndarray:
    """`X` as float64. A nominal value that training did not declare is missing."""
    if categories is not None:
        frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X)
        X = np.empty(frame.shape, order="F")
        for index, ((_, column), values) in enumerate(zip(frame.items(), categories, strict=True)):
            if values is None:
                X[:, index] = column.to_numpy(np.float64, na_value=np.nan)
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
