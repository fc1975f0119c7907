"""A user's own metric: a function that is called as scikit-learn's are, on each fold."""

import hashlib
import inspect
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.errors import InputError
from brainbench.experiment.config import MetricEntry
from brainbench.metrics.counts import Counts, positive_class
from brainbench.metrics.predictions import Predictions
from brainbench.metrics.tested import Tested
from brainbench.models.external.code import Snapshot
from brainbench.models.external.recipe import Recipe, blaming, read_recipe
from brainbench.resampling.folds import make_folds

Needs = Literal["counts", "ranking", "probabilities"]
_Call = tuple[np.ndarray, np.ndarray, dict[str, Any]]  # the truth, what was said, and keywords


@dataclass(frozen=True)
class OwnFunction:
    recipe: Recipe
    code: Snapshot
    needs: Needs
    keywords: frozenset[str]  # the names of its parameters

    @classmethod
    def load(cls, entry: MetricEntry, base: Path) -> Self:
        if "pos_label" in entry.params:
            raise InputError("leave pos_label out of params. Set the dataset's 'positive'.")
        code = Snapshot(base.resolve())
        with blaming(code, "it cannot be loaded"):
            recipe = read_recipe(entry.metric, entry.params, code)
            with code.running():
                names = list(inspect.signature(recipe.find()).parameters)
            code.add_from_search_path()
        second = "".join(names[1:2])
        guessed = "probabilities" if "prob" in second else "ranking" if "score" in second else None
        needs: Any = entry.needs or guessed or "decisions"
        return cls(recipe, code, "counts" if needs == "decisions" else needs, frozenset(names))

    def identity(self) -> str:
        # Which absent files are looked for depends on what the process has done before.
        found = sorted((name, digest) for name, digest in self.code.inputs() if digest)
        parts = [self.recipe, self.code.version, self.needs, found]
        return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]

    def __call__(self, folds: Counts | Tested, strict: bool = False) -> np.ndarray:
        """Unless `strict`, a fold that lacks a class and on which it fails is undefined."""

        def value(truth: np.ndarray, said: np.ndarray, options: dict[str, Any]) -> float:
            try:
                return float(self.recipe.find()(truth, said, **options | self.recipe.params))
            except Exception:
                if len(np.unique(truth)) < len(folds.classes) and not strict:
                    return np.nan
                raise

        with blaming(self.code, f"the metric {self.recipe.name} failed"), self.code.running():
            calls = self._decisions(folds) if isinstance(folds, Counts) else self._scores(folds)
            return np.array([value(*call) if len(call[0]) else np.nan for call in calls])

    def _decisions(self, counts: Counts) -> Iterator[_Call]:
        """The order of the rows is lost, since only their counts are stored."""
        labels = _labels(counts.classes)
        options = self._options(labels, counts.positive)
        order = np.argsort(counts.fold, kind="stable")
        ends = np.searchsorted(counts.fold[order], np.arange(1, counts.n_folds))
        for entries in np.split(counts.entries[order], ends):
            truth, said = labels[np.repeat(entries[:, :2], entries[:, 2], axis=0).T]
            yield truth, said, options

    def _scores(self, tested: Tested) -> Iterator[_Call]:
        labels = _labels(tested.classes)
        present = sorted(np.unique(tested.y[tested.y >= 0]), key=labels.__getitem__)
        options = self._options(labels, tested.positive)
        columns: Any = present
        if len(present) == 2:  # one column, which scikit-learn takes for the later class's
            columns = tested.positive if "pos_label" in options else present[1]
        if "labels" in self.keywords:
            options["labels"] = labels[present]
        undefined = self.needs == "probabilities" and tested.predictions.margins is not None
        for truth, scores in tested.each_fold(tested.ranking):
            yield labels[truth[:0] if undefined else truth], scores[:, columns], options

    def _options(self, labels: np.ndarray, positive: int | None) -> dict[str, Any]:
        if positive is None or "pos_label" not in self.keywords:
            return {}
        return {"pos_label": labels[positive].item()}

    def try_out(self, dataset: Dataset, higher_is_better: bool) -> None:
        """Refuse a function that fails on the dataset's classes, or that misreads them."""
        present = np.unique(dataset.y[dataset.y >= 0])
        y = np.resize(present, 2 * len(present) + 1)
        wrong = np.resize(np.roll(present, 1), len(y))
        answers = [y, wrong, *(np.full_like(y, label) for label in present[[0, -1]])]
        rows = np.arange(len(y))
        folds = make_folds([(rows, rows)] * len(answers), np.zeros(len(answers)))
        certain = Predictions(np.eye(dataset.n_classes)[np.concatenate(answers)])
        tested = Tested(certain, folds, y, dataset.classes, positive_class(dataset))
        with warnings.catch_warnings(action="ignore"):
            values = self(tested.counts if self.needs == "counts" else tested, strict=True)
        labels = _labels(dataset.classes)[present].tolist()
        if len(np.unique(values)) == 1:
            raise InputError(
                f"on {dataset.name} it is {values[0]:g} whatever is predicted. The classes reach "
                f"it as {labels[0]!r}, {labels[1]!r} and so on."
            )
        if values[0] < values[1] if higher_is_better else values[0] > values[1]:
            advice = "Check 'better'."
            if self.needs != "counts" and len(present) == 2 and "pos_label" not in self.keywords:
                advice += f" It gets the scores of {max(labels)!r}, unless it takes pos_label."
            raise InputError(
                f"on {dataset.name} it ranks wrong answers ({values[1]:g}) above right ones "
                f"({values[0]:g}). {advice}"
            )


def _labels(classes: Sequence[str]) -> np.ndarray:
    """The names, as numbers if all are whole ones, and last what stands for no answer."""
    if all(name.removeprefix("-").isdecimal() and str(int(name)) == name for name in classes):
        numbers = list(map(int, classes))
        return np.array([*numbers, min(0, *numbers) - 1])
    return np.array([*classes, ""])
