"""The regression check: a study's accuracy against a committed table."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from brainbench.errors import InputError
from brainbench.files import replacing
from brainbench.store.cells import guard, unguard
from brainbench.store.study import Study, family_name
from brainbench.tables.sheet import read_sheet
from brainbench.tables.tables import read_means

#: Points. It covers the rounding of a table with two decimals.
DEFAULT_TOLERANCE = 0.01
_ROUNDING_NOISE = 1e-9
_COLUMNS = ["dataset", "model", "accuracy", "data", "protocol"]

Kind = Literal["dropped", "vanished", "failed", "data changed", "protocol changed", "gained", "new"]


class Entry(NamedTuple):
    accuracy: float
    data: str = ""  # a table from elsewhere says nothing of data or protocol
    protocol: str = ""


Entries = dict[tuple[str, str], Entry]  # by dataset and model


@dataclass(frozen=True)
class Rules:
    tolerance: float = DEFAULT_TOLERANCE
    by_model: Mapping[str, float] = field(default_factory=dict)
    two_sided: bool = False

    def tolerance_of(self, model: str) -> float:
        return self.by_model.get(model, self.by_model.get(family_name(model), self.tolerance))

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


def entries_of(study: Study) -> Entries:
    """The finished cells alone: a mean of some folds is no result."""
    means = study.scores.groupby(["dataset", "model"], sort=False)["accuracy"].mean()
    unfinished = {(gap.dataset, gap.model) for gap in study.gaps}
    datasets = {dataset.name: dataset for dataset in study.datasets}
    entries = {}
    for (name, model), mean in means.items():
        if (name, model) not in unfinished:
            record = datasets[name]
            entries[name, model] = Entry(round(mean, 6), record.digest[:12], record.protocol.label)
    return entries


def read_baseline(path: Path) -> Entries:
    if not path.is_file():
        raise InputError(f"{path}: there is no such baseline. Write one with --update.")
    means = read_means(path).stack().dropna()
    sheet = read_sheet(path)
    if list(sheet.header) == _COLUMNS:
        known = {
            (unguard(row[0]), unguard(row[1])): row[3:] for row in zip(*sheet.columns, strict=True)
        }
        return {cell: Entry(mean, *known[cell]) for cell, mean in means.items()}
    if means.max() <= 1:  # every drop would pass for a gain
        raise InputError(f"{path}: its accuracies are fractions. Give them in percent.")
    return {cell: Entry(mean) for cell, mean in means.items()}


def write_baseline(path: Path, entries: Entries) -> None:
    if path.is_file() and path.stat().st_size and not _is_replaceable(path):
        raise InputError(f"{path} is no baseline, so it was not replaced. Name another file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(_COLUMNS)
        for (dataset, model), entry in sorted(entries.items()):
            writer.writerow([guard(dataset), guard(model), *entry])


def _is_replaceable(path: Path) -> bool:
    """Any CSV file may be a baseline. Another file must have a baseline's header."""
    with path.open("rb") as file:
        return path.suffix.lower() == ".csv" or ",".join(_COLUMNS).encode() in file.read(4096)


def compare(baseline: Entries, study: Study, rules: Rules) -> list[Finding]:
    """Every cell that is not as the baseline has it."""
    current = entries_of(study)
    gaps = {(gap.dataset, gap.model): gap for gap in study.gaps}
    findings = []
    for cell in sorted({*baseline, *current, *gaps}):
        old, new, gap = baseline.get(cell), current.get(cell), gaps.get(cell)
        kind: Kind | None
        if gap and gap.kind != "skipped":
            kind, remark = "failed", f"{gap.kind}: {gap.reason}"
        elif new is None:
            kind, remark = "vanished" if old else None, "the config skips it" if gap else ""
        elif old is None:
            kind, remark = "new", ""
        else:
            kind, remark = _difference(old, new, rules.tolerance_of(cell[1]))
        if kind:
            before, after = (entry.accuracy if entry else None for entry in (old, new))
            findings.append(Finding(kind, *cell, before, after, remark))
    return findings


def _difference(old: Entry, new: Entry, tolerance: float) -> tuple[Kind | None, str]:
    if old.data and old.data != new.data:
        return "data changed", ""
    if old.protocol and old.protocol != new.protocol:
        return "protocol changed", f"{old.protocol}, now {new.protocol}"
    change = new.accuracy - old.accuracy
    if abs(change) <= tolerance + _ROUNDING_NOISE:
        return None, ""
    return "gained" if change > 0 else "dropped", f"{change:+.3f}"
