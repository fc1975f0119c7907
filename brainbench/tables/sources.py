"""What `stats` can be given: result folders, folders of them, tables and DataFrames."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from brainbench.errors import InputError, suggest
from brainbench.metrics import METRICS, Metric
from brainbench.store.folder import is_result_folder, read_study
from brainbench.store.study import Study, check_metric_name
from brainbench.tables.hints import Hints
from brainbench.tables.results import Results, study_results
from brainbench.tables.sheet import Sheet, frame_sheet, read_sheet
from brainbench.tables.tables import table_results

Source: TypeAlias = str | os.PathLike[str] | Study | pd.DataFrame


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


def wanted_metric(
    name: str, better: str | None = None, known: dict[str, Metric] = METRICS
) -> Metric:
    """A known metric, or a table's own, whose direction must then be given."""
    if better not in (None, "higher", "lower"):
        raise InputError(f"--better: {better!r} is neither 'higher' nor 'lower'.")
    if name in known:
        direction = "higher" if known[name].higher_is_better else "lower"
        if better not in (None, direction):
            raise InputError(
                f"--better: {direction} {name} is better. If the table holds something else, "
                f"name it, as in: --metric error --better {better}"
            )
        return known[name]
    if better is None:
        raise InputError(
            f"--metric: {name!r} is not a built-in metric. {suggest(name, known)} "
            "For a table's own metric, add --better higher or --better lower."
        )
    check_metric_name(name)
    return Metric(name, name, better == "higher", 3)


def read_sources(
    sources: Sequence[Source], metric: str, better: str | None, hints: Hints
) -> list[Results]:
    """`metric` is what a table holds if its header does not say. A study may have defined it."""
    opened = [_opened(source, metric) for source in sources]
    studies = [each for each in opened if isinstance(each, Study)]
    known = METRICS | {each.name: each for study in studies for each in study.metrics}
    wanted = wanted_metric(metric, better, known)
    return [
        study_results(each) if isinstance(each, Study) else table_results(each, wanted, hints)
        for each in opened
    ]


def _opened(source: Source, metric: str) -> Study | Sheet:
    if isinstance(source, Study):
        return source
    if isinstance(source, pd.DataFrame):
        return frame_sheet(source)
    path, *others = find_sources(Path(source))
    if others:
        raise InputError(f"{source} holds several result folders. Name one, such as {path}.")
    return read_study(path, [metric]) if path.is_dir() else read_sheet(path)
