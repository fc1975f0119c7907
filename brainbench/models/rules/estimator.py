"""What a rule list says of itself."""

import numpy as np

from brainbench.models.estimator import Classifier
from brainbench.models.explanation import Block, Table, value_text
from brainbench.models.rules.rule_list import ABOVE, AT_LEAST, AT_MOST, EQUAL, coverage
from brainbench.models.trees.tree import EPSILON

_SIGNS = {EQUAL: "=", AT_MOST: "<=", AT_LEAST: ">=", ABOVE: ">"}
_COLUMNS = ["rule", "if", "then", "training rows", "errors"]


class RuleClassifier(Classifier):
    """A classifier whose `fitted_` is a `RuleList`."""

    def _conditions(self, rule: int) -> np.ndarray:
        return self.fitted_.conditions[self.fitted_.bounds[rule] : self.fitted_.bounds[rule + 1]]

    def _line(self, rule: int, row: np.ndarray | None = None) -> list[str | int | float]:
        texts = []
        for at, relation, value, _ in self._conditions(rule).tolist():
            attribute = self.attributes_[at]
            limit = attribute.values[int(value)] if attribute.values else f"{value:.10g}"
            texts.append(f"{attribute.name} {_SIGNS[relation]} {limit}")
            if row is not None and (attribute.values is None or np.isnan(row[at])):
                texts[-1] += f" [it is {value_text(attribute, row[at])}]"
        counts = self.fitted_.counts[rule]
        sizes = [f"{round(size, 2):.10g}" for size in (counts.sum(), counts.sum() - counts.max())]
        label = self._class_names[counts.argmax()]
        return [rule + 1, " and ".join(texts) or "(any row)", label, *sizes]

    def _describe(self) -> list[Block]:
        lines = [self._line(rule) for rule in range(len(self.fitted_.counts))]
        return [Table("The rules; the first that fits decides", _COLUMNS, lines)]

    def _justify(self, row: np.ndarray) -> list[Block]:
        lines, left = [], 1.0
        for rule in range(len(self.fitted_.counts)):
            covered = coverage(self._conditions(rule), row)
            if covered > EPSILON and left > EPSILON:
                lines.append([*self._line(rule, row), f"{left * covered:.0%}"])
                left *= 1 - covered
        title = "The rules that share the row" if lines[1:] else "The first rule that fits the row"
        return [Table(title, [*_COLUMNS, "share"], lines)]
