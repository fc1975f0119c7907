"""What `brainbench run` prints before and after its work."""

import re
import shlex
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import click
from rich.cells import cell_len

from brainbench.experiment.plan import Plan
from brainbench.experiment.schedule import Work
from brainbench.report.text import printable
from brainbench.store.study import Gap, Study

_MOST_NAMES = 8  # in one sentence
_NEXT_STEP = {
    "failed": "The next run tries again.",
    "timeout": "Raise time_limit to try again.",
    "unavailable": "The next run tries again.",
    "unfinished": "The next run goes on with it.",
    "skipped": "",
}


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def dataset_lines(plan: Plan) -> Iterator[str]:
    """Each dataset's target, since a wrong one spoils everything silently, and its notes."""
    for dataset in plan.datasets:
        shape = f"{_count(len(dataset.y), 'row')}, {_count(len(dataset.attributes), 'attribute')}"
        target = f"target '{dataset.target.name}', {dataset.n_classes} classes"
        yield f"{dataset.name}: {shape}; {target}"
        yield from (f"  {note}" for note in dataset.notes)
    missing = {gap.dataset: gap for gap in plan.manifest.left_out if gap.kind == "unavailable"}
    for gaps in _by_cause(list(missing.values())):
        yield f"Not available: {_some([gap.dataset for gap in gaps])}. {gaps[0].reason}"


def plan_line(plan: Plan, work: list[Work]) -> str:
    size = f"{_count(len(plan.datasets), 'dataset')} × {_count(len(plan.manifest.models), 'model')}"
    folds = sum(len(each.places) for each in work)
    if not folds:
        return f"{size}: nothing to compute."
    return f"{size}: {_count(folds, 'fold')} to compute, in {_count(len(work), 'cell')}."


def print_rehearsal(plan: Plan, work: list[Work]) -> None:
    lines = [*dataset_lines(plan), plan_line(plan, work)]
    by_model = defaultdict(list)
    for each in work:
        by_model[each.cell.model.record.name].append(each)
    for name, cells in by_model.items():
        seconds = sum(each.guess * len(each.places) for each in cells)
        lines.append(f"  {name}: {_count(len(cells), 'cell')}, roughly {duration(seconds)} of CPU")
    click.echo("\n".join(map(printable, lines)))


def print_study(study: Study, folder: Path) -> None:
    if study.datasets:
        click.echo("Accuracy (%), mean over folds\n")
        click.echo("\n".join(_accuracy_table(study)))
    for gaps in _by_cause(list(study.gaps)):
        _print_gaps(gaps)
    if not study.scores.empty:
        next_command = shlex.join(["brainbench", "stats", str(folder)])
        click.echo(f"For tests and tables: {printable(next_command)}", err=True)


def _accuracy_table(study: Study) -> Iterator[str]:
    """On a terminal, models that do not fit its width go on in a table below."""
    means = study.scores.groupby(["dataset", "model"])["accuracy"].mean()
    texts = {cell: f"{mean:.2f}" for cell, mean in means.items()}
    texts |= {(gap.dataset, gap.model): gap.kind for gap in study.gaps}
    datasets = [dataset.name for dataset in study.datasets]
    names = _aligned(["dataset", *map(printable, datasets)], right=False)
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    lines = names
    for model in study.models:
        cells = [printable(model.name), *(texts[name, model.name] for name in datasets)]
        column = _aligned(cells, right=True)
        if lines is not names and cell_len(f"{lines[0]}  {column[0]}") > width:
            yield from [*lines, ""]
            lines = names
        lines = [f"{line}  {cell}" for line, cell in zip(lines, column, strict=True)]
    yield from [*lines, ""]


def _aligned(cells: list[str], right: bool) -> list[str]:
    width = max(map(cell_len, cells))
    padded = [(" " * (width - cell_len(cell)), cell) for cell in cells]
    return [space + cell if right else cell + space for space, cell in padded]


def _by_cause(gaps: list[Gap]) -> list[list[Gap]]:
    """One fault usually hits many datasets with slightly different words. It is shown once."""
    groups = defaultdict(list)
    for gap in gaps:
        model = "" if gap.kind == "unavailable" else gap.model
        cause = re.sub(r"\d+", "0", gap.reason) if gap.kind == "failed" else gap.reason
        groups[gap.kind, model, cause].append(gap)
    return list(groups.values())


def _some(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + more


def _print_gaps(gaps: list[Gap]) -> None:
    first, datasets = gaps[0], _some([gap.dataset for gap in gaps])
    cells = datasets if first.kind == "unavailable" else f"{first.model} on {datasets}"
    line = (
        f"{first.kind.capitalize()}: {cells}: {first.reason.rstrip('.')}. {_NEXT_STEP[first.kind]}"
    )
    for text in [line.rstrip(), *(f"    {text}" for text in first.details.splitlines())]:
        click.echo(printable(text), err=True)
