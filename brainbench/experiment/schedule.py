"""What is left to do, cut into tasks as workers fall free."""

from collections import defaultdict, deque
from dataclasses import dataclass

from brainbench.experiment.folds import Place
from brainbench.experiment.own_models.adapter import OwnModel
from brainbench.experiment.plan import Cell, Plan
from brainbench.experiment.task import Task
from brainbench.store.database import Store

# Long tasks let folds share work; short ones lose little when a run is killed.
LONGEST_TASK_SECONDS = 30.0
SHORTEST_CUT_SECONDS = 1.0
MOST_TASK_BYTES = 2**28  # for its row numbers and probabilities


@dataclass(eq=False)
class Work:
    """The folds that a cell still needs."""

    cell: Cell
    places: list[Place]  # not yet handed out
    spent: float  # seconds, earlier runs included
    measured: float | None = None  # seconds a fold

    @property
    def guessed_seconds(self) -> float:
        return self.cell.guess * len(self.places)


def outstanding(plan: Plan, store: Store, save_predictions: bool) -> list[Work]:
    """Cells with equal keys are worked once. A timeout is tried again only with more time."""
    failures, spent = store.failures(), store.work_seconds()
    work = []
    for key, cell in {cell.keys[0]: cell for cell in reversed(plan.cells)}.items():
        failure = failures.get(key)
        if failure and failure.time_limit and 0 < (plan.time_limit or 0) <= failure.time_limit:
            continue
        done = store.places(key, save_predictions).intersection(*map(store.places, cell.keys[1:]))
        places = [place for place in plan.resampling.places(cell.dataset) if place not in done]
        if places:
            # Folds that are done again for their predictions are not charged twice.
            work.append(Work(cell, places, spent[key] if done else 0.0))
    return work[::-1]


class Schedule:
    def __init__(self, plan: Plan, work: list[Work], save_predictions: bool) -> None:
        self._plan = plan
        self._save_predictions = save_predictions
        # By model: guessed seconds of what is left, and of what is done beside its real seconds.
        self._left: dict[str, float] = defaultdict(float)
        self._guessed: dict[str, float] = defaultdict(float)
        self._took: dict[str, float] = defaultdict(float)
        by_dataset: dict[str, float] = defaultdict(float)
        for each in work:
            self._left[each.cell.model.record.name] += each.guessed_seconds
            by_dataset[each.cell.dataset.name] += each.guessed_seconds

        def longest_first(each: Work) -> tuple[float, str, float]:
            name = each.cell.dataset.name  # a dataset's cells stay together: workers hold one
            return -by_dataset[name], name, -each.guessed_seconds

        self._waiting = deque(sorted(work, key=longest_first))

    def warm_ups(self) -> list[Task]:
        """An empty task for each model, so that workers compile different ones side by side."""
        first = {each.cell.model.record.name: each for each in self._waiting}
        return [self._task(each, []) for each in first.values()]

    def next_task(self, workers: int) -> tuple[Work, Task] | None:
        while self._waiting and not self._waiting[0].places:
            self._waiting.popleft()
        if not self._waiting:
            return None
        work = self._waiting[0]
        size = self._task_size(work, workers)
        places, work.places = work.places[:size], work.places[size:]
        return work, self._task(work, places)

    def _task(self, work: Work, places: list[Place]) -> Task:
        plan, model = self._plan, work.cell.model
        allowed = None if plan.time_limit is None else plan.time_limit - work.spent
        return Task(
            model.record.name,
            model.learner,
            plan.resampling,
            places,
            plan.noise,
            self._save_predictions,
            allowed,
        )

    def _task_size(self, work: Work, workers: int) -> int:
        dataset, learner = work.cell.dataset, work.cell.model.learner
        # Tasks shrink toward the end, so that the workers finish together.
        share = self.seconds_left() / (2 * workers)
        seconds = min(LONGEST_TASK_SECONDS, max(SHORTEST_CUT_SECONDS, share))
        if isinstance(learner, OwnModel):
            if work.measured is None:
                return 1  # its speed is unknown
            seconds = SHORTEST_CUT_SECONDS  # its folds share nothing
        batch = learner.folds_per_batch(dataset)
        batches = max(1, int(seconds / (work.measured or work.cell.guess) / batch))
        answers = 8 * dataset.n_classes * len(work.cell.keys) / self._plan.resampling.folds
        fitting = max(1, int(MOST_TASK_BYTES / (len(dataset.y) * (4 + answers))))
        return min(batches * batch, fitting)

    def finish(self, work: Work, task: Task, seconds: float) -> None:
        work.spent += seconds
        work.measured = seconds / len(task.places)
        self._left[task.model_name] -= work.cell.guess * len(task.places)
        self._guessed[task.model_name] += work.cell.guess * len(task.places)
        self._took[task.model_name] += seconds

    def abandon(self, work: Work, task: Task) -> None:
        self._left[task.model_name] -= work.cell.guess * (len(task.places) + len(work.places))
        work.places = []

    def seconds_done(self) -> float:
        return sum(self._took.values())

    def seconds_left(self) -> float:
        """Of work, for one worker: each model's guesses, corrected by how they have fared."""
        return sum(
            max(left, 0) * (self._took[name] + 0.1) / (self._guessed[name] + 0.1)
            for name, left in self._left.items()
        )
