"""From a config's `metrics` to the metrics of its study, users' own functions included."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from brainbench.data.dataset import Dataset
from brainbench.errors import InputError, suggest
from brainbench.experiment.config import Config, MetricEntry
from brainbench.metrics import METRICS, STANDARD, Metric
from brainbench.store.study import DatasetRecord, check_metric_name

Datasets = Sequence[tuple[Dataset, DatasetRecord]]


def resolve_metrics(config: Config, datasets: Datasets) -> tuple[Metric, ...]:
    metrics = {metric.name: metric for metric in STANDARD}
    for index, entry in enumerate(config.metrics):
        is_own = "." in entry.metric or ":" in entry.metric
        try:
            metric = _own(entry, config.base, datasets) if is_own else _built_in(entry)
            if metrics.setdefault(metric.name, metric) is not metric:
                raise InputError(f"two metrics are named {metric.name!r}. Set 'name'.")
        except InputError as error:
            raise config.error(("metrics", index), f"{entry.metric}: {error}") from None
    return tuple(metrics.values())


def _built_in(entry: MetricEntry) -> Metric:
    if entry.metric not in METRICS:
        raise InputError(f"there is no such metric. {suggest(entry.metric, METRICS)}")
    if extra := entry.model_fields_set - {"metric"}:
        raise InputError(f"{min(extra)!r} is for a function of your own.")
    return METRICS[entry.metric]


def _own(entry: MetricEntry, base: Path, datasets: Datasets) -> Metric:
    from brainbench.experiment.own_metric import OwnFunction

    name = entry.name or entry.metric.replace(":", ".").rpartition(".")[2]
    if name in METRICS:
        raise InputError(f"{name!r} is the name of a built-in metric. Set another 'name'.")
    check_metric_name(name)
    if entry.better is None:
        raise InputError("say which way is better, with 'better: higher' or 'better: lower'.")
    function = OwnFunction.load(entry, base)
    for dataset, record in datasets:
        function.try_out(dataset, record.positive)
    version = hashlib.sha256(ascii(function.identity()).encode()).hexdigest()[:16]
    return Metric(
        name,
        name,
        entry.better == "higher",
        decimals=3,
        needs=function.needs,
        function=function,
        version=version,
        pools=function.needs == "counts",
        has_positive=True,
        own=True,
    )
