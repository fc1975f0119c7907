"""A run's progress on stderr: a bar on a terminal, plain lines elsewhere."""

import sys
import time
from typing import TYPE_CHECKING, Self

import click

from brainbench.cli.layout import duration
from brainbench.experiment.observer import Observer
from brainbench.report.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress

    from brainbench.experiment.outstanding import Work
    from brainbench.experiment.plan import Plan

_SECONDS_BETWEEN_LINES = 15


class TerminalObserver(Observer):
    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

            self._bar = Progress(
                BarColumn(),
                TaskProgressColumn(),
                TextColumn("{task.description}", markup=False),
                console=Console(stderr=True, markup=False, highlight=False, emoji=False),
                transient=True,
                redirect_stdout=False,
                refresh_per_second=4,
            )
            self._task = self._bar.add_task("Reading the config", total=None)
            self._bar.start()
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar:
            self._bar.stop()

    def loading(self, name: str, done: int, total: int) -> None:
        self._show(done / max(total, 1), f"of the datasets: {printable(name)}")

    def planned(self, plan: "Plan", work: "list[Work]") -> None:
        from brainbench.cli.run_output import dataset_lines, plan_line

        for line in [*dataset_lines(plan), plan_line(plan, work)]:
            self.note(line)

    def note(self, text: str) -> None:
        if self._bar:
            self._bar.console.print(printable(text), soft_wrap=True)
        else:
            click.echo(printable(text), err=True)

    def advanced(self, seconds_done: float, seconds_left: float, workers: int) -> None:
        share = seconds_done / (seconds_done + seconds_left or 1)
        self._show(share, f"of the work, about {duration(seconds_left / workers)} left")

    def _show(self, share: float, text: str) -> None:
        if self._bar:
            self._bar.update(self._task, total=1, completed=share, description=text)
        elif time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            self.note(f"{share:.0%} {text}")
