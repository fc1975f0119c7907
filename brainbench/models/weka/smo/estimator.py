"""SMO for scikit-learn."""

from brainbench.models.support_vectors.estimator import SupportVectorClassifier
from brainbench.models.weka.smo.learner import SMOLearner


class SMO(SupportVectorClassifier, learner=SMOLearner):
    pass
