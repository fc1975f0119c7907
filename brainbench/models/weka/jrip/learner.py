"""JRip's parameters and training."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from brainbench.compiled.java_random import new_generator, shuffle
from brainbench.compiled.quicksort import quicksorted
from brainbench.data.dataset import Dataset
from brainbench.models.columns import sorted_columns
from brainbench.models.parameters import Seed
from brainbench.models.rules.learner import Job, RuleLearner
from brainbench.models.rules.rule_list import CONDITION
from brainbench.models.weka.jrip import kernels
from brainbench.models.weka.jrip.ripper import DRAFT, Drafts, Ripper, Sets
from brainbench.models.weka.jrip.rule import Dealer
from brainbench.models.weka.jrip.search import TEST, new_search
from brainbench.models.weka.row_text import data_generator, next_word, spelling_of, value_names
from brainbench.resampling.folds import Folds, each_fold


@dataclass(frozen=True)
class JRipLearner(RuleLearner):
    """RIPPER: rules for each class from the rarest up, grown, pruned and then optimised."""

    name = "jrip"
    version = 1
    search_space: ClassVar = [{"min_weight": [1.0, 2.0, 5.0, 10.0], "optimizations": [2, 5]}]

    folds: Annotated[
        int,
        Field(ge=2, lt=2**31, description="One part in this many prunes a rule (Weka's -F)."),
    ] = 3
    min_weight: Annotated[
        float,
        Field(
            ge=0,
            allow_inf_nan=False,
            description="Rows of its class that a rule must keep as it grows (Weka's -N).",
        ),
    ] = 2.0
    optimizations: Annotated[
        int, Field(ge=0, le=1000, description="Passes that revise the rules (Weka's -O).")
    ] = 2
    prune: Annotated[
        bool, Field(description="Prune and optimise the rules (Weka's -P turns it off).")
    ] = True
    check_error_rate: Annotated[
        bool, Field(description="Drop a rule that is wrong half the time (Weka's -E turns it off).")
    ] = True
    random_state: Seed = 1

    def identity(self, dataset: Dataset) -> Any:
        return [*super().identity(dataset), value_names(dataset)]

    def _first_room(self, dataset: Dataset) -> dict[str, int]:
        return {**super()._first_room(dataset), "drafts": 512, "tests": 64}

    def _run_kernel(self, dataset: Dataset, room: dict[str, int], job: Job) -> None:
        n_rows, n_classes, n_drafts = len(dataset.y), dataset.n_classes, room["drafts"]
        n_words = -(-n_rows // 64)
        order, other_order, rows, grouped, dealt = np.empty((5, n_rows + n_classes), np.uint32)
        drafts = Drafts(
            np.empty(n_drafts, DRAFT),
            np.empty((n_drafts, room["tests"]), TEST),
            np.empty((n_drafts, n_words), np.int64),
        )
        ripper = Ripper(
            new_search(dataset),
            drafts,
            Sets(*np.empty((4, n_words), np.int64)),
            np.empty(0) if dataset.weights is None else dataset.weights,
            order,
            other_order,
            rows,
            float(self.min_weight),
            int(self.optimizations) if self.prune else 0,
            bool(self.prune),
            bool(self.check_error_rate),
        )
        classes, starts, ends = np.empty((3, n_classes), np.int64)
        dealer = Dealer(
            int(self.folds), np.empty(1, np.int64), classes, starts, ends, grouped, dealt
        )
        space = kernels.Workspace(
            dataset.X,
            sorted_columns(dataset),
            np.empty(room["tests"], CONDITION),
            *np.empty((2, n_classes)),
        )
        kernels.predict_folds(ripper, dealer, space, job, _starts(dataset, job.folds))

    def seconds_per_fold(self, dataset: Dataset) -> float:
        passes = 1 + 2 * self.optimizations * self.prune
        return 1e-4 + 5e-10 * passes * dataset.X.size * len(dataset.y) ** 0.5


def _starts(dataset: Dataset, folds: Folds) -> tuple[np.ndarray, np.ndarray]:
    """Each fold's generator, and its classes from the lightest up, with ties in a seeded order."""
    states = np.empty(len(folds.seeds), np.int64)
    ranked = np.empty((len(states), dataset.n_classes), np.int64)
    spelling = spelling_of(dataset)
    for fold, (train, _, seed) in enumerate(each_fold(folds)):
        generator = data_generator(dataset, train, seed, spelling)
        classes = np.arange(dataset.n_classes)
        shuffle(new_generator(next_word(generator)), classes)
        weights = None if dataset.weights is None else dataset.weights[train]
        totals = np.bincount(dataset.y[train], weights, dataset.n_classes)
        states[fold], ranked[fold] = generator[0], classes[quicksorted(totals[classes])]
    return states, ranked
