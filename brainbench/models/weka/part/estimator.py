"""PART for scikit-learn."""

from brainbench.models.rules.estimator import RuleClassifier
from brainbench.models.weka.part.learner import PARTLearner


class PART(RuleClassifier, learner=PARTLearner):
    pass
