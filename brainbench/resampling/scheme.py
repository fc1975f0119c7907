"""What every resampling scheme does."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, ClassVar, Self

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.errors import InputError
from brainbench.resampling.folds import Folds, Place, Split, make_folds

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # in 64 bits: a multiplier that mixes well


@dataclass(frozen=True)
class Settings:
    """The config's keys of these names."""

    repeats: int = 10
    folds: int | str = 10
    seed: int = 1
    split: float | None = None


@dataclass(frozen=True)
class Resampling(ABC):
    """Repeat r is drawn from the seed `seed + r - 1`, as Weka's run of that number is."""

    repeats: int = 10
    folds: int = 10
    seed: int = 1

    #: Whether the corrected resampled t-test is valid on its folds.
    allows_t_test: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def for_dataset(cls, settings: Settings, dataset: Dataset) -> Self | None:
        """None if this is not the scheme that the settings and the columns' roles ask for."""

    def _splits(self, dataset: Dataset, run_seed: int, folds: list[int]) -> Iterator[Split]:
        """The rows of some folds (from 0) of one repeat. A scheme writes this, or else `_draw`."""
        raise NotImplementedError

    @abstractmethod
    def description(self, dataset: Dataset) -> str:
        """For the methods text: "We evaluated the models by ..."."""

    @abstractmethod
    def label(self) -> str:
        """A few words that tell it from any other way to resample the same dataset."""

    def identity(self, dataset: Dataset) -> list[Any]:
        """All that decides the rows of a given repeat and fold, as JSON. More repeats add folds."""
        return [[type(self).__name__, self.folds, roles_digest(dataset)], self.seed]

    def places(self) -> list[Place]:
        return [(r + 1, f + 1) for r in range(self.repeats) for f in range(self.folds)]

    def draw(
        self, dataset: Dataset, places: Sequence[Place] | None = None, seed: int | None = None
    ) -> Folds:
        """The folds at `places` (ascending; by default all), with `seed` for each if given."""
        places = places or self.places()
        seeds = self.seeds(places) if seed is None else np.full(len(places), seed)
        return self._draw(dataset, places, seeds)

    def _draw(self, dataset: Dataset, places: Sequence[Place], seeds: np.ndarray) -> Folds:
        splits = [
            (train[dataset.y[train] >= 0], test)
            for repeat, some in groupby(places, lambda place: place[0])
            for train, test in self._splits(
                dataset, self.seed + repeat - 1, [fold - 1 for _, fold in some]
            )
        ]
        return make_folds(splits, seeds)

    def seeds(self, places: Sequence[Place]) -> np.ndarray:
        """For each place, a 31-bit hash of the study's seed, the repeat and the fold."""
        repeats, folds = np.asarray(places, np.uint64).T
        mixed = np.full(len(folds), self.seed, np.uint64)
        for part in (repeats, folds, folds):
            mixed = (mixed ^ (mixed >> 29)) * _GOLDEN_RATIO + part
        return ((mixed * _GOLDEN_RATIO) >> 33).astype(np.int64)

    def _repeats_text(self, what: str, remark: str = "") -> str:
        last = self.seed + self.repeats - 1
        if self.repeats == 1:
            return f"1 repeat of {what} (seed {last}{remark})"
        return f"{self.repeats} repeats of {what} (seeds {self.seed} to {last}{remark})"

    def _checked(self, dataset: Dataset) -> Self:
        """For schemes whose folds can come out empty."""
        for place in self.places():
            folds = self.draw(dataset, [place])
            if not len(folds.train_rows) or (dataset.y[folds.test_rows] < 0).all():
                side = "test" if len(folds.train_rows) else "train"
                raise InputError(
                    f"{self.description(dataset)} leaves {dataset.name} no row to {side} on in "
                    f"fold {place[1]} of repeat {place[0]}. Divide it otherwise, or leave it out."
                )
        return self


def roles_digest(dataset: Dataset) -> str:
    """A hash of the groups and times, which the dataset's own digest leaves out."""
    roles = [role and role.values.tobytes() for role in (dataset.group, dataset.time)]
    return hashlib.sha256(repr(roles).encode()).hexdigest()[:12] if any(roles) else ""


def units(dataset: Dataset) -> np.ndarray:
    """Each row's group, numbered from 0, or -1 if it has no class. Without groups, a row is one."""
    labelled = dataset.y >= 0
    owners = dataset.group.values if dataset.group else np.arange(len(labelled))
    numbers = np.full(len(labelled), -1)
    numbers[labelled] = np.unique(owners[labelled], return_inverse=True)[1]
    return numbers


def class_counts(dataset: Dataset, groups: np.ndarray) -> np.ndarray:
    """Groups × classes, for groups as `units` numbers them."""
    counts = np.zeros((groups.max() + 1, dataset.n_classes), np.int64)
    np.add.at(counts, (groups[groups >= 0], dataset.y[groups >= 0]), 1)
    return counts


def require(dataset: Dataset, found: int, needed: int, things: str, folds: int | str) -> None:
    if found < needed:
        raise InputError(
            f"{dataset.name} has {found} {things}: too few for {folds}. "
            "Use fewer folds, or leave it out."
        )
