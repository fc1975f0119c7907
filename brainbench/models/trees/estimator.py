"""What a tree says of itself."""

import numpy as np

from brainbench.models.estimator import Classifier
from brainbench.models.explanation import Block, Outline, value_text
from brainbench.models.trees.tree import EPSILON, Tree, branch_for


class TreeClassifier(Classifier):
    """A classifier that has learned a `Tree`."""

    def _tree(self) -> Tree:
        return self.fitted_

    def _cut(self, threshold: float, branch: int) -> str:
        return f"{'>' if branch else '<='} {threshold:.10g}"

    def _line(self, tree: Tree, parent: int, branch: int) -> str:
        """A branch's condition and, if it ends in a leaf, the leaf."""
        node = tree.nodes[parent]
        attribute, child = self.attributes_[node["attribute"]], node["first_child"] + branch
        if attribute.values is None:
            condition = f"{attribute.name} {self._cut(node['threshold'], branch)}"
        else:
            condition = f"{attribute.name} = {attribute.values[branch]}"
        if tree.nodes[child]["branches"]:
            return condition
        return f"{condition}: {self._leaf(tree, child, parent)}"

    def _leaf(self, tree: Tree, leaf: int, parent: int) -> str:
        counts, totals, _ = tree.weights
        label = counts[leaf if totals[leaf] >= EPSILON else parent].argmax()
        rows, errors = round(totals[leaf], 2), round(totals[leaf] - counts[leaf, label], 2)
        return f"{self._class_names[label]} ({rows:.10g}{f'/{errors:.10g}' if errors else ''})"

    def _outline(self, title: str, row: np.ndarray | None) -> Outline:
        """The whole tree, or the branches that `row` takes."""
        nodes, weights = tree = self._tree()
        lines, waiting = [], [(0, -1, "")]
        while waiting:
            at, depth, text = waiting.pop()
            if at or not nodes[at]["branches"]:
                lines.append((max(depth, 0), text or self._leaf(tree, 0, 0)))
            node = nodes[at]
            for branch in reversed(range(node["branches"])):
                child, text = node["first_child"] + branch, self._line(tree, at, branch)
                if row is not None:
                    value = row[node["attribute"]]
                    if np.isnan(value) and weights.totals[child] >= EPSILON:
                        text += f"  [missing, so {weights.shares[child]:.0%} goes this way]"
                    elif branch == branch_for(node, value):
                        text += (
                            f"  [it is {value_text(self.attributes_[node['attribute']], value)}]"
                        )
                    else:
                        continue
                waiting.append((child, depth + 1, text))
        return Outline(title, lines)

    def _describe(self) -> list[Block]:
        branches = self._tree().nodes["branches"]
        return [
            self._outline("The tree; a leaf shows (training rows/errors among them)", None),
            f"Leaves: {np.count_nonzero(branches == 0)}. Nodes in all: {len(branches)}.",
        ]

    def _justify(self, row: np.ndarray) -> list[Block]:
        return [self._outline("The row's way through the tree", row)]
