"""The regression check: a study's scores against a committed table."""

import csv
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from brainbench.errors import InputError
from brainbench.files import replacing
from brainbench.metrics import Metric
from brainbench.store.cells import guard, unguard
from brainbench.store.study import CELL, Study, family_name
from brainbench.tables.sheet import read_sheet
from brainbench.tables.tables import read_means

_ROUNDING_NOISE = 1e-9
_PROVENANCE = ["data", "protocol"]  # the last columns of a baseline; the metrics' come before
_HEADER = rb"dataset,model,[\w,]+,data,protocol"

Kind = Literal["dropped", "vanished", "failed", "data changed", "protocol changed", "gained", "new"]


class Entry(NamedTuple):
    scores: dict[str, float]  # by metric; NaN where it is undefined
    data: str = ""  # a table from elsewhere says nothing of data or protocol
    protocol: str = ""


Entries = dict[tuple[str, str], Entry]  # by dataset and model


@dataclass(frozen=True)
class Rules:
    metrics: Sequence[Metric]
    #: In the metric's units, by the name of a metric, a model or a grid; "" for all others.
    tolerances: Mapping[str, float] = field(default_factory=dict)
    two_sided: bool = False

    def tolerance_of(self, model: str, metric: Metric) -> float:
        """By default it covers the rounding of the report's tables."""
        for name in (metric.name, model, family_name(model), ""):
            if name in self.tolerances:
                return self.tolerances[name]
        return 10**-metric.decimals

    def fails(self, kind: Kind) -> bool:
        return kind != "new" and (kind != "gained" or self.two_sided)


@dataclass(frozen=True)
class Finding:
    kind: Kind
    dataset: str
    model: str
    before: float | None
    after: float | None
    remark: str = ""


def entries_of(study: Study, metrics: Sequence[Metric]) -> Entries:
    """The finished cells alone: a mean of some folds is no result."""
    datasets = {dataset.name: dataset for dataset in study.datasets}
    means = study.means[[metric.name for metric in metrics]]
    return {
        (name, model): Entry(
            {metric: round(mean, 6) for metric, mean in scores.items()},
            datasets[name].digest[:12],
            datasets[name].protocol.label,
        )
        for (name, model), scores in means.to_dict("index").items()
    }


def metrics_in(path: Path) -> list[str]:
    """Those of a baseline that `write_baseline` wrote, and none for any other file."""
    header = list(read_sheet(path).header) if path.is_file() and path.stat().st_size else []
    return header[2:-2] if header[:2] + header[-2:] == CELL + _PROVENANCE else []


def read_baseline(path: Path, metrics: Sequence[Metric]) -> Entries:
    if not path.is_file():
        raise InputError(f"{path}: there is no such baseline. Write one with --update.")
    means = {each.name: read_means(path, each).stack().dropna().to_dict() for each in metrics}

    def scores(cell: tuple[str, str]) -> dict[str, float]:
        return {name: means[name].get(cell, math.nan) for name in means}

    sheet = read_sheet(path)
    if metrics_in(path):
        cells = zip(*(map(unguard, column) for column in sheet.columns[:2]), strict=True)
        rows = zip(cells, *sheet.columns[-2:], strict=True)
        return {cell: Entry(scores(cell), data, protocol) for cell, data, protocol in rows}
    if len(means) > 1 and not means.keys() <= set(sheet.header):  # each would get the same numbers
        raise InputError(f"{path} has no column for each metric. Give one --metric.")
    for metric in metrics:
        if metric.bounds[1] == 100 and max(means[metric.name].values(), default=0) <= 1:
            # Every drop would pass for a gain.
            raise InputError(f"{path}: its {metric.name} is in fractions. Give it in percent.")
    return {cell: Entry(scores(cell)) for cell in set().union(*means.values())}


def write_baseline(path: Path, entries: Entries, metrics: Sequence[Metric]) -> None:
    if path.is_file() and path.stat().st_size and not _is_replaceable(path):
        raise InputError(f"{path} is no baseline, so it was not replaced. Name another file.")
    for name in (metric.name for metric in metrics):
        if entries and all(math.isnan(entry.scores[name]) for entry in entries.values()):
            raise InputError(f"{name} is undefined in every cell. Guard another --metric.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*CELL, *(metric.name for metric in metrics), *_PROVENANCE])
        for cell, (scores, *provenance) in sorted(entries.items()):
            values = ("" if math.isnan(score) else score for score in scores.values())
            writer.writerow([*map(guard, cell), *values, *provenance])


def _is_replaceable(path: Path) -> bool:
    """Any CSV file may be a baseline. Another file must have a baseline's header."""
    with path.open("rb") as file:
        return path.suffix.lower() == ".csv" or bool(re.search(_HEADER, file.read(4096)))


def compare(baseline: Entries, study: Study, rules: Rules) -> list[Finding]:
    """Every cell that is not as the baseline has it."""
    current, first = entries_of(study, rules.metrics), rules.metrics[0].name
    gaps = {(gap.dataset, gap.model): gap for gap in study.gaps}
    findings: list[Finding] = []
    for cell in sorted({*baseline, *current, *gaps}):
        old, new, gap = baseline.get(cell), current.get(cell), gaps.get(cell)
        kind: Kind | None = None
        if gap and gap.kind != "skipped":
            kind, remark = "failed", f"{gap.kind}: {gap.reason}"
        elif new is None:
            kind, remark = "vanished" if old else None, "the config skips it" if gap else ""
        elif old is None:
            kind, remark = "new", ""
        elif old.data and old.data != new.data:
            kind, remark = "data changed", ""
        elif old.protocol and old.protocol != new.protocol:
            kind, remark = "protocol changed", f"{old.protocol}, now {new.protocol}"
        else:
            findings += _changes(cell, old, new, rules)
        if kind:
            before, after = (entry.scores[first] if entry else None for entry in (old, new))
            findings.append(Finding(kind, *cell, before, after, remark))
    return findings


def _changes(cell: tuple[str, str], old: Entry, new: Entry, rules: Rules) -> Iterator[Finding]:
    for metric in rules.metrics:
        before, after = old.scores[metric.name], new.scores[metric.name]
        change, name = after - before, "" if metric.name == "accuracy" else f"{metric.name} "
        if math.isnan(before) != math.isnan(after):
            kind: Kind = "new" if math.isnan(before) else "vanished"
            yield Finding(kind, *cell, before, after, metric.name)
        elif abs(change) > rules.tolerance_of(cell[1], metric) + _ROUNDING_NOISE:
            kind = "gained" if (change > 0) == metric.higher_is_better else "dropped"
            yield Finding(kind, *cell, before, after, f"{name}{change:+.{metric.decimals + 1}f}")
