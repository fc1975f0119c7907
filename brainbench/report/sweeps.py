"""Scores against the level of a condition: noise, or the size of the training set."""

from typing import NamedTuple

import pandas as pd

from brainbench.report.comparison import Comparison
from brainbench.report.score_tables import is_best
from brainbench.report.table import Cell, Table, number_cell
from brainbench.store.study import SWEEP, TRAIN_SIZE, with_pooled


class Sweep(NamedTuple):
    name: str  # of its table
    subject: str
    axis: str  # may hold the condition's kind
    unchanged: float  # the level at which the folds are as drawn
    note: str


NOISE = Sweep(
    "noise",
    "noise",
    "Level of noise: {}",
    0,
    "Models learn from clean rows; only the test rows get noise. Level 0 is no noise.",
)
LEARNING_CURVES = Sweep(
    "curves",
    "the size of the training set",
    "Training rows used (%)",
    100,
    "The level is the share of each fold's training rows, in per cent. The samples are stratified, "
    "nested, and the same for all models.",
)
SWEEPS = NOISE, LEARNING_CURVES


def sweep_curves(comparison: Comparison, sweep: Sweep) -> pd.DataFrame:
    """The mean score for each dataset, condition and level × models."""
    scores, compared = comparison.results.sweeps, comparison.headline
    if compared.metric.name not in scores:
        return pd.DataFrame()
    scores = scores[(scores["condition"] == TRAIN_SIZE) == (sweep is LEARNING_CURVES)]
    if scores.empty:
        return pd.DataFrame()
    keys = ["dataset", *SWEEP]
    cells = with_pooled(scores).groupby([*keys, "model"])
    means = cells[compared.metric.name].mean().unstack("model")
    curves = {}
    for (dataset, condition), curve in means.groupby(keys[:2]):
        levels = curve.droplevel(keys[:2])
        if sweep.unchanged not in levels.index:
            levels.loc[sweep.unchanged] = compared.means.loc[dataset].where(levels.notna().any())
        curves[dataset, condition] = levels.sort_index()
    swept = [model for model in comparison.results.models if model in means]
    return pd.concat(curves, names=keys)[swept]


def sweep_table(comparison: Comparison, sweep: Sweep) -> Table:
    curves, metric = sweep_curves(comparison, sweep), comparison.headline.metric
    keys = ["Dataset", "Noise", "Level"] if sweep is NOISE else ["Dataset", "Level"]
    rows = []
    for (dataset, kind, level), scores in zip(curves.index, curves.to_numpy(float), strict=True):
        names = [dataset, kind] if sweep is NOISE else [dataset]
        bests = is_best(scores, metric.higher_is_better).tolist()
        cells = map(number_cell, scores, [metric.decimals] * len(scores), bests)
        rows.append([*map(Cell, names), Cell(f"{level:g}", float(level)), *cells])
    title = f"{metric.title} against {sweep.subject}"
    return Table(sweep.name, title, [*keys, *curves], rows, notes=[sweep.note], keys=len(keys))
