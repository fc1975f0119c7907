"""ZeroR for scikit-learn, and what it says of itself."""

from sklearn.utils import Tags

from brainbench.models.estimator import Classifier
from brainbench.models.explanation import Block, Table
from brainbench.models.weka.zero_r.learner import ZeroRLearner


class ZeroR(Classifier, learner=ZeroRLearner):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags

    def _describe(self) -> list[Block]:
        rows = list(zip(self._class_names, self.fitted_.tolist(), strict=True))
        return [Table("Every row gets the class prior", ["class", "probability"], rows)]
