"""Tests within each dataset: the marks in the tables, and Weka's ranking by significant wins."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from brainbench.stats.resampled import corrected_t_tests
from brainbench.store.results import PLACE, Results


@dataclass(frozen=True)
class FoldComparison:
    """Arrays of datasets × models × models. Entry (dataset, a, b) is about a − b."""

    t: np.ndarray  # NaN where the two are not known to share two or more folds
    p: np.ndarray
    outcomes: np.ndarray  # 1 where a is significantly better, -1 where it is worse, else 0

    @property
    def tested(self) -> bool:
        return not np.isnan(self.p).all()


def compare_folds(results: Results, alpha: float) -> dict[str, FoldComparison]:
    names, models = list(results.metrics), pd.Index(results.models)
    shape = (len(names), len(results.datasets), len(models), len(models))
    t, p = np.full(shape, np.nan), np.full(shape, np.nan)
    paired = results.scores[results.scores["pairing"] != ""]
    values = paired[names].to_numpy(float)
    columns = models.get_indexer(paired["model"])
    places = paired.groupby(PLACE).ngroup().to_numpy()
    sizes = paired[["train_rows", "test_rows", "fold"]].to_numpy(float)
    position = {name: index for index, name in enumerate(results.datasets)}
    for (dataset, _), rows in paired.groupby(["dataset", "pairing"]).indices.items():
        present, model_codes = np.unique(columns[rows], return_inverse=True)
        _, fold_codes = np.unique(places[rows], return_inverse=True)
        scores = np.full((len(names), len(present), fold_codes.max() + 1), np.nan)
        scores[:, model_codes, fold_codes] = values[rows].T
        ratio = _test_to_train(sizes[rows])
        if ratio is None:
            continue
        block = np.ix_(present, present)
        for index, metric_scores in enumerate(scores):
            tests = corrected_t_tests(metric_scores, ratio)
            t[index, position[dataset]][block] = tests.t
            p[index, position[dataset]][block] = tests.p
    itself = np.arange(len(models))
    t[..., itself, itself] = p[..., itself, itself] = np.nan
    higher = np.where(p < alpha, np.sign(t), 0).astype(np.int8)
    return {
        name: FoldComparison(
            t[index], p[index], higher[index] * (1 if metric.higher_is_better else -1)
        )
        for index, (name, metric) in enumerate(results.metrics.items())
    }


def _test_to_train(sizes: np.ndarray) -> float | None:
    """From the rows' counts, or else from the number of folds, if the source gives either."""
    train, test, folds = sizes.T
    if train.sum() > 0 and test.sum() > 0:
        return test.sum() / train.sum()
    count = len(np.unique(folds))
    return 1 / (count - 1) if count > 1 else None
