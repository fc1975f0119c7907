"""A condition changes each fold's training or test rows, at some level."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from brainbench.data.dataset import Dataset


@dataclass(frozen=True)
class Condition:
    """This one changes nothing. `seed` is the fold's, and the same for every model and level."""

    kind: str = ""
    level: float = 0.0

    #: If not, it shares its fits with every other such condition.
    changes_training: ClassVar[bool] = False

    def identity(self) -> Any:
        """As JSON, all that can move its numbers."""
        return None

    def training_rows(self, dataset: Dataset, rows: np.ndarray, seed: int) -> np.ndarray:
        return rows

    def test_values(self, dataset: Dataset, rows: np.ndarray, seed: int) -> np.ndarray:
        return dataset.X[rows]


UNCHANGED = Condition()
