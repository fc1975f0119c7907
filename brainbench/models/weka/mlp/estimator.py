"""MLP for scikit-learn."""

from brainbench.models.estimator import Classifier
from brainbench.models.weka.mlp.learner import MLPLearner


class MLP(Classifier, learner=MLPLearner):
    pass
