"""What a rule list says of itself."""

import numpy as np

from brainbench.models.estimator import Classifier
from brainbench.models.explanation import Block, Outline, value_text
from brainbench.models.rules.rule_list import ABOVE, AT_LEAST, AT_MOST, EQUAL, coverage
from brainbench.models.trees.tree import EPSILON

_SIGNS = {EQUAL: "=", AT_MOST: "<=", AT_LEAST: ">=", ABOVE: ">"}


class RuleClassifier(Classifier):
    """A classifier whose `fitted_` is a `RuleList`."""

    def _conditions(self, rule: int) -> np.ndarray:
        return self.fitted_.conditions[self.fitted_.bounds[rule] : self.fitted_.bounds[rule + 1]]

    def _lines(
        self, rule: int, row: np.ndarray | None = None, note: str = ""
    ) -> list[tuple[int, str]]:
        """A rule's conclusion, and under it a line for each condition."""
        counts, conditions = self.fitted_.counts[rule], self._conditions(rule).tolist()
        rows, errors = (round(size, 2) for size in (counts.sum(), counts.sum() - counts.max()))
        head = f"{rule + 1}. {self._class_names[counts.argmax()]} ({rows:.10g}/{errors:.10g})"
        lines = [(0, f"{head} {'if' if conditions else 'otherwise'}{note}")]
        for at, relation, value, _ in conditions:
            attribute = self.attributes_[at]
            limit = attribute.values[int(value)] if attribute.values else f"{value:.10g}"
            text = f"{'and ' if lines[1:] else ''}{attribute.name} {_SIGNS[relation]} {limit}"
            if row is not None:
                text += f"  [it is {value_text(attribute, row[at])}]"
            lines.append((1, text))
        return lines

    def _describe(self) -> list[Block]:
        n_rules = len(self.fitted_.counts)
        lines = [line for rule in range(n_rules) for line in self._lines(rule)]
        return [
            Outline("The rules, in order; each shows (training rows/errors among them)", lines),
            f"Rules: {n_rules}.",
        ]

    def _justify(self, row: np.ndarray) -> list[Block]:
        lines, left = [], 1.0
        for rule in range(len(self.fitted_.counts)):
            covered = coverage(self._conditions(rule), row)
            if covered > EPSILON and left > EPSILON:
                note = f"  [decides {left * covered:.0%} of the row]" if left * covered < 1 else ""
                lines += self._lines(rule, row, note)
                left *= 1 - covered
        return [Outline("What fires for the row", lines)]
