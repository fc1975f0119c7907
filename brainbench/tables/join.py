"""Join several sources, so that a new model can be set against stored baselines."""

from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd

from brainbench.errors import InputError
from brainbench.metrics import METRICS, Metric
from brainbench.store.study import Gap, StatsOptions
from brainbench.tables.results import CELL, Results, absent_cells, rows_of
from brainbench.tables.vocabulary import ERROR_RATE

_SHARES = ("accuracy", "balanced_accuracy")  # a table may give these as fractions


def join(sources: list[Results]) -> Results:
    """Datasets and models are matched by name. Only the metrics that all sources have remain."""
    if len(sources) == 1:
        return sources[0]
    return reduce(_join_two, (_in_percent(each, fraction_metrics(each)) for each in sources))


def fraction_metrics(results: Results) -> list[str]:
    """The percentages that a table from elsewhere gives from 0 to 1."""
    if any(origin.study for origin in results.origins):
        return []
    return [name for name in _SHARES if name in results.metrics and results.scores[name].max() <= 1]


def _errors_like(results: Results, other: Results) -> Results:
    """An error rate under 1 may be in per cent too, so only the other source can tell."""
    name = ERROR_RATE.name
    if name not in results.metrics or name not in other.metrics:
        return results
    own, theirs = results.scores[name], other.scores[name]
    are_fractions = own.max() <= 1 < theirs.max() and theirs.mean() > 10 * own.mean()
    return _in_percent(results, [name] if are_fractions else [])


def _in_percent(results: Results, names: list[str]) -> Results:
    columns = [name for name in results.scores if name.removesuffix("_sd") in names]
    notes = [
        f"{results.name} gives {name} as a fraction; it is shown in percent." for name in names
    ]
    return replace(
        results,
        scores=results.scores.assign(**{name: 100 * results.scores[name] for name in columns}),
        metrics=results.metrics | {name: METRICS.get(name, ERROR_RATE) for name in names},
        notes=(*results.notes, *notes),
    )


def _join_two(known: Results, added: Results) -> Results:
    _require_same_data(known, added)
    known, added = _errors_like(known, added), _errors_like(added, known)
    metrics = {name: each for name, each in known.metrics.items() if name in added.metrics}
    _require_same_meaning(known, added, metrics)
    if not metrics:
        raise InputError(
            f"{known.name} ({', '.join(known.metrics)}) and {added.name} "
            f"({', '.join(added.metrics)}) have no metric in common. Report each on its own."
        )
    added = _rename_rivals(known, added, [name for name in metrics if "_seconds" not in name])
    cells = list(known.scores[CELL].drop_duplicates().itertuples(index=False, name=None))
    scores = _stack(known.scores, added.scores[~rows_of(added.scores, cells)])
    sweeps = _stack(known.sweeps, added.sweeps[~rows_of(added.sweeps, cells)])
    datasets = tuple(dict.fromkeys(known.datasets + added.datasets))
    models = tuple(dict.fromkeys(known.models + added.models))
    explained = {(gap.dataset, gap.model): gap for gap in added.gaps + known.gaps}
    notes, taken = known.notes + added.notes, set(cells)
    if lost := [name for name in known.metrics | added.metrics if name not in metrics]:
        notes += (f"Left out, since not every source has them: {', '.join(lost)}.",)
    return Results(
        origins=known.origins + added.origins,
        datasets=datasets,
        models=models,
        metrics=metrics,
        scores=scores,
        gaps=tuple(
            explained.get(cell) or Gap(*cell, "unavailable", "no source has it")
            for cell in absent_cells(scores, datasets, models)
        ),
        sweeps=sweeps,
        choices=known.choices + tuple(each for each in added.choices if each[:2] not in taken),
        warnings=tuple(dict.fromkeys(known.warnings + added.warnings)),
        digests=added.digests | known.digests,
        dataset_records=added.dataset_records | known.dataset_records,
        model_records=added.model_records | known.model_records,
        options=added.options if known.options == StatsOptions() else known.options,
        notes=notes,
    )


def _stack(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    filled = [frame for frame in (first, second) if not frame.empty]
    return pd.concat(filled, ignore_index=True) if filled else first


def _require_same_data(known: Results, added: Results) -> None:
    for name, digest in added.digests.items():
        shorter, longer = sorted([digest, known.digests.get(name, "")], key=len)
        if not longer.startswith(shorter):
            raise InputError(
                f"The dataset {name!r} holds other data in {added.name} than in {known.name}, so "
                "their results cannot be compared. Run both on the same file, or rename one."
            )


def _require_same_meaning(known: Results, added: Results, metrics: dict[str, Metric]) -> None:
    for name, metric in metrics.items():
        other = added.metrics[name]
        differs = metric.own and other.own and metric.version != other.version
        if differs or metric.higher_is_better != other.higher_is_better:
            raise InputError(
                f"The metric {name!r} is another function in {added.name} than in {known.name}. "
                "Run both with the same one, or rename one."
            )
    if any(metric.has_positive for metric in metrics.values()):
        for name, record in added.dataset_records.items():
            if known.dataset_records.get(name, record).positive != record.positive:
                raise InputError(
                    f"The dataset {name!r} has another positive class in {added.name} than in "
                    f"{known.name}. Run both with the same 'positive', which trains nothing again."
                )


def _rename_rivals(known: Results, added: Results, metrics: list[str]) -> Results:
    """Give a model of `added` its source's name too, if `known` means another by that name."""
    names: dict[str, str] = {}
    for model in added.models:
        if model in known.models and _are_rivals(known, added, model, metrics):
            name = f"{model} ({added.name})"
            while name in known.models + added.models:
                name += "'"
            names[model] = name

    def renamed(model: str) -> str:
        return names.get(model, model)

    notes = [
        f"{old} differs between the sources; the later is {new}." for old, new in names.items()
    ]
    return replace(
        added,
        origins=tuple(
            replace(origin, models=tuple(map(renamed, origin.models))) for origin in added.origins
        ),
        models=tuple(map(renamed, added.models)),
        scores=added.scores.replace({"model": names}),
        gaps=tuple(replace(gap, model=renamed(gap.model)) for gap in added.gaps),
        choices=tuple(each._replace(model=renamed(each.model)) for each in added.choices),
        warnings=tuple(replace(each, model=renamed(each.model)) for each in added.warnings),
        sweeps=added.sweeps.replace({"model": names}),
        model_records={renamed(name): record for name, record in added.model_records.items()},
        notes=(*added.notes, *notes),
    )


def _are_rivals(known: Results, added: Results, model: str, metrics: list[str]) -> bool:
    """Whether the settings differ, or the means on a dataset that both sources have."""
    records = known.model_records.get(model), added.model_records.get(model)
    if None not in records and records[0] != records[1]:
        return True
    first, second = (
        side.scores[side.scores["model"] == model].groupby("dataset")[metrics].mean()
        for side in (known, added)
    )
    first, second = first.align(second, join="inner")
    return not np.allclose(first, second, rtol=1e-5, equal_nan=True)
