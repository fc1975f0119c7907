"""`brainbench run`."""

import os
import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from brainbench.cli.options import data_dir_option, source_option
from brainbench.cli.progress import TerminalObserver
from brainbench.cli.start_up import tune_process
from brainbench.errors import InputError
from brainbench.experiment.observer import Observer
from brainbench.experiment.workers import workers_on_demand
from brainbench.models import BUILT_IN
from brainbench.models.external.boosters import BOOSTERS

if TYPE_CHECKING:
    from brainbench.experiment.config import Config

_ONLINE = ("openml:", "openml-suite:", "uci263:")
_SETTINGS = "repeats", "folds", "split", "seed", "time_limit", "leaks"
_COLUMNS = "target", "drop", "keep", "group", "time", "positive"


def _is_model(word: str) -> bool:
    if word in BUILT_IN or word in BOOSTERS or word.endswith(".py"):  # even beside a folder `svm`
        return True
    if word.startswith("weka.classifiers.") or (" -" in word and not os.path.exists(word)):  # noqa: PTH110
        return True  # a scheme string may be too long for `Path.exists`
    is_data = word.startswith(_ONLINE) or word == "uci263" or "*" in word or Path(word).exists()
    return not is_data and not word.startswith("-")


class _RunCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Let `--model a b` mean `--model a --model b`."""
        spread: list[str] = []
        for word in args:
            if spread[-2:-1] == ["--model"] and _is_model(word):
                spread.append("--model")
            spread += word.split("=", 1) if word.startswith("--model=") else [word]
        return super().parse_args(ctx, spread)


@click.command("run", cls=_RunCommand)
@click.argument("inputs", nargs=-1, required=True, metavar="CONFIG | DATA...")
@click.option("--model", "models", multiple=True, metavar="NAME...", help="Models to run on DATA.")
@click.option("--target", metavar="COLUMN", help="The class column of DATA.")
@click.option("--drop", multiple=True, metavar="COLUMN", help="Of DATA, to leave out. Repeatable.")
@click.option(
    "--keep", multiple=True, metavar="COLUMN", help="Of DATA, though it looks like a leak."
)
@click.option("--group", metavar="COLUMN", help="Of DATA: rows that share it stay in one fold.")
@click.option("--time", metavar="COLUMN", help="Of DATA: train on the past, test on what follows.")
@click.option("--positive", metavar="CLASS", help="Of DATA.  [default: the rarer of two]")
@click.option(
    "--leaks",
    type=click.Choice(["refuse", "keep"]),
    help="What to do if a column gives the class away.  [default: refuse]",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Result folder.  [default: results/<config name>]",
)
@click.option("--jobs", type=click.IntRange(1, 1024), help="Workers.  [default: one a core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@data_dir_option
@source_option
@click.option("--repeats", type=int, help="In place of the config's.  [default: 10]")
@click.option("--folds", metavar="N|loo", help="In place of the config's.  [default: 10]")
@click.option("--split", type=float, metavar="PERCENT", help="Train on this share, without folds.")
@click.option("--tune", is_flag=True, help="Tune each model that has a search space of its own.")
@click.option("--seed", type=int, help="In place of the config's.  [default: 1]")
@click.option("--time-limit", type=float, metavar="SECONDS", help="Of work on one cell.")
@click.option("--save-predictions", is_flag=True, help="Keep each test row's probabilities.")
@click.option("--dry-run", is_flag=True, help="Check everything, and say what would run.")
def command(
    inputs: tuple[str, ...],
    models: tuple[str, ...],
    out: Path | None,
    jobs: int | None,
    scheduler: str | None,
    dry_run: bool,
    **options: Any,
) -> None:
    """Run what a study's result folder lacks, and print its accuracy.

    CONFIG is a YAML file or a shipped config: quick, extended, uci263, cc18, mnist500.
    Without one, give data files and --model.
    """
    tune_process()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        progress = TerminalObserver()
        workers = stack.enter_context(workers_on_demand(jobs, scheduler, progress.note))
        usual = Path("results", "adhoc" if models else Path(inputs[0]).stem)
        if not dry_run and (scheduler or not (out or usual).exists()):
            workers()  # there is sure to be work, so they start up while this process does
        from brainbench.cli import run_output
        from brainbench.experiment import api
        from brainbench.experiment.models import with_tuning

        settings = {key: options.pop(key) for key in _SETTINGS}
        columns = {key: options.pop(key) for key in _COLUMNS}
        config = _config(inputs, models, columns).with_settings(settings)
        config = with_tuning(config) if options.pop("tune") else config
        folder = api.result_folder(config, out)
        if dry_run:
            plan = api.prepare(config, observer=Observer(), fetch=False, **options)
            run_output.print_dry_run(plan, api.dry_run(plan, folder))
            return
        stack.enter_context(progress)
        plan = api.prepare(config, observer=progress, **options)
        study = api.carry_out(plan, folder, workers, progress)
    run_output.print_study(study, folder)
    if any(gap.kind != "skipped" for gap in study.gaps):
        sys.exit(1)


def _config(inputs: tuple[str, ...], models: tuple[str, ...], columns: dict[str, Any]) -> "Config":
    from brainbench.data.readers import is_data_file
    from brainbench.experiment.config import load_config, make_config

    first = Path(inputs[0])
    if models:
        if first.suffix in (".yaml", ".yml"):
            raise InputError(f"{first} is a config, which lists its own models. Leave --model out.")
        datasets = [{"path": each, **columns} for each in inputs]
        return make_config({"datasets": datasets, "models": list(models)})
    is_data = is_data_file(first) or inputs[0].startswith(_ONLINE)
    if len(inputs) > 1 or any(columns.values()) or is_data:
        raise InputError(
            "give one config, or data with models, as in: run data.csv --model j48 knn"
        )
    return load_config(inputs[0])
