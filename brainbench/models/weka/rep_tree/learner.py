"""REPTree's parameters."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from pydantic import Field

from brainbench.models.trees.by_gain.learner import GainLearner, TreeSeed
from brainbench.models.trees.by_gain.plan import Plan


@dataclass(frozen=True)
class REPTreeLearner(GainLearner):
    """A tree grown by information gain, and pruned by its errors on rows that were held out."""

    name = "rep_tree"
    version = 1
    search_space: ClassVar = [
        {"min_leaf": [1.0, 2.0, 5.0], "folds": [3, 5, 10]},
        {"min_leaf": [1.0, 2.0, 5.0], "prune": [False]},
    ]

    min_leaf: Annotated[
        float,
        Field(
            gt=0,
            allow_inf_nan=False,
            description="Weight that two branches of a test need (Weka's -M).",
        ),
    ] = 2.0
    folds: Annotated[
        int, Field(ge=2, le=1000, description="One row in so many is held out (Weka's -N).")
    ] = 3
    prune: Annotated[bool, Field(description="Prune the tree (Weka's -P turns it off).")] = True
    max_depth: Annotated[
        Annotated[int, Field(ge=0, lt=2**31)] | None,
        Field(description="The most tests on the way to a leaf (Weka's -L)."),
    ] = None
    random_state: TreeSeed = 1

    def _plan(self, n_attributes: int) -> Plan:
        depth = None if self.max_depth is None else int(self.max_depth)
        plan = Plan(n_attributes, float(self.min_leaf), depth)
        return plan._replace(n_parts=int(self.folds), prunes=bool(self.prune))
