"""kNN for scikit-learn, and what it says of itself."""

import numpy as np

from brainbench.models.estimator import Classifier
from brainbench.models.explanation import Block, Table
from brainbench.models.weka.knn.exact import vote_weight
from brainbench.models.weka.knn.learner import WEIGHTINGS, KNNLearner

_NEIGHBOURS_SHOWN = 20


class KNN(Classifier, learner=KNNLearner):
    def _describe(self) -> list[Block]:
        return [
            f"It keeps all {len(self.fitted_.y)} training rows and decides by the nearest "
            f"{self.k}, with each numeric attribute scaled to its range. "
            "Explain a row to see its neighbours."
        ]

    def _justify(self, row: np.ndarray) -> list[Block]:
        memory, weighting = self.fitted_, WEIGHTINGS[self.weighting]
        squares, places, (count,) = self.learner.consult(memory, row[None])[1]
        rows: list[list[str | float]] = [
            [
                int(memory.row_numbers[place]),
                self._class_names[memory.y[place]],
                float(np.sqrt(square)),
                vote_weight(square, len(row), weighting) * float(memory.weights[place]),
            ]
            for square, place in zip(squares[:count], places[:_NEIGHBOURS_SHOWN], strict=False)
        ]
        shown = f"The first {len(rows)} of {count}" if count > len(rows) else "Its"
        return [Table(f"{shown} neighbours", ["training row", "class", "distance", "vote"], rows)]
