"""J48 for scikit-learn."""

from brainbench.models.trees.estimator import TreeClassifier
from brainbench.models.weka.j48.learner import J48Learner


class J48(TreeClassifier, learner=J48Learner):
    pass
