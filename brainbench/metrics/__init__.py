"""The metrics of a fold: their names and directions here, their kernel in `scoring`."""

from dataclasses import dataclass
from math import inf


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    higher_is_better: bool
    decimals: int  # in tables
    bounds: tuple[float, float] = (-inf, inf)  # of any possible score


METRICS = {
    metric.name: metric
    for metric in (
        Metric("accuracy", "Accuracy (%)", True, 2, (0, 100)),
        Metric("kappa", "Kappa", True, 3, (-1, 1)),
        Metric("mae", "Mean absolute error", False, 3, (0, 1)),
        Metric("rmse", "Root mean squared error", False, 3, (0, 1)),
        Metric("rae", "Relative absolute error (%)", False, 2, (0, inf)),
        Metric("rrse", "Root relative squared error (%)", False, 2, (0, inf)),
        Metric("fit_seconds", "Training CPU time (s)", False, 5, (0, inf)),
        Metric("predict_seconds", "Testing CPU time (s)", False, 5, (0, inf)),
        Metric("balanced_accuracy", "Balanced accuracy (%)", True, 2, (0, 100)),
        Metric("macro_f1", "Macro F1", True, 3, (0, 1)),
        Metric("auc", "Weighted area under ROC", True, 3, (0, 1)),
        Metric("log_loss", "Log loss", False, 3, (0, inf)),
    )
}

#: The metrics that a fold's predictions decide, in the order of the kernel's columns.
SCORES = tuple(name for name in METRICS if not name.endswith("_seconds"))
