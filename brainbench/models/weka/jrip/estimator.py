"""JRip for scikit-learn."""

from brainbench.models.rules.estimator import RuleClassifier
from brainbench.models.weka.jrip.learner import JRipLearner


class JRip(RuleClassifier, learner=JRipLearner):
    pass
