"""`brainbench stats`: tests, tables and figures."""

import gc
import os
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from brainbench.cli.start_up import tune_process

if TYPE_CHECKING:
    from brainbench.report.figures.process import Draw


@click.command("stats")
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Folder for the report.  [default: report/ in the result folder, else ./NAME-report]",
)
@click.option("--metric", help="The metric of the verdict and the figures.  [default: accuracy]")
@click.option(
    "--better",
    type=click.Choice(["higher", "lower"]),
    help="The direction of a table's own --metric, such as an error rate.",
)
@click.option(
    "--columns",
    metavar="ROLE=NAME,...",
    help="How to read a table: the column of each dataset, model, score, repeat, fold or metric; "
    "header=ROLE for what the headings name; skip=NAME or keep=NAME for a row or column.",
)
@click.option("--control", metavar="MODEL", help="Compare this model with each of the others.")
@click.option("--alpha", type=float, help="The significance level.  [default: 0.05]")
@click.option(
    "--missing",
    type=click.Choice(["drop-datasets", "drop-models"]),
    help="What the tests leave out when cells have no result.",
)
@click.option("--unpaired", is_flag=True, help="One-way ANOVA and Tukey, to reproduce a paper.")
@click.option("--nemenyi", is_flag=True, help="Compare mean ranks in place of Wilcoxon's test.")
@click.option("--keep-duplicates", is_flag=True, help="Count each copy of a duplicate dataset.")
@click.option("--arff", is_flag=True, help="Also export the folds for Weka's Experimenter.")
@click.option("--full", is_flag=True, help="Print every metric's tables, however large.")
def command(
    paths: tuple[Path, ...], out: Path | None, arff: bool, full: bool, **options: Any
) -> None:
    """Test which models differ, and write the report.

    PATH is a result folder, a table (CSV, Excel) or a result file of Weka's Experimenter.
    Several PATHs are joined into one study. Given one folder of result folders, each is
    reported on its own. The exit status is 1 if missing cells kept the tests from running.
    """
    draw = _start_up()

    from brainbench.report.api import compare
    from brainbench.report.folder import write_report
    from brainbench.report.formats.terminal import report_text
    from brainbench.report.text import printable
    from brainbench.tables.sources import find_sources

    found = [source for path in paths for source in find_sources(path)]
    studies = [[source] for source in found] if len(paths) == 1 else [found]
    # All are read first, so that bad input stops the command before anything is written.
    comparisons = [compare(*sources, **options) for sources in studies]
    for sources, comparison in zip(studies, comparisons, strict=True):
        folder = out or _default_folder(sources)
        if out and len(studies) > 1:
            folder = out / sources[0].name
        write_report(comparison, folder, sources, arff, draw)
        click.echo(report_text(comparison, shutil.get_terminal_size().columns, full))
        click.echo(f"\nThe whole report: {printable(str(folder / 'index.html'))}")
        if sources is not studies[-1]:
            click.echo()
    if any(comparison.selection.blocked for comparison in comparisons):
        sys.exit(1)


def _start_up() -> "Draw":
    """Make the most of a fresh process, whose time goes on imports and figures."""
    from brainbench.report.figures.process import draw_here, drawing_process

    if not tune_process():
        return draw_here
    gc.disable()  # nearly all that a report makes lives to its end
    if os.cpu_count() == 1:
        return draw_here
    return click.get_current_context().with_resource(drawing_process())


def _default_folder(sources: list[Path]) -> Path:
    if len(sources) > 1:
        return Path("joined-report")
    if sources[0].is_dir():
        return sources[0] / "report"
    return Path(f"{Path(sources[0].name.removesuffix('.gz')).stem}-report")
