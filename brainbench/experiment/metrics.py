"""From a config's `metrics` to the metrics of its study, users' own functions included."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from brainbench.data.dataset import Dataset
from brainbench.errors import InputError, suggest
from brainbench.experiment.config import Config, MetricEntry
from brainbench.metrics import METRICS, STANDARD, Metric
from brainbench.store.study import check_metric_name


def resolve_metrics(config: Config) -> tuple[Metric, ...]:
    metrics = {metric.name: metric for metric in STANDARD}
    for index, entry in enumerate(config.metrics):
        is_own = "." in entry.metric or ":" in entry.metric
        try:
            metric = _own(entry, config.base) if is_own else _built_in(entry)
            if metrics.setdefault(metric.name, metric) is not metric:
                raise InputError(f"two metrics are named {metric.name!r}. Set 'name'.")
        except InputError as error:
            raise config.error(("metrics", index), f"{entry.metric}: {error}") from None
    return tuple(metrics.values())


def tried_out(
    config: Config, metrics: tuple[Metric, ...], datasets: Sequence[Dataset]
) -> tuple[Metric, ...]:
    """Try users' functions on each dataset's classes. Only then are their versions known."""
    for metric, dataset in product([each for each in metrics if each.own], datasets):
        try:
            metric.function.try_out(dataset, metric.higher_is_better)  # type: ignore[union-attr]
        except InputError as error:
            raise config.error(("metrics",), f"{metric.name}: {error}") from None
    return tuple(replace(each, version=each.identity()) if each.own else each for each in metrics)


def _built_in(entry: MetricEntry) -> Metric:
    if entry.metric not in METRICS:
        raise InputError(f"there is no such metric. {suggest(entry.metric, METRICS)}")
    if extra := entry.model_fields_set - {"metric"}:
        raise InputError(f"{min(extra)!r} is for a function of your own.")
    return METRICS[entry.metric]


def _own(entry: MetricEntry, base: Path) -> Metric:
    from brainbench.experiment.own_metric import OwnFunction

    name = entry.name or entry.metric.replace(":", ".").rpartition(".")[2]
    if name in METRICS:
        raise InputError(f"{name!r} is the name of a built-in metric. Set another 'name'.")
    check_metric_name(name)
    if entry.better is None:
        raise InputError("say which way is better, with 'better: higher' or 'better: lower'.")
    function = OwnFunction.load(entry, base)
    return Metric(
        name,
        name,
        entry.better == "higher",
        decimals=3,
        needs=function.needs,
        function=function,
        pools=function.needs == "counts",
        has_positive=True,
        own=True,
    )
