"""CPU time of `brainbench stats` on a large study, against scipy's `tukey_hsd` on six metrics."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
from scipy.stats import tukey_hsd

from tests.report.made_up import make_study, store_study

PAPER_METRICS = ["accuracy", "kappa", "mae", "rmse", "rae", "rrse"]


@click.command(help=__doc__)
@click.option("--datasets", default=263, show_default=True)
@click.option("--models", default=14, show_default=True)
def main(datasets: int, models: int) -> None:
    study = make_study(datasets, [f"model_{index}" for index in range(models)], 10, 10)
    means = study.scores.groupby(["dataset", "model"])[PAPER_METRICS].mean().unstack("model")
    start = time.process_time()
    for metric in PAPER_METRICS:
        tukey_hsd(*means[metric].to_numpy().T)
    peer = time.process_time() - start

    with tempfile.TemporaryDirectory() as scratch:
        folder = store_study(study, Path(scratch))
        command = [sys.executable, "-m", "brainbench", "stats", folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    ours = usage.ru_utime + usage.ru_stime

    click.echo(f"{datasets} datasets × {models} models × 100 folds")
    click.echo(f"scipy's tukey_hsd, six metrics:       {peer:6.1f} s")
    click.echo(f"brainbench stats, start-up included:  {ours:6.1f} s, {usage.ru_maxrss // 1024} MB")
    click.echo(f"ratio: {ours / peer:.2f}")


if __name__ == "__main__":
    main()
