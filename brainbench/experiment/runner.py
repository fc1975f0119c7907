"""The loop that hands tasks to workers and stores what comes back."""

import dataclasses
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path
from typing import Protocol

from brainbench.data.dataset import Dataset
from brainbench.experiment.observer import Observer
from brainbench.experiment.plan import Plan
from brainbench.experiment.schedule import Schedule, Work
from brainbench.experiment.task import Outcome, Task
from brainbench.store.database import Failure, Store

LOG_NAME = "models.log"
_HEARTBEAT_SECONDS = 1.0


class Workers(Protocol):
    def capacity(self) -> int:
        """How many tasks can run at once, now."""

    def submit(self, task: Task, dataset: Dataset | None) -> Future[Outcome]: ...

    def close(self) -> None:
        """Stop whatever is running, and leave no process behind."""


@dataclasses.dataclass
class Runner:
    plan: Plan
    schedule: Schedule
    store: Store
    folder: Path
    observer: Observer
    _log_started: bool = False

    def run(self, workers: Workers) -> None:
        warm_ups = self.schedule.warm_ups()
        running: dict[Future[Outcome], tuple[Work | None, Task]] = {}
        finished: list[tuple[Work, Task, Outcome]] = []
        while True:
            # Workers get their next tasks first, and need not wait for the store.
            capacity = workers.capacity()
            while len(running) < capacity:
                job = (None, warm_ups.pop()) if warm_ups else self.schedule.next_task(capacity)
                if job is None:
                    break
                work, task = job
                running[workers.submit(task, work.cell.dataset if work else None)] = job
            while finished:
                self._record(*finished.pop())
            self.observer.advanced(
                self.schedule.seconds_done(), self.schedule.seconds_left(), capacity
            )
            if not running:
                return
            for future in wait(running, _HEARTBEAT_SECONDS, FIRST_COMPLETED).done:
                work, task = running.pop(future)
                outcome = future.result()
                if work:  # a warm-up's failure shows again in the model's own tasks
                    finished.append((work, task, self._account(work, task, outcome)))

    def _account(self, work: Work, task: Task, outcome: Outcome) -> Outcome:
        """Charge the task to its cell. Tasks that ran side by side share the one limit."""
        limit, result = self.plan.time_limit, outcome.result
        stopped = isinstance(result, Failure) and result.kind == "timeout"
        if limit and (stopped or (outcome.seconds and work.spent + outcome.seconds > limit)):
            result = Failure("timeout", f"it passed the time limit of {limit:g} s", "", limit)
        if isinstance(result, Failure):
            self.schedule.abandon(work, task)
        else:
            self.schedule.finish(work, task, outcome.seconds)
        return dataclasses.replace(outcome, result=result)

    def _record(self, work: Work, task: Task, outcome: Outcome) -> None:
        keys, result = work.cell.keys, outcome.result
        if isinstance(result, Failure):
            # A crash leaves its traceback in what the process printed, before a list of modules.
            details = result.details or outcome.printed.partition("\nExtension modules:")[0][-4000:]
            self.store.add_failure(keys[0], dataclasses.replace(result, details=details))
        else:
            self.store.add_results(dict(zip(keys, result, strict=True)), outcome.seconds)
        if outcome.printed:
            self._log(f"== {task.model_name} on {work.cell.dataset.name}\n{outcome.printed}\n")

    def _log(self, text: str) -> None:
        path = self.folder / LOG_NAME
        with path.open("a" if self._log_started else "w", encoding="utf-8") as log:
            log.write(text)
        if not self._log_started:
            self.observer.note(f"What models print goes to {path}.")
            self._log_started = True
