"""REPTree for scikit-learn."""

from brainbench.models.trees.by_gain.estimator import GainTreeClassifier
from brainbench.models.weka.rep_tree.learner import REPTreeLearner


class REPTree(GainTreeClassifier, learner=REPTreeLearner):
    pass
