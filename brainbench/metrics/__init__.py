"""The metrics. Each is a function of what was stored about some folds, with a value for each."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any, Literal

from brainbench.metrics import counts, probabilities, ranking


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    higher_is_better: bool
    decimals: int  # in tables
    bounds: tuple[float, float] = (-inf, inf)  # of any possible score
    #: A metric of "counts" is a function of `Counts`, and any other of `Tested`. The "clock" is
    #: read while the model runs.
    needs: Literal["counts", "ranking", "probabilities", "clock"] = "counts"
    function: Callable[[Any], Any] | None = None  # None where the values can only be read
    version: str = "1"  # raise it when the function's numbers move
    pools: bool = False  # it depends on the classes' shares among the test rows
    has_positive: bool = False  # it is about the positive class
    own: bool = False  # a user's

    def identity(self) -> str:
        """All that can move its values, such as the files that a user's function has read."""
        own = getattr(self.function, "identity", None)
        return own() if own else f"{self.name} {self.version}"

    @property
    def is_stored(self) -> bool:
        """The others are worked out from the stored counts whenever they are read."""
        return self.own or self.needs != "counts"

    @property
    def needs_predictions(self) -> bool:
        return self.needs in ("ranking", "probabilities")


def _of_counts(function: Any, title: str, bounds: tuple[float, float], **more: Any) -> Metric:
    decimals = 2 if bounds[1] == 100 else 3
    return Metric(function.__name__, title, True, decimals, bounds, "counts", function, **more)


def _error(function: Any, title: str, decimals: int, most: float) -> Metric:
    return Metric(function.__name__, title, False, decimals, (0, most), "probabilities", function)


def _area(function: Any, title: str, **more: Any) -> Metric:
    return Metric(function.__name__, title, True, 3, (0, 1), "ranking", function, **more)


#: Every study has these, in this order. The first six are Weka's.
STANDARD = (
    _of_counts(counts.accuracy, "Accuracy (%)", (0, 100)),
    _of_counts(counts.kappa, "Kappa", (-1, 1), pools=True),
    _error(probabilities.mae, "Mean absolute error", 3, 1),
    _error(probabilities.rmse, "Root mean squared error", 3, 1),
    _error(probabilities.rae, "Relative absolute error (%)", 2, inf),
    _error(probabilities.rrse, "Root relative squared error (%)", 2, inf),
    Metric("fit_seconds", "Training CPU time (s)", False, 5, (0, inf), "clock"),
    Metric("predict_seconds", "Testing CPU time (s)", False, 5, (0, inf), "clock"),
    _of_counts(counts.balanced_accuracy, "Balanced accuracy (%)", (0, 100), pools=True),
    _of_counts(counts.macro_f1, "Macro F1", (0, 1), pools=True),
    _area(ranking.auc, "Weighted area under ROC"),
    _error(probabilities.log_loss, "Log loss", 3, inf),
)
METRICS = {
    metric.name: metric
    for metric in (
        *STANDARD,
        _of_counts(counts.mcc, "Matthews correlation", (-1, 1), pools=True),
        _of_counts(counts.precision, "Precision", (0, 1), pools=True, has_positive=True),
        _of_counts(counts.sensitivity, "Sensitivity", (0, 1), pools=True, has_positive=True),
        _of_counts(counts.specificity, "Specificity", (0, 1), pools=True, has_positive=True),
        _of_counts(counts.f1, "F1", (0, 1), pools=True, has_positive=True),
        _area(ranking.pr_auc, "Area under precision-recall", has_positive=True),
        _error(probabilities.brier, "Brier score", 3, 2),
    )
}

#: The standard metrics that a fold's predictions decide.
SCORES = tuple(metric.name for metric in STANDARD if metric.needs != "clock")
