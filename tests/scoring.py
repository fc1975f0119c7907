"""The standard scores of a learner's folds, without the runner."""

import numpy as np

from brainbench.metrics import METRICS, SCORES, tested


def score(evidence, metric):
    return metric.function(evidence.counts if metric.needs == "counts" else evidence)


def fold_scores(predictions, dataset, folds):
    """Folds × `SCORES`."""
    evidence = tested.Tested(predictions, folds, dataset.y, dataset.classes)
    return np.column_stack([score(evidence, METRICS[name]) for name in SCORES])
