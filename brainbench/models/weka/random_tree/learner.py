"""RandomTree's parameters."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field

from brainbench.data.dataset import Dataset
from brainbench.models.trees.by_gain.learner import GainLearner, TreeSeed
from brainbench.models.trees.by_gain.plan import Plan
from brainbench.models.weka.row_text import value_names


def _refuse_decimal_one(value: Any) -> Any:
    """scikit-learn means all attributes by it."""
    if isinstance(value, float) and value == 1:
        raise ValueError("write 1 for one attribute, or their number for all")
    return value


Count = Annotated[int, BeforeValidator(_refuse_decimal_one), Field(ge=1, lt=2**31)]
Share = Annotated[float, Field(gt=0, lt=1)]


@dataclass(frozen=True)
class RandomTreeLearner(GainLearner):
    """An unpruned tree that tests, at each node, the best of a few attributes drawn at random."""

    name = "random_tree"
    version = 1
    search_space: ClassVar = [{"attributes": [None, 0.25, 0.5], "min_leaf": [1.0, 3.0, 10.0]}]

    attributes: Annotated[
        Count | Share | None,
        Field(
            description="Attributes to draw at a node, or a share of them if below 1. If none, "
            "1 + log2 of their number (Weka's -K)."
        ),
    ] = None
    min_leaf: Annotated[
        float,
        Field(
            gt=0,
            allow_inf_nan=False,
            description="A node needs twice this weight to be split (Weka's -M).",
        ),
    ] = 1.0
    max_depth: Annotated[
        Count | None, Field(description="The most tests on the way to a leaf (Weka's -depth).")
    ] = None
    random_ties: Annotated[
        bool, Field(description="Of equal attributes, take the first that was drawn (Weka's -B).")
    ] = False
    random_state: TreeSeed = 1

    def identity(self, dataset: Dataset) -> Any:
        return [*super().identity(dataset), value_names(dataset)]

    def _plan(self, n_attributes: int) -> Plan:
        drawn = self.attributes or n_attributes.bit_length()
        n_judged = int(drawn if drawn >= 1 else max(1, round(drawn * n_attributes)))
        depth = self.max_depth and int(self.max_depth)
        return Plan(
            min(n_judged, n_attributes), float(self.min_leaf), depth, bool(self.random_ties)
        )
