"""What bagging and boosting have in common: members of one base model, of which any number vote."""

import time
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import AfterValidator, Field

from brainbench.data.dataset import Dataset
from brainbench.errors import suggest
from brainbench.metrics.predictions import Predictions, concatenate
from brainbench.models import BUILT_IN, learner_class
from brainbench.models.candidates import Sharing
from brainbench.models.columns import sorted_columns, subset
from brainbench.models.learner import Batch, Details, Learner
from brainbench.models.parameters import checked_parameters
from brainbench.resampling.folds import Folds, each_fold


def _checked_base(base: Any) -> Any:
    if isinstance(base, str) and base not in BUILT_IN:
        raise ValueError(f"no built-in model has that name. {suggest(base, BUILT_IN)[:-1]}")
    if isinstance(base, type):
        raise ValueError(f"it should be an object. Write {base.__name__}()")
    answers = hasattr(base, "predict") or hasattr(base, "predict_proba")
    if not isinstance(base, str) and not (hasattr(base, "fit") and answers):
        raise ValueError("it should be a classifier, or a built-in model's name")
    return base


Base = Annotated[
    Any,
    AfterValidator(_checked_base),
    Field(description="The members' model: any model entry or, in Python, classifier (Weka's -W)."),
]
Size = Annotated[int, Field(ge=1, le=10**5, description="The number of members (Weka's -I).")]


class Answer(NamedTuple):
    """What came of one fold."""

    by_size: list[Predictions]
    predict_seconds: float
    details: Details


class Ensemble(Sharing):
    """What is fitted has a list of `members`, of which a smaller ensemble has the first."""

    takes_weights = True
    shared_parameters = ("members",)
    further_cost = 0.02

    if TYPE_CHECKING:
        base: Any
        members: int

    @cached_property
    def member(self) -> Learner:
        if isinstance(self.base, str):
            return learner_class(self.base)()
        if isinstance(self.base, Learner):
            return self.base
        if hasattr(self.base, "learner_class"):
            kind = self.base.learner_class
            return kind(**checked_parameters(kind, self.base.get_params(deep=False)))
        from brainbench.models.external.in_memory import InMemoryLearner

        return InMemoryLearner(self.base)

    @abstractmethod
    def _votes(self, fitted: Any, X: np.ndarray, sizes: Sequence[int]) -> Iterator[Predictions]:
        """The answers of the first so many members. `sizes` ascend."""

    def predict(self, fitted: Any, X: np.ndarray) -> Predictions:
        return next(self._votes(fitted, X, [self.members]))

    def _each_fold(self, dataset: Dataset, folds: Folds, sizes: Sequence[int]) -> Iterator[Answer]:
        for train, test, seed in each_fold(folds):
            fitted, started = self.fit(dataset, train, seed), time.process_time()
            votes = list(self._votes(fitted, dataset.X[test], sizes))
            yield Answer(votes, time.process_time() - started, self.details(fitted))

    def _predict_family(
        self, family: Sequence[Self], dataset: Dataset, folds: Folds
    ) -> list[Batch]:
        started, sizes = time.process_time(), sorted({each.members for each in family})
        largest = max(family, key=lambda each: each.members)
        votes, seconds, details = zip(*largest._each_fold(dataset, folds, sizes), strict=True)
        by_size = dict(zip(sizes, map(concatenate, zip(*votes, strict=True)), strict=True))
        fitting = max(time.process_time() - started - sum(seconds), 0) / len(seconds)
        times = np.full(len(seconds), fitting), np.array(seconds)
        return [Batch(by_size[each.members], *times, list(details)) for each in family]

    def details(self, fitted: Any) -> Details:
        return joined_warnings(map(self.member.details, fitted.members))

    @property
    def params(self) -> dict[str, Any]:
        """The base is left to whoever made it."""
        given = {each.name: getattr(self, each.name) for each in fields(self)}
        return checked_parameters(type(self), {key: given[key] for key in given if key != "base"})

    def identity(self, dataset: Dataset) -> Any:
        return [super().identity(dataset), self.member.identity(dataset)]

    def identity_on_any_data(self, dataset: Dataset) -> Any:
        return [super().identity(dataset), self.member.identity_on_any_data(dataset)]

    @property
    def is_opaque(self) -> bool:  # type: ignore[override]
        return self.member.is_opaque

    def inputs(self) -> list[tuple[str, str]]:
        return self.member.inputs()

    def has_inputs(self, inputs: list[tuple[str, str]]) -> bool:
        return self.member.has_inputs(inputs)

    def declines(self, dataset: Dataset) -> str | None:
        return self.member.declines(dataset)

    def seconds_per_fold(self, dataset: Dataset) -> float:
        return self.members * (2e-4 + 1.5 * self.member.seconds_per_fold(dataset))

    def warm_up(self, singly: bool) -> None:
        """Its own kernels are reached with a base that can take any sample."""
        self.member.warm_up(singly=True)
        if not singly and not self.is_opaque:
            self.member.warm_up(singly=False)
        small: dict[str, Any] = {"base": "zero_r", "members": 2}
        Learner.warm_up(replace(self, **small), singly)
        sorted_columns(subset(next(self._samples()), np.arange(2)))

    def warm_up_candidates(self, candidates: Sequence[Self]) -> None:
        for each in {id(each.base): each for each in candidates}.values():
            each.warm_up(singly=False)


def normalised(sums: np.ndarray) -> np.ndarray:
    """Rows that sum to 1, or to 0 as before. Adding from left to right breaks ties as Weka does."""
    totals = sums.cumsum(axis=1)[:, -1:]
    return sums / np.where(totals > 0, totals, 1)


def joined_warnings(details: Iterable[Details]) -> Details:
    warnings = list(dict.fromkeys(text for each in details for text in each.get("warnings", ())))
    return {"warnings": warnings} if warnings else {}
