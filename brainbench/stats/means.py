"""The only input of the tests across datasets: one mean per dataset and model."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

# Equal means that were summed in another order differ near the 16th digit.
_SIGNIFICANT_DIGITS = 11


def tie_decimals(values: np.ndarray) -> int:
    """The decimal places past which numbers of this size differ only by rounding noise."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    typical = np.median(sizes) if len(sizes) else 1.0
    return min(_SIGNIFICANT_DIGITS - 1 - int(np.floor(np.log10(typical))), 100)


def row_ranks(values: np.ndarray) -> np.ndarray:
    """Rank 1 is the least of its row; ties share their average rank."""
    return pd.DataFrame(values).rank(axis=1).to_numpy()


@dataclass(frozen=True)
class Means:
    """A complete table of datasets × models. Folds have no place here: they are not independent."""

    models: tuple[str, ...]
    values: np.ndarray
    higher_is_better: bool = True

    def __post_init__(self) -> None:
        if self.values.shape[1:] != (len(self.models),) or not np.isfinite(self.values).all():
            raise ValueError("Means needs one finite value for each dataset and model.")

    @property
    def direction(self) -> int:
        return 1 if self.higher_is_better else -1

    @cached_property
    def _decimals(self) -> int:
        return tie_decimals(self.values)

    def denoise(self, numbers: np.ndarray) -> np.ndarray:
        """Round means or their differences, so that true ties are ties."""
        return np.round(numbers, self._decimals)

    @cached_property
    def ranks(self) -> np.ndarray:
        """Rank 1 is the best on a dataset; ties share their average rank."""
        return row_ranks(-self.direction * self.denoise(self.values))

    @property
    def mean_ranks(self) -> dict[str, float]:
        return dict(zip(self.models, self.ranks.mean(axis=0).tolist(), strict=True))

    @property
    def all_tied(self) -> bool:
        return bool((self.ranks == self.ranks[:, :1]).all())

    def pairs(self, control: str | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The columns of each pair's two models: all pairs, or the control with each other."""
        columns = range(len(self.models))
        if control is None:
            first, second = np.array(list(combinations(columns, 2))).T
            return first, second
        base = self.models.index(control)
        return np.full(len(columns) - 1, base), np.delete(columns, base)
