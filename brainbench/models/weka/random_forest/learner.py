"""RandomForest's parameters."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from brainbench.metrics.predictions import Predictions
from brainbench.models.meta.ensemble import normalised
from brainbench.models.trees.by_gain.plan import Plan
from brainbench.models.weka.random_tree.learner import RandomTreeLearner


@dataclass(frozen=True)
class RandomForestLearner(RandomTreeLearner):
    """The mean answer of random trees, each grown on rows drawn with replacement."""

    name = "random_forest"
    version = 1
    search_space: ClassVar = [
        {"trees": [100, 300], "attributes": [None, 1, 0.5], "min_leaf": [1.0, 3.0]}
    ]
    shared_parameters = ("trees",)

    trees: Annotated[int, Field(ge=1, le=10**5, description="The number of trees (Weka's -I).")] = (
        100
    )
    bag_percent: Annotated[
        float,
        Field(gt=0, le=100, description="Rows in a bag, per hundred training rows (Weka's -P)."),
    ] = 100.0

    @property
    def _n_trees(self) -> int:
        return int(self.trees)

    def _plan(self, n_attributes: int) -> Plan:
        return super()._plan(n_attributes)._replace(bag_share=float(self.bag_percent) / 100)

    def _distributions(self, votes: np.ndarray) -> Predictions:
        return super()._distributions(normalised(votes))
