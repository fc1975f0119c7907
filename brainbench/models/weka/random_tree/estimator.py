"""RandomTree for scikit-learn."""

from brainbench.models.trees.by_gain.estimator import GainTreeClassifier
from brainbench.models.weka.random_tree.learner import RandomTreeLearner


class RandomTree(GainTreeClassifier, learner=RandomTreeLearner):
    pass
