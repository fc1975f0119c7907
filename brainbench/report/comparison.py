"""From results to a comparison: each cell's mean, the datasets that count, and the tests."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from brainbench.errors import InputError, suggest
from brainbench.metrics import METRICS, Metric
from brainbench.report.marks import FoldComparison, compare_folds
from brainbench.stats.across import Procedure, Tests, compare_models
from brainbench.stats.means import Means
from brainbench.store.study import POOLED, MissingPolicy, with_pooled
from brainbench.tables.results import CELL, Results

TIMES = ["fit_seconds", "predict_seconds"]
MOST_MODELS = 200  # every pair is tested and listed


@dataclass(frozen=True)
class Settings:
    metric: str  # the one that the verdict and the figures are about
    procedure: Procedure
    missing: MissingPolicy | None = None
    keep_duplicates: bool = False


@dataclass(frozen=True)
class Selection:
    """The datasets and models that the summary and the tests are about."""

    datasets: tuple[str, ...]
    models: tuple[str, ...]
    dropped: tuple[str, ...]  # datasets or models, as the policy for missing cells says
    duplicates: dict[str, str]  # a dataset that does not count, and its twin that does
    undefined: tuple[str, ...]  # models that have no value of the verdict's metric
    blocked: bool  # cells are missing and no policy says what to do, so nothing is tested


@dataclass(frozen=True)
class MetricComparison:
    metric: Metric
    means: pd.DataFrame  # all datasets × all models; NaN where a cell has no result
    deviations: pd.DataFrame  # over a cell's folds
    partly_defined: int  # cells whose mean leaves out folds on which the metric is undefined
    pooled: tuple[str, ...]  # datasets whose scores come from counts summed over folds
    #: The selected part of `means`, less models that have no value at all, and then less datasets
    #: with an undefined cell.
    counted: pd.DataFrame
    tests: Tests | None  # None if cells are missing or nothing counts
    folds: FoldComparison


@dataclass(frozen=True)
class Comparison:
    """All that a report shows."""

    results: Results
    settings: Settings
    selection: Selection
    base: str  # what the marks compare with: the control, or else the first model, as in Weka
    metrics: dict[str, MetricComparison]

    def __repr__(self) -> str:
        return f"<Comparison of {self.results.name}>\n{self.summary}"

    @property
    def headline(self) -> MetricComparison:
        return self.metrics[self.settings.metric]

    @property
    def reference(self) -> str:
        """The model that the verdict is about: the control, or else the best."""
        return self.settings.procedure.control or self.summary.index[0]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row a model, best first: its mean rank, each metric's mean, and its CPU seconds."""
        columns = {}
        if tests := self.headline.tests:
            columns["mean_rank"] = pd.Series(tests.mean_ranks)
        for name, compared in self.metrics.items():
            columns[name] = compared.counted.mean(skipna=False)
        summary = pd.DataFrame(columns, index=pd.Index(self.selection.models, name="model"))
        if set(TIMES) <= set(self.metrics):
            scores = self.results.scores
            counted = scores[scores["dataset"].isin(self.selection.datasets)]
            totals = counted.groupby("model")[TIMES].sum().sum(axis=1).reindex(summary.index)
            summary["total_seconds"] = totals.where(summary[TIMES[0]].notna())
        return summary.sort_values("mean_rank", kind="stable") if tests else summary


def build_comparison(results: Results, settings: Settings) -> Comparison:
    if settings.metric not in results.metrics:
        advice = suggest(settings.metric, results.metrics)
        if settings.metric in METRICS and all(origin.study for origin in results.origins):
            advice = "List it under `metrics` in the config, and run that again."
        raise InputError(f"--metric: {results.name} has no {settings.metric!r}. {advice}")
    if len(results.models) > MOST_MODELS:
        raise InputError(
            f"{results.name} has {len(results.models):,} models, and a report compares at most "
            f"{MOST_MODELS}. Report a part of them or, if a table's columns are datasets, head "
            "its first column 'model'."
        )
    selection = _select(results, settings)
    _check_control(results, selection, settings.procedure.control)
    base = settings.procedure.control or (selection.models or results.models)[0]
    folds = compare_folds(results, base, settings.procedure.alpha)
    cells = _pooled_alike(results).groupby(CELL, sort=False)
    grid = pd.MultiIndex.from_product([results.datasets, results.models], names=CELL)

    def table(values: pd.Series) -> pd.DataFrame:
        square = values.reindex(grid).to_numpy(float).reshape(-1, len(results.models))
        return pd.DataFrame(square, pd.Index(results.datasets, name="dataset"), results.models)

    sizes = cells.size()
    finished = table(sizes).notna()
    metrics = {}
    for name, metric in results.metrics.items():
        means, deviations = table(cells[name].mean()), table(cells[name].std())
        if f"{name}_sd" in results.scores:
            deviations = deviations.fillna(table(cells[f"{name}_sd"].first()))
        pooled: tuple[str, ...] = ()
        if name + POOLED in results.scores:
            is_pooled = table(cells[name + POOLED].count()) > 0
            deviations, pooled = deviations.mask(is_pooled), (*means.index[is_pooled.any(axis=1)],)
        partly = int(cells[name].count().between(1, sizes - 1).sum())
        without = _models_without(results, name)
        models = tuple(model for model in selection.models if model not in without)
        undefined = (means.isna() & finished).loc[list(selection.datasets), list(models)]
        counted = means.loc[undefined.index[~undefined.any(axis=1)], undefined.columns]
        tests = None
        if not selection.blocked and not counted.empty:
            values = Means(models, np.array(counted), metric.higher_is_better)
            control = settings.procedure.control if settings.procedure.control in models else None
            tests = compare_models(values, replace(settings.procedure, control=control))
        metrics[name] = MetricComparison(
            metric, means, deviations, partly, pooled, counted, tests, folds[name]
        )
    return Comparison(results, settings, selection, base, metrics)


def _pooled_alike(results: Results) -> pd.DataFrame:
    """Folds from elsewhere cannot be pooled. Beside pooled scores, their mean would mislead."""
    scores = with_pooled(results.scores)
    ours = [model for origin in results.origins if origin.study for model in origin.models]
    foreign_folds = ~scores["model"].isin(ours) & (scores["pairing"] != "")
    for name in results.metrics:
        if name + POOLED in scores:
            is_pooled = scores[name + POOLED].notna()
            beside_pooled = scores["dataset"].isin(scores["dataset"][is_pooled])
            scores[name] = scores[name].mask(foreign_folds & beside_pooled & ~is_pooled)
    return scores


def _models_without(results: Results, metric: str) -> tuple[str, ...]:
    """Such as an SVM, which has no log loss. If no model has the metric, none is singled out."""
    defined = results.scores.groupby("model", sort=False)[metric].count() > 0
    return tuple(defined.index[~defined]) if defined.any() else ()


def _select(results: Results, settings: Settings) -> Selection:
    datasets, models = results.datasets, results.models
    dropped: tuple[str, ...] = ()
    if settings.missing == "drop-datasets":
        dropped = tuple(dict.fromkeys(gap.dataset for gap in results.gaps))
        datasets = tuple(name for name in datasets if name not in dropped)
    elif settings.missing == "drop-models":
        dropped = tuple(dict.fromkeys(gap.model for gap in results.gaps))
        models = tuple(name for name in models if name not in dropped)
    duplicates = {} if settings.keep_duplicates else _duplicates(results, datasets)
    undefined = _models_without(results, settings.metric)
    return Selection(
        datasets=tuple(name for name in datasets if name not in duplicates),
        models=tuple(name for name in models if name not in undefined),
        dropped=dropped,
        duplicates=duplicates,
        undefined=undefined,
        blocked=bool(results.gaps) and settings.missing is None,
    )


def _duplicates(results: Results, datasets: tuple[str, ...]) -> dict[str, str]:
    """Equal content or a declared `same_as` makes twins. The original, or the first, counts."""
    records = [record for name, record in results.dataset_records.items() if name in datasets]
    counted_by_key: dict[tuple[str, str], str] = {}
    duplicates = {}
    for record in sorted(records, key=lambda record: record.same_as is not None):
        keys = [("digest", record.digest), ("name", record.name)]
        keys.append(("name", record.same_as or record.name))
        twin = next((counted_by_key[key] for key in keys if key in counted_by_key), record.name)
        counted_by_key |= dict.fromkeys(keys, twin)
        if twin != record.name:
            duplicates[record.name] = twin
    return duplicates


def _check_control(results: Results, selection: Selection, control: str | None) -> None:
    if control is None or control in selection.models:
        return
    if control in selection.undefined:
        raise InputError(
            f"The control, {control!r}, has no value of this metric. Choose another --control."
        )
    if control in results.models:
        raise InputError(
            f"The control, {control!r}, has missing cells in {results.name}, so drop-models would "
            "drop it. Use --missing drop-datasets, or choose another --control."
        )
    raise InputError(
        f"--control: {results.name} has no model {control!r}. {suggest(control, results.models)}"
    )
