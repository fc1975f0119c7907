"""What the boosting libraries need, to take a DataFrame in their own way and leave no files."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

_RESERVED_IN_NAMES = r'[\[\]{}<":,\s]'  # XGBoost or LightGBM refuses these
_MISSING = "\N{EMPTY SET} missing"


def library_of(estimator: Any) -> str | None:
    modules = {kind.__module__.partition(".")[0] for kind in type(estimator).__mro__}
    return min(modules & {"catboost", "lightgbm", "xgboost"}, default=None)


def configure(estimator: Any) -> None:
    """CatBoost alone writes a folder of logs, and ignores the worker's limit of one thread."""
    if library_of(estimator) == "catboost":
        defaults = {"allow_writing_files": False, "thread_count": 1}
        given = estimator.get_params()
        estimator.set_params(**{key: each for key, each in defaults.items() if key not in given})


def adapted_frame(frame: pd.DataFrame, libraries: Iterable[str | None]) -> pd.DataFrame:
    if "catboost" in libraries:  # it takes missing numbers, but no missing category
        for name, column in frame.select_dtypes("category").items():
            frame[name] = column.cat.add_categories(_MISSING).fillna(_MISSING)
    if not {"lightgbm", "xgboost"}.isdisjoint(libraries):
        frame.columns = pd.Index(
            name if safe == name else f"{safe}_{index}"
            for index, name in enumerate(frame.columns)
            if (safe := re.sub(_RESERVED_IN_NAMES, "_", name))
        )
    return frame
