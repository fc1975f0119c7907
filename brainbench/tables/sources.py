"""What `stats` can be given: result folders, folders of them, tables and DataFrames."""

import os
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from brainbench.errors import InputError, suggest
from brainbench.metrics import METRICS, Metric
from brainbench.store.folder import is_result_folder, read_study
from brainbench.store.study import Study
from brainbench.tables.hints import Hints
from brainbench.tables.results import CELL, PLACE, SIZES, Results, study_results
from brainbench.tables.sheet import frame_sheet, read_sheet
from brainbench.tables.tables import table_results

Source: TypeAlias = str | os.PathLike[str] | Study | pd.DataFrame

# Columns of the results and tables of the report, which a metric of the same name would replace.
_RESERVED = {*CELL, *PLACE, *SIZES, "pairing", "mean_rank", "total_seconds"} | {
    "summary",
    "versus",
    "tests",
    "missing",
    "noise",
    "datasets",
    "models",
    "cells",
}


def find_sources(path: Path) -> list[Path]:
    """The path itself or, for a folder of result folders, each of those."""
    if path.is_file() or is_result_folder(path):
        return [path]
    if path.is_dir() and (found := sorted(filter(is_result_folder, path.iterdir()))):
        return found
    problem = "holds no result folder" if path.is_dir() else "does not exist"
    raise InputError(
        f"{path} {problem}. Name a table of results, or make results with: brainbench run CONFIG"
    )


def wanted_metric(name: str, better: str | None = None) -> Metric:
    """A built-in metric, or a table's own, whose direction must then be given."""
    if better not in (None, "higher", "lower"):
        raise InputError(f"--better: {better!r} is neither 'higher' nor 'lower'.")
    if name in METRICS:
        direction = "higher" if METRICS[name].higher_is_better else "lower"
        if better not in (None, direction):
            raise InputError(
                f"--better: {direction} {name} is better. If the table holds something else, "
                f"name it, as in: --metric error --better {better}"
            )
        return METRICS[name]
    if better is None:
        raise InputError(
            f"--metric: {name!r} is not a built-in metric. {suggest(name, METRICS)} "
            "For a table's own metric, add --better higher or --better lower."
        )
    if not (name.isascii() and name.isidentifier()) or name in _RESERVED:
        raise InputError(f"--metric: {name!r} cannot name a metric. Use a word such as error_rate.")
    return Metric(name, name, better == "higher", 3)


def read_source(source: Source, metric: Metric, hints: Hints) -> Results:
    """`metric` is what a table holds if its header does not say."""
    if isinstance(source, Study):
        return study_results(source)
    if isinstance(source, pd.DataFrame):
        return table_results(frame_sheet(source), metric, hints)
    path, *others = find_sources(Path(source))
    if others:
        raise InputError(f"{source} holds several result folders. Name one, such as {path}.")
    return (
        study_results(read_study(path))
        if path.is_dir()
        else table_results(read_sheet(path), metric, hints)
    )
