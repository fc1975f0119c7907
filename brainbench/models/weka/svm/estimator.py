"""SVM for scikit-learn."""

from brainbench.models.support_vectors.estimator import SupportVectorClassifier
from brainbench.models.weka.svm.learner import SVMLearner


class SVM(SupportVectorClassifier, learner=SVMLearner):
    pass
