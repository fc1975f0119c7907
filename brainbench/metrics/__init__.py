"""The metrics of a fold: their names and directions here, their kernel in `scoring`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    higher_is_better: bool
    decimals: int  # in tables


METRICS = {
    metric.name: metric
    for metric in (
        Metric("accuracy", "Accuracy (%)", True, 2),
        Metric("kappa", "Kappa", True, 3),
        Metric("mae", "Mean absolute error", False, 3),
        Metric("rmse", "Root mean squared error", False, 3),
        Metric("rae", "Relative absolute error (%)", False, 2),
        Metric("rrse", "Root relative squared error (%)", False, 2),
        Metric("fit_seconds", "Training CPU time (s)", False, 5),
        Metric("predict_seconds", "Testing CPU time (s)", False, 5),
        Metric("balanced_accuracy", "Balanced accuracy (%)", True, 2),
        Metric("macro_f1", "Macro F1", True, 3),
        Metric("auc", "Weighted area under ROC", True, 3),
        Metric("log_loss", "Log loss", False, 3),
    )
}

#: The metrics that a fold's predictions decide, in the order of the kernel's columns.
SCORES = tuple(name for name in METRICS if not name.endswith("_seconds"))
