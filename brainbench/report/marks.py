"""Tests within each dataset: the marks in the tables, and Weka's ranking by significant wins."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from brainbench.stats.resampled import corrected_t_tests
from brainbench.store.study import PLACE, POOLED, SIZES, T_TEST
from brainbench.tables.results import Results


@dataclass(frozen=True)
class FoldComparison:
    #: Datasets × models × models: whether the two are known to share two or more folds.
    paired: np.ndarray
    #: Likewise: 1 where the first is significantly better, -1 where it is worse, else 0.
    outcomes: np.ndarray
    #: Datasets × models: each model less the base model; NaN where they are not paired.
    t: np.ndarray
    p: np.ndarray

    @property
    def tested(self) -> bool:
        """Whether any model was tested against the base."""
        return not np.isnan(self.p).all()


class _Group(NamedTuple):
    """Cells of one dataset that had the same folds."""

    dataset: int
    models: np.ndarray
    scores: np.ndarray  # metrics × models × folds
    test_to_train: float


def compare_folds(results: Results, base: str, alpha: float) -> dict[str, FoldComparison]:
    cells = (len(results.datasets), len(results.models))
    pairs = (*cells, len(results.models))
    base_column = results.models.index(base)
    compared = {
        name: FoldComparison(
            np.zeros(pairs, bool),
            np.zeros(pairs, np.int8),
            np.full(cells, np.nan),
            np.full(cells, np.nan),
        )
        for name in results.metrics
    }
    for group in _groups(results):
        block = np.ix_(np.array([group.dataset]), group.models, group.models)
        for metric, scores in zip(results.metrics.values(), group.scores, strict=True):
            folds = compared[metric.name]
            _, t, p = corrected_t_tests(scores, group.test_to_train)
            np.fill_diagonal(t, np.nan)
            np.fill_diagonal(p, np.nan)
            folds.paired[block] = ~np.isnan(p)
            folds.outcomes[block] = np.where(
                p < alpha, np.sign(t if metric.higher_is_better else -t), 0
            )
            for column in np.flatnonzero(group.models == base_column):
                folds.t[group.dataset, group.models] = t[:, column]
                folds.p[group.dataset, group.models] = p[:, column]
    return compared


def _groups(results: Results) -> Iterator[_Group]:
    folds = results.scores[results.scores["pairing"] != ""]
    if T_TEST in folds:
        folds = folds[folds[T_TEST] != 0]
    values = np.array(folds[list(results.metrics)], float)
    for column, name in enumerate(results.metrics):
        if name + POOLED in folds:  # a pooled score is no mean over the folds
            values[folds[name + POOLED].notna().to_numpy(), column] = np.nan
    models = pd.Index(results.models).get_indexer(folds["model"])
    places = folds.groupby(PLACE).ngroup().to_numpy()
    sizes = folds[[*SIZES, "fold"]].to_numpy(float)
    position = {name: index for index, name in enumerate(results.datasets)}
    for (dataset, _), rows in folds.groupby(["dataset", "pairing"]).indices.items():
        present, model_codes = np.unique(models[rows], return_inverse=True)
        _, fold_codes = np.unique(places[rows], return_inverse=True)
        scores = np.full((len(results.metrics), len(present), fold_codes.max() + 1), np.nan)
        scores[:, model_codes, fold_codes] = values[rows].T
        if ratio := _test_to_train(sizes[rows]):
            yield _Group(position[dataset], present, scores, ratio)


def _test_to_train(sizes: np.ndarray) -> float | None:
    """From the rows' counts, or else from the number of folds, if the source gives either."""
    train, test, folds = sizes.T
    if train.sum() > 0 and test.sum() > 0:
        return test.sum() / train.sum()
    count = len(np.unique(folds))
    return 1 / (count - 1) if count > 1 else None
