"""How rows are divided for training and testing: one module a scheme."""

from brainbench.data.dataset import Dataset
from brainbench.errors import InputError
from brainbench.resampling.cross_validation import CrossValidation
from brainbench.resampling.fixed_split import FixedSplit
from brainbench.resampling.grouped import GroupedFolds
from brainbench.resampling.leave_one_out import LeaveOneOut
from brainbench.resampling.percentage_split import PercentageSplit
from brainbench.resampling.scheme import Resampling, Settings
from brainbench.resampling.time_series import TimeSeriesSplit

#: The first that applies to a dataset draws its folds.
SCHEMES: list[type[Resampling]] = [
    FixedSplit,
    TimeSeriesSplit,
    PercentageSplit,
    LeaveOneOut,
    GroupedFolds,
    CrossValidation,
]


def choose_resampling(settings: Settings, dataset: Dataset) -> Resampling:
    """Raises InputError if the dataset is too small for the scheme."""
    for scheme in SCHEMES:
        if chosen := scheme.for_dataset(settings, dataset):
            return chosen
    raise InputError(f"{settings.folds!r} will not do: it should be a number, or loo.")
