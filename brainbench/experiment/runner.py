"""The loop that hands tasks to workers and stores what comes back."""

import dataclasses
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path
from typing import Protocol

from brainbench.experiment.observer import Observer
from brainbench.experiment.outstanding import Work, timeout
from brainbench.experiment.plan import Plan
from brainbench.experiment.schedule import Schedule
from brainbench.experiment.task import Job, Outcome, Task
from brainbench.store.connection import WritableStore
from brainbench.store.database import Failure

LOG_NAME = "models.log"
_HEARTBEAT_SECONDS = 0.25
_SMALL_RUN_SECONDS = 1.5  # a run that lasts longer has belied its models' guesses


class Workers(Protocol):
    def capacity(self, all_of_them: bool) -> int:
        """How many jobs can run at once, now. Unless `all_of_them`, no worker need start."""

    def submit(self, jobs: list[Job]) -> Future[list[Outcome]]: ...

    def close(self) -> None:
        """Stop whatever is running, and leave no process behind."""


@dataclasses.dataclass
class Runner:
    plan: Plan
    schedule: Schedule
    store: WritableStore
    folder: Path
    observer: Observer
    _log_started: bool = False

    def run(self, workers: Workers) -> None:
        warm_ups, started = self.schedule.warm_ups(), time.monotonic()
        running: dict[Future[list[Outcome]], list[tuple[Work, Job]]] = {}
        finished: list[tuple[Work, Outcome]] = []
        while True:
            # Workers get their next tasks first, and need not wait for the store.
            is_long = time.monotonic() - started > _SMALL_RUN_SECONDS
            try:
                capacity = workers.capacity(is_long or self.schedule.needs_many_workers())
                while len(running) < capacity:
                    if warm_ups:  # its failure shows again in the model's own tasks
                        running[workers.submit([warm_ups.pop()])] = []
                    elif bundle := self.schedule.next_bundle(capacity):
                        running[workers.submit([job for _, job in bundle])] = bundle
                    else:
                        break
            finally:  # even if the workers are lost
                self._record_all(finished)
            self.observer.advanced(
                self.schedule.seconds_done(), self.schedule.seconds_left(), capacity
            )
            if not running:
                return
            for future in wait(running, _HEARTBEAT_SECONDS, FIRST_COMPLETED).done:
                if future.exception():
                    self._record_all(finished)
                bundle, outcomes = running.pop(future), future.result()
                if not bundle and outcomes[0].printed:
                    self._log(f"== while a model was loaded\n{outcomes[0].printed}\n")
                for (work, job), outcome in zip(bundle, outcomes, strict=False):
                    finished.append((work, self._account(work, job.task, outcome)))

    def _account(self, work: Work, task: Task, outcome: Outcome) -> Outcome:
        """Charge the task to its cell. Tasks that ran side by side share the one limit."""
        limit, result = self.plan.config.time_limit, outcome.result
        stopped = isinstance(result, Failure) and result.kind == "timeout"
        if limit and (stopped or (outcome.seconds and work.spent + outcome.seconds > limit)):
            result = timeout(work.cell, limit)
        if isinstance(result, Failure):
            self.schedule.abandon(work, task)
        else:
            self.schedule.finish(work, task, outcome.seconds)
        return dataclasses.replace(outcome, result=result)

    def _record_all(self, finished: list[tuple[Work, Outcome]]) -> None:
        with self.store.transaction():
            while finished:
                self._record(*finished.pop())

    def _record(self, work: Work, outcome: Outcome) -> None:
        (dataset, model), key, result = work.cell.names, work.cell.keys[0], outcome.result
        if isinstance(result, Failure):
            # A crash leaves its traceback in what the process printed, before a list of modules.
            details = result.details or outcome.printed.partition("\nExtension modules:")[0][-4000:]
            self.store.add_failure(key, dataclasses.replace(result, details=details))
        else:
            self.store.add_results(key, result, outcome.seconds, outcome.inputs)
        if outcome.printed:
            self._log(f"== {model} on {dataset}\n{outcome.printed}\n")

    def _log(self, text: str) -> None:
        path = self.folder / LOG_NAME
        with path.open("a" if self._log_started else "w", encoding="utf-8") as log:
            log.write(text)
        if not self._log_started:
            self.observer.note(f"What models print goes to {path}.")
            self._log_started = True
