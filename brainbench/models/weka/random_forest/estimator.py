"""RandomForest for scikit-learn, and its importances."""

import numpy as np
from sklearn.utils.validation import check_is_fitted

from brainbench.models.estimator import Classifier
from brainbench.models.explanation import Block, Table
from brainbench.models.weka.random_forest.learner import RandomForestLearner


class RandomForest(Classifier, learner=RandomForestLearner):
    @property
    def feature_importances_(self) -> np.ndarray:
        """Each attribute's share of the information that all the trees' tests gained."""
        check_is_fitted(self)
        gains = self.fitted_.forest.importances
        return gains / (gains.sum() or 1)

    def _describe(self) -> list[Block]:
        forest, shares = self.fitted_.forest, self.feature_importances_
        tested = forest.nodes["attribute"][forest.nodes["branches"] > 0]
        tests = np.bincount(tested, minlength=len(shares))
        rows = [
            (self.attributes_[at].name, float(shares[at]), int(tests[at]))
            for at in np.argsort(-shares, kind="stable")
        ]
        return [
            Table("The attributes, by importance", ("attribute", "importance", "tests"), rows),
            "Importance is the share of all information gained on the training rows. It flatters "
            "attributes with many values.",
            f"Trees: {len(forest.roots)}. Nodes in all: {len(forest.nodes)}.",
        ]
