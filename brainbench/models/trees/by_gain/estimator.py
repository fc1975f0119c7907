"""What a lone tree says of itself."""

import numpy as np

from brainbench.models.trees.estimator import TreeClassifier
from brainbench.models.trees.tree import Tree, compacted


class GainTreeClassifier(TreeClassifier):
    def _tree(self) -> Tree:
        return compacted(self.fitted_.tree)

    def _cut(self, threshold: float, branch: int) -> str:
        """A threshold is held as the last number below Weka's."""
        return f"{'>=' if branch else '<'} {np.nextafter(threshold, np.inf) + 0:.10g}"
