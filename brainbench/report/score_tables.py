"""The tables of what was run and measured."""

import json
import math
import re
from collections import Counter
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from brainbench.metrics import Metric
from brainbench.report.comparison import TIMES, Comparison, MetricComparison
from brainbench.report.table import LEAK_MARK, NO_NUMBER, Cell, Table, number, number_cell
from brainbench.report.wording import count, listing
from brainbench.stats.means import tie_decimals
from brainbench.store.study import CELL, ModelRecord

MARKS = {1: "v", 0: "", -1: "*"}
_GAP_WORDS = {"unavailable": "missing"}
_SHORT_TITLES = {
    "accuracy": "Accuracy",
    "mae": "MAE",
    "rmse": "RMSE",
    "rae": "RAE",
    "rrse": "RRSE",
    "fit_seconds": "Training s",
    "predict_seconds": "Testing s",
    "balanced_accuracy": "Bal. acc.",
    "auc": "AUC",
    "mcc": "MCC",
    "pr_auc": "PR-AUC",
    "brier": "Brier",
}


def is_best(values: np.ndarray, higher_is_better: bool) -> np.ndarray:
    """Along the last axis, with ties."""
    merits = np.round(values if higher_is_better else -values, tie_decimals(values))
    return merits == np.fmax.reduce(merits, axis=-1, keepdims=True, initial=-np.inf)


def summary_table(comparison: Comparison) -> Table:
    headline = comparison.headline.metric
    shown = {"mean_rank": Metric("mean_rank", "Mean rank", False, 2), headline.name: headline}
    shown |= {
        name: metric for name, metric in comparison.results.metrics.items() if name not in TIMES
    }
    shown["total_seconds"] = Metric("total_seconds", "Total CPU s", False, 2)
    summary = comparison.summary
    metrics = [metric for name, metric in shown.items() if name in summary]
    rows = [[Cell(model)] for model in summary.index]
    for metric in metrics:
        values = summary[metric.name].to_numpy(float)
        bests = is_best(values, metric.higher_is_better).tolist()
        for row, value, best in zip(rows, values, bests, strict=True):
            row.append(number_cell(value, metric.decimals, best))
    notes = []
    if "mean_rank" in summary:
        notes.append(f"Ranks are by {headline.name}, and 1 is the best.")
    if comparison.selection.blocked:
        notes.append("A model with missing cells has no mean.")
    total = len(comparison.selection.datasets)
    notes += [
        f"{name} is defined for all models on {len(compared.counted)} of the datasets."
        for name, compared in comparison.metrics.items()
        if len(compared.counted) < total
    ]
    notes += [
        f"{name} is undefined for {listing(without)}."
        for name, compared in comparison.metrics.items()
        if (without := summary.index.difference(compared.counted.columns).tolist())
    ]
    return Table(
        "summary",
        f"Summary: means over {count(total, 'dataset')}",
        ["Model", *(_SHORT_TITLES.get(metric.name, metric.title) for metric in metrics)],
        rows,
        notes=notes,
        csv_header=["model", *(metric.name for metric in metrics)],
    )


def metric_table(comparison: Comparison, compared: MetricComparison) -> Table:
    """Each cell's mean ± standard deviation, with its mark against the base model."""
    results, metric = comparison.results, compared.metric
    words = {(gap.dataset, gap.model): _GAP_WORDS.get(gap.kind, gap.kind) for gap in results.gaps}
    means, deviations = compared.means.to_numpy(), compared.deviations.to_numpy()
    outcomes = compared.folds.outcomes[:, :, results.models.index(comparison.base)]
    layers = (means, deviations, is_best(means, metric.higher_is_better), outcomes)
    rows = []
    for dataset, *lines in zip(results.datasets, *(part.tolist() for part in layers), strict=True):
        row = [_dataset_cell(comparison, dataset)]
        for model, mean, deviation, best, outcome in zip(results.models, *lines, strict=True):
            text = number(mean, metric.decimals)
            if math.isnan(mean):
                text = words.get((dataset, model), "undefined")
            elif not math.isnan(deviation):
                text += f" ± {number(deviation, metric.decimals)}"
            row.append(Cell(text, mean, best, MARKS[outcome]))
        rows.append(row)
    spread = " ± standard deviation over the folds" if not np.isnan(deviations).all() else ""
    return Table(
        metric.name,
        f"{metric.title} on each dataset" + (f": mean{spread}" if spread else ""),
        ["Dataset", *results.models],
        rows,
        _metric_footer(comparison, compared),
        _metric_notes(comparison, compared),
        csv_header=["dataset", *results.models],
    )


def _dataset_cell(comparison: Comparison, name: str) -> Cell:
    record = comparison.results.dataset_records.get(name)
    return Cell(name, mark=LEAK_MARK if record and record.kept else "")


def _metric_footer(comparison: Comparison, compared: MetricComparison) -> list[list[Cell]]:
    models = comparison.results.models
    averages = compared.counted.mean(skipna=False).reindex(models)
    footer = [[Cell("Mean"), *(number_cell(mean, compared.metric.decimals) for mean in averages)]]
    if compared.tests:
        ranks = [compared.tests.mean_ranks.get(model, math.nan) for model in models]
        footer.append([Cell("Mean rank"), *(number_cell(rank, 2) for rank in ranks)])
    if compared.folds.tested:
        counted = compared.means.index.isin(comparison.selection.datasets)
        base = models.index(comparison.base)
        tallies = [Cell("v / neither / *")]
        for column in range(len(models)):
            tested = counted & compared.folds.paired[:, column, base]
            outcomes = compared.folds.outcomes[tested, column, base]
            tally = "/".join(str((outcomes == outcome).sum()) for outcome in MARKS)
            tallies.append(Cell(tally if tested.any() else NO_NUMBER))
        footer.append(tallies)
    return footer


def _metric_notes(comparison: Comparison, compared: MetricComparison) -> list[str]:
    notes = [f"{'Higher' if compared.metric.higher_is_better else 'Lower'} is better."]
    if compared.folds.tested:
        notes.append(
            f"v: significantly better than {comparison.base}; *: significantly worse (corrected "
            f"resampled t-test, α = {comparison.settings.procedure.alpha:g}, not adjusted for "
            "the number of tests)."
        )
    if compared.pooled:
        notes.append(
            "Where a test fold lacks a class, the score comes from confusion counts summed over "
            f"the folds, and has no deviation and no t-test: {listing(compared.pooled, 20)}."
        )
    if compared.pooled and not all(origin.study for origin in comparison.results.origins):
        notes.append("There, a table that has each fold's score but no pooled one is undefined.")
    records = comparison.results.dataset_records.values()
    if untested := [record.name for record in records if not record.protocol.allows_t_test]:
        notes.append(f"No t-test is valid on the folds of {listing(untested, 20)}.")
    if any(record.kept for record in records):
        notes.append(f"{LEAK_MARK}: a column that gives the class away was kept.")
    if compared.partly_defined:
        notes.append(
            f"In {count(compared.partly_defined, 'cell')} the metric is undefined on some folds, "
            "and the mean is over the others."
        )
    if uncounted := [name for name in compared.means.index if name not in compared.counted.index]:
        notes.append(f"Shown, but not counted in the means and tests: {listing(uncounted, 20)}.")
    if comparison.results.gaps:
        notes.append("The table of missing cells gives the reason for each.")
    return notes


def cells_frame(comparison: Comparison) -> pd.DataFrame:
    """A row a cell: each metric's mean, its deviation, and its test against the base model."""
    results = comparison.results
    columns = {}
    for name, compared in comparison.metrics.items():
        columns[name] = compared.means.to_numpy().ravel()
        columns[f"{name}_sd"] = compared.deviations.to_numpy().ravel()
        if compared.folds.tested:
            columns[f"{name}_t"] = compared.folds.t.ravel()
            columns[f"{name}_p"] = compared.folds.p.ravel()
    index = pd.MultiIndex.from_product([results.datasets, results.models], names=CELL)
    return pd.DataFrame(columns, index).reset_index()


def datasets_table(comparison: Comparison) -> Table:
    results, selection = comparison.results, comparison.selection
    places = results.scores.groupby(CELL).size().groupby("dataset").max()
    protocols = Counter(each.protocol.description for each in results.dataset_records.values())
    usual = max(protocols, key=protocols.__getitem__, default=None)
    has_positive = any(metric.has_positive for metric in results.metrics.values())
    rows = []
    for name, record in results.dataset_records.items():
        remarks = [] if record.protocol.description == usual else [record.protocol.description]
        if record.kept:
            remarks.append(f"kept, though it gives the class away: {listing(record.kept)}")
        if record.positive is not None and has_positive:
            remarks.append(f"the positive class is {record.classes[record.positive]}")
        if name in selection.duplicates:
            remarks.append(f"counts once with {selection.duplicates[name]}")
        sizes = (record.rows, record.numeric, record.nominal, len(record.classes))
        numbers = (*sizes, record.missing_values, places.get(name, math.nan))
        cells = [number_cell(value, 0) for value in numbers]
        remark = "; ".join([*remarks, *record.notes])
        rows.append([_dataset_cell(comparison, name), *cells, Cell(record.target), Cell(remark)])
    header = ["Dataset", "Rows", "Numeric", "Nominal", "Classes", "Missing", "Folds", "Target"]
    if any(row[-1].text for row in rows):
        header.append("Remarks")
    notes = ["Numeric and Nominal count attributes, less the class. Missing counts values."]
    return Table("datasets", "Datasets", header, [row[: len(header)] for row in rows], notes=notes)


def _describe_model(record: ModelRecord, tuned_outside: Collection[str] = ()) -> str:
    """Without the starting values of parameters that every candidate replaces."""
    space = record.tuning["space"] if record.tuning else []
    tuned = {*tuned_outside, *(set.intersection(*map(set, space)) if space else ())}

    def call(name: str, params: dict[str, Any], prefix: str) -> str:
        shown = {key: repr(each) for key, each in params.items() if prefix + key not in tuned}
        if not prefix and (base := record.base) and "base" in shown:
            inner = [key.removeprefix("base.") for key in tuned if key.startswith("base.")]
            shown["base"] = f"[{_describe_model(base, inner)}; version {base.version}]"
        return f"{name}({', '.join(f'{key}={each}' for key, each in shown.items())})"

    steps = [
        call(each["filter"], each["params"], f"{re.split('[.:]', each['filter'])[-1]}.")
        for each in record.filters
    ]
    text = ", then ".join([*steps, call(record.model, record.params, "")])
    if record.tuning:
        text += f", tuned over {count(record.tuning['candidates'], 'candidate')} from "
        text += " and ".join(map(json.dumps, space))
    return text


def models_table(comparison: Comparison) -> Table:
    rows = [
        [Cell(name), Cell(_describe_model(record)), Cell(str(record.version))]
        for name, record in comparison.results.model_records.items()
    ]
    return Table("models", "Models", ["Model", "Settings", "Version"], rows)


def missing_table(comparison: Comparison) -> Table:
    rows = [
        [Cell(gap.dataset), Cell(gap.model), Cell(gap.kind), Cell(gap.reason)]
        for gap in comparison.results.gaps
    ]
    return Table("missing", "Missing cells", ["Dataset", "Model", "Kind", "Reason"], rows, keys=2)


def warnings_table(comparison: Comparison) -> Table:
    rows = [
        [Cell(each.dataset), Cell(each.model), number_cell(each.folds, 0), Cell(each.message)]
        for each in comparison.results.warnings
    ]
    header = ["Dataset", "Model", "Folds", "Warning"]
    return Table("warnings", "What models warned of", header, rows, keys=2)
