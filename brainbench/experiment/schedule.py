"""What is left to do, cut into tasks as workers fall free."""

from collections import defaultdict, deque

from brainbench.experiment.outstanding import Work
from brainbench.experiment.plan import Plan
from brainbench.experiment.task import Job, Task
from brainbench.resampling.folds import Place

# Long tasks let folds share work; short ones lose little when a run is killed.
LONGEST_TASK_SECONDS = 30.0
SHORTEST_CUT_SECONDS = 1.0
BUNDLE_SECONDS = 0.05  # shorter tasks travel together, since a trip costs a millisecond or two
WORKER_START_SECONDS = 0.5
MOST_TASK_BYTES = 2**28  # for its row numbers and probabilities
MOST_KEPT_BYTES = 2 * 10**6  # of a cell's first repeat of predictions, unless all are asked for


class Schedule:
    def __init__(self, plan: Plan, work: list[Work]) -> None:
        self._plan = plan
        self._is_unknown = any(each.cell.model.learner.is_opaque for each in work)
        # By model: guessed seconds of what is left, and of what is done beside its real seconds.
        self._left: dict[str, float] = defaultdict(float)
        self._guessed: dict[str, float] = defaultdict(float)
        self._took: dict[str, float] = defaultdict(float)
        by_dataset: dict[str, float] = defaultdict(float)
        for each in work:
            self._left[each.cell.names[1]] += each.guessed_seconds
            by_dataset[each.cell.names[0]] += each.guessed_seconds

        def longest_first(each: Work) -> tuple[float, str, float]:
            name = each.cell.names[0]  # a dataset's cells stay together: workers hold one
            return -by_dataset[name], name, -each.guessed_seconds

        self._waiting = deque(sorted(work, key=longest_first))

    def warm_ups(self) -> list[Job]:
        """A job for each model, so that workers compile different ones side by side."""
        first = {each.cell.names[1]: each for each in self._waiting}
        return [Job(self._task(each, []), None) for each in first.values()]

    def needs_many_workers(self) -> bool:
        """Whether a further worker could start before the work is done."""
        return self._is_unknown or self.seconds_left() > WORKER_START_SECONDS

    def next_bundle(self, workers: int) -> list[tuple[Work, Job]]:
        """One task, or several tiny ones. None are left if it is empty."""
        bundle: list[tuple[Work, Job]] = []
        seconds = 0.0
        while self._waiting:
            work = self._waiting[0]
            if not work.places:
                self._waiting.popleft()
                continue
            places = work.places[: self._task_size(work, workers)]
            seconds += (work.measured or work.cell.guess) * len(places)
            alone = work.cell.model.learner.is_opaque or seconds > BUNDLE_SECONDS
            if alone and bundle:
                break
            work.places = work.places[len(places) :]
            bundle.append((work, Job(self._task(work, places), work.cell.problem.dataset)))
            if alone:
                break
        return bundle

    def _task(self, work: Work, places: list[Place]) -> Task:
        plan, problem, model = self._plan, work.cell.problem, work.cell.model
        limit, dataset = plan.config.time_limit, problem.dataset
        is_small = 8 * dataset.n_classes * len(dataset.y) <= MOST_KEPT_BYTES
        return Task(
            model.record.name,
            model.learner,
            problem.resampling,
            places,
            work.conditions,
            {problem.record.key_of(each): each for each in plan.metrics if each.needs != "counts"},
            problem.record.positive,
            problem.resampling.repeats if plan.save_predictions else int(is_small),
            None if limit is None else limit - work.spent,
        )

    def _task_size(self, work: Work, workers: int) -> int:
        problem, learner = work.cell.problem, work.cell.model.learner
        # Tasks shrink toward the end, so that the workers finish together.
        share = self.seconds_left() / (2 * workers)
        seconds = min(LONGEST_TASK_SECONDS, max(SHORTEST_CUT_SECONDS, share))
        if learner.is_opaque:
            if work.measured is None:
                return 1
            seconds = SHORTEST_CUT_SECONDS
        batch = learner.folds_per_batch(problem.dataset)
        batches = max(1, int(seconds / (work.measured or work.cell.guess) / batch))
        answers = 8 * problem.dataset.n_classes * len(work.conditions) / problem.resampling.folds
        fitting = max(1, int(MOST_TASK_BYTES / (len(problem.dataset.y) * (4 + answers))))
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
