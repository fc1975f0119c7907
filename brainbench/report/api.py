"""`brainbench.compare`: what `brainbench stats` does, for notebooks and scripts."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Literal, get_args

from brainbench.errors import InputError, suggest
from brainbench.report.comparison import Comparison, Settings, build_comparison
from brainbench.stats.across import Procedure
from brainbench.store.study import MissingPolicy
from brainbench.tables.hints import Columns, Hints
from brainbench.tables.join import join
from brainbench.tables.sources import Source, read_sources
from brainbench.tables.vocabulary import ERROR_RATE, word


def compare(
    *sources: Source,
    metric: str | None = None,
    better: Literal["higher", "lower"] | None = None,
    columns: Columns | None = None,
    control: str | None = None,
    alpha: float | None = None,
    missing: MissingPolicy | None = None,
    unpaired: bool = False,
    nemenyi: bool = False,
    keep_duplicates: bool = False,
    arff: bool = False,
    out: str | os.PathLike[str] | None = None,
) -> Comparison:
    """Compare the models in result folders, tables or DataFrames, joined into one study.

    The options are those of `brainbench stats`; `control`, `alpha` and `missing` default to
    the config's. `columns` is the option's text or a mapping, such as
    `{"dataset": "task_id", "skip": ["Size"]}`. Files are written only if `out` names a folder.
    """
    if not sources:
        raise InputError("There is nothing to compare. Give a result folder or a table.")
    if alpha is not None and not 0 < alpha < 1:
        raise InputError(f"--alpha: {alpha} is not between 0 and 1. The usual level is 0.05.")
    if missing not in (None, *get_args(MissingPolicy)):
        raise InputError(f"--missing: {suggest(str(missing), get_args(MissingPolicy))}")
    hints = Hints.parse(columns, metric_named=metric is not None, shared=len(sources) > 1)
    if better and not metric and (score := hints.get("score")):
        metric = word(score) if word(score).isidentifier() else "score"
        hints = replace(hints, metric_named=True)
    if metric == "classif.ce":  # as mlr3 heads it
        metric, better = ERROR_RATE.name, better or "lower"
    results = join(read_sources(sources, metric or "accuracy", better, hints))
    if hints.pairs and all(origin.study for origin in results.origins):
        raise InputError(f"--columns is for tables, and {results.name} is none. Leave it out.")
    stored = results.options
    settings = Settings(
        metric=metric
        or ("accuracy" if "accuracy" in results.metrics else next(iter(results.metrics))),
        procedure=Procedure(alpha or stored.alpha, control or stored.control, unpaired, nemenyi),
        missing=missing or stored.missing,
        keep_duplicates=keep_duplicates,
    )
    comparison = build_comparison(results, settings)
    if out is not None:
        from brainbench.report.folder import write_report  # matplotlib is slow to import

        paths = [Path(source) for source in sources if isinstance(source, str | os.PathLike)]
        write_report(comparison, Path(out), paths, arff)
    return comparison
