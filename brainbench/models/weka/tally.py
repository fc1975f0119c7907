"""The counts from which OneR and naive Bayes learn."""

from brainbench.data.dataset import Dataset
from brainbench.models.columns import sorted_columns
from brainbench.models.weka._tally import Tally, tally_rows


def tally(dataset: Dataset) -> Tally:
    return tally_rows(sorted_columns(dataset), dataset.y, dataset.n_classes)
