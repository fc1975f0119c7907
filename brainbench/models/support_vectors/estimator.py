"""What `SVM` and `SMO` have in common for scikit-learn, and what they say of themselves."""

from typing import Any

import numpy as np

from brainbench.models.estimator import Classifier
from brainbench.models.explanation import Block, Table
from brainbench.models.support_vectors import kernels
from brainbench.models.support_vectors.kernels import LINEAR


class SupportVectorClassifier(Classifier):
    def decision_function(self, X: Any) -> np.ndarray:
        """As scikit-learn's `SVC`: a margin for each of `classes_`, or for the second of two."""
        margins = np.asarray(self._predictions(X).margins)[:, self._columns]
        return margins[:, 1] if len(self._columns) == 2 else margins

    def _describe(self) -> list[Block]:
        machines, function = self.fitted_.machines, self.fitted_.preparation.function
        names = [self._class_names[label] for label in machines.classes]
        firsts, seconds = np.triu_indices(len(names), 1)
        sizes = np.diff(machines.bounds)
        return [
            f"{len(machines.support)} support vectors, with the {kernels.KINDS[function.kind]} "
            f"kernel{'' if function.kind == LINEAR else f' and gamma {function.gamma:g}'}.",
            Table(
                "Machines",
                ["positive class", "negative class", "support vectors", "bias"],
                [
                    [names[first], names[second], int(size), float(bias)]
                    for first, second, size, bias in zip(
                        firsts, seconds, sizes, machines.biases, strict=True
                    )
                ],
            ),
        ]
