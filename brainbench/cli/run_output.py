"""What `brainbench run` prints before and after its work."""

import math
import re
import shlex
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import click

from brainbench.cli.layout import MOST_NAMES, duration, unavailable_lines
from brainbench.experiment.outstanding import Work
from brainbench.experiment.plan import Plan
from brainbench.report.formats.plain import columns_text
from brainbench.report.table import LEAK_MARK
from brainbench.report.text import printable
from brainbench.report.wording import count, listing
from brainbench.store.study import Gap, Study

_NEXT_STEP = {
    "failed": "The next run tries again.",
    "timeout": "Raise time_limit, or ask for fewer repeats, to try again.",
    "unfinished": "The next run goes on with it.",
    "skipped": "",
}


def dataset_lines(plan: Plan) -> Iterator[str]:
    """Each dataset's target, since a wrong one spoils everything silently, and its notes."""
    has_positive = any(metric.has_positive for metric in plan.metrics)
    for problem in plan.problems:
        dataset, positive = problem.dataset, problem.record.positive
        shape = f"{count(len(dataset.y), 'row')}, {count(len(dataset.attributes), 'attribute')}"
        target = f"target '{dataset.target.name}', {dataset.n_classes} classes"
        if positive is not None and (has_positive or dataset.positive):
            target += f", of which '{dataset.classes[positive]}' is positive"
        elif has_positive:
            target += ", over which metrics are averaged unless one is named `positive`"
        yield f"{dataset.name}: {shape}; {target}"
        if dataset.group or dataset.time:
            yield f"  Tested by {problem.record.protocol.description}."
        yield from (f"  {note}" for note in dataset.notes)
    missing = (gap for gap in plan.left_out if gap.kind == "unavailable")
    yield from unavailable_lines((gap.dataset, gap.reason) for gap in missing)


def plan_line(plan: Plan, work: list[Work]) -> str:
    size = f"{count(len(plan.problems), 'dataset')} × {count(len(plan.models), 'model')}"
    folds = sum(len(each.places) for each in work)
    if not folds:
        return f"{size}: nothing to compute."
    return f"{size}: {count(folds, 'fold')} to compute, in {count(len(work), 'cell')}."


def print_dry_run(plan: Plan, work: list[Work]) -> None:
    lines = [*dataset_lines(plan), plan_line(plan, work)]
    by_model = defaultdict(list)
    for each in work:
        by_model[each.cell.names[1]].append(each)
    for name, cells in by_model.items():
        seconds = sum(each.guessed_seconds for each in cells)
        lines.append(f"  {name}: {count(len(cells), 'cell')}, roughly {duration(seconds)} of CPU")
    click.echo("\n".join(map(printable, lines)))


def print_study(study: Study, folder: Path) -> None:
    if study.datasets:
        click.echo("Accuracy (%), mean over folds\n")
        click.echo(_accuracy_table(study) + "\n")
    if any(dataset.kept for dataset in study.datasets):
        click.echo(f"{LEAK_MARK}: a column that gives the class away was kept.\n")
    for line in (*_warning_lines(study), *_gap_lines(study.gaps)):
        click.echo(printable(line), err=True)
    if len(study.fold_columns["fold"]):
        next_command = shlex.join(["brainbench", "stats", str(folder)])
        click.echo(f"For tests and tables: {printable(next_command)}", err=True)


def _accuracy_table(study: Study) -> str:
    """On a terminal, models that do not fit its width go on in a table below."""
    columns, texts = study.fold_columns, {}
    table = (columns[name].tolist() for name in ("dataset", "model", "accuracy"))
    for cell, folds in groupby(zip(*table, strict=True), itemgetter(0, 1)):
        defined = [accuracy for _, _, accuracy in folds if not math.isnan(accuracy)]
        texts[cell] = f"{math.fsum(defined) / len(defined):.2f}" if defined else "undefined"
    texts |= {(gap.dataset, gap.model): gap.kind for gap in study.gaps}
    models = [model.name for model in study.models]
    rows = [
        [each.name + f" {LEAK_MARK}" * bool(each.kept), *(texts[each.name, one] for one in models)]
        for each in study.datasets
    ]
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    return columns_text([["dataset", *models], *rows], range(1, len(models) + 1), width)


def _warning_lines(study: Study) -> Iterator[str]:
    for model in study.models:
        if said := [each for each in study.warnings if each.model == model.name]:
            datasets = listing(list(dict.fromkeys(each.dataset for each in said)), MOST_NAMES)
            yield f"Warnings from {model.name} on {datasets}, such as: {said[0].message}"


def _gap_lines(gaps: tuple[Gap, ...]) -> Iterator[str]:
    """One fault usually hits many datasets, with other numbers in its words. It is shown once."""
    groups = defaultdict(list)
    for gap in gaps:
        if gap.kind != "unavailable":
            cause = re.sub(r"\d+", "0", gap.reason) if gap.kind == "failed" else gap.reason
            groups[gap.kind, gap.model, cause].append(gap)
    for first, *others in groups.values():
        datasets = listing([gap.dataset for gap in (first, *others)], MOST_NAMES)
        what = f"{first.kind.capitalize()}: {first.model} on {datasets}"
        yield f"{what}: {first.reason.rstrip('.')}. {_NEXT_STEP[first.kind]}".rstrip()
        yield from (f"    {text}" for text in first.details.splitlines())
    if missing := list(dict.fromkeys(gap.dataset for gap in gaps if gap.kind == "unavailable")):
        yield f"Without {listing(missing, MOST_NAMES)}, as said above. The next run tries again."
