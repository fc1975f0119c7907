"""Images as the mesh's paper compares them: by their ink neurons and the links among those."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field
from sklearn.base import TransformerMixin

from brainbench.errors import InputError
from brainbench.models.brain.images import ImageShape, image_mismatch
from brainbench.models.estimator import TableEstimator

FEATURES = ("ink", "horizontal", "vertical", "falling", "rising")

Threshold = Annotated[
    float, Field(allow_inf_nan=False, description="A pixel above this value is ink.")
]


class PixelSubnets(TransformerMixin, TableEstimator):
    """Turns rows of pixels into counts of ink, and of its links in four directions."""

    def __init__(self, image_shape: ImageShape = None, threshold: Threshold = 0.0) -> None:
        self.image_shape = image_shape
        self.threshold = threshold

    def fit(self, X: Any, y: Any = None) -> Self:
        _, attributes = self._encode_training(X, y)
        self.shape_ = tuple(map(int, self.image_shape or (1, len(attributes))))
        if reason := image_mismatch(self.shape_, attributes):
            raise InputError(reason)
        return self

    def transform(self, X: Any) -> np.ndarray:
        ink = (self._encode(X) > self.threshold).reshape(-1, *self.shape_)
        marks = (
            ink,
            ink[:, :, :-1] & ink[:, :, 1:],
            ink[:, :-1] & ink[:, 1:],
            ink[:, :-1, :-1] & ink[:, 1:, 1:],
            ink[:, 1:, :-1] & ink[:, :-1, 1:],
        )
        return np.column_stack([each.sum(axis=(1, 2), dtype=np.float64) for each in marks])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(FEATURES, dtype=object)
