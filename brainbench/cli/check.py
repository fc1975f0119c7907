"""`brainbench check`."""

import math
import sys
from collections.abc import Iterable
from pathlib import Path

import click

from brainbench.errors import InputError, suggest

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("check")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--baseline", required=True, type=_FILE, help="The committed table.")
@click.option(
    "--metric",
    "metric_names",
    multiple=True,
    metavar="NAME",
    help="A metric to guard. Repeatable.  [default: the baseline's, or accuracy]",
)
@click.option(
    "--tolerance",
    "tolerances",
    multiple=True,
    metavar="[NAME=]POINTS",
    help="Largest drop that passes: for all, or for one model or metric.",
)
@click.option("--two-sided", is_flag=True, help="Fail on gains too.")
@click.option("--markdown", type=_FILE, help="Also append the diff to this file.")
@click.option("--update", is_flag=True, help="Write the baseline from these results.")
def command(
    path: Path,
    baseline: Path,
    metric_names: tuple[str, ...],
    tolerances: tuple[str, ...],
    two_sided: bool,
    markdown: Path | None,
    update: bool,
) -> None:
    """Fail if a score in the result folder PATH has become worse than a baseline's."""
    from brainbench.report import diff
    from brainbench.store.folder import read_study
    from brainbench.tables import check

    folder = _only_result_folder(path)
    names = list(dict.fromkeys(metric_names or check.metrics_in(baseline) or ["accuracy"]))
    study = read_study(folder, names)
    known = {metric.name: metric for metric in study.metrics}
    for name in names:
        if name not in known:
            raise InputError(
                f"{study.name} has no {name!r}. {suggest(name, known)} A further metric must be "
                "listed under `metrics` in the config."
            )
    metrics = [known[name] for name in names]
    # An update is held to no baseline, which leaves only cells without a result to fail it.
    expected = {} if update else check.read_baseline(baseline, metrics)
    models = {record.name for record in study.models} | {model for _, model in expected}
    rules = check.Rules(metrics, _parse_tolerances(tolerances, {*models, *names}), two_sided)
    findings = check.compare(expected, study, rules)
    failing = [finding for finding in findings if rules.fails(finding.kind)]
    if update and not failing:
        entries = check.entries_of(study, metrics)
        check.write_baseline(baseline, entries, metrics)
        click.echo(f"Wrote {baseline}. Cells: {len(entries)}.")
        return
    click.echo(diff.as_text(failing if update else findings, rules, len(expected)))
    if update:
        click.echo(f"{baseline} was not written. Finish or skip those cells first.")
    elif markdown:
        markdown.parent.mkdir(parents=True, exist_ok=True)
        with markdown.open("a", encoding="utf-8") as file:
            file.write(diff.as_markdown(findings, rules, len(expected)))
    sys.exit(1 if failing else 0)


def _only_result_folder(path: Path) -> Path:
    from brainbench.tables.sources import find_sources

    if path.is_file():
        raise InputError(f"{path} is a file. Name the result folder of a run.")
    first, *others = find_sources(path)
    if others:
        raise InputError(f"{path} holds several result folders. Name one, such as {first}.")
    return first


def _parse_tolerances(given: Iterable[str], models: set[str]) -> dict[str, float]:
    """Points by model or metric, with the empty name for all the others."""
    from brainbench.store.study import family_name

    names = sorted(models | set(map(family_name, models)))
    tolerances = {}
    for text in given:
        model, _, points = text.rpartition("=")
        if model and model not in names:
            raise InputError(f"--tolerance {text}: nothing is {model!r}. {suggest(model, names)}")
        try:
            tolerances[model] = float(points)
        except ValueError:
            tolerances[model] = math.nan
        if not 0 <= tolerances[model] < math.inf:
            raise InputError(
                f"--tolerance {text}: give a number in the metric's units, as in 0.5 or mlp=1."
            )
    return tolerances
