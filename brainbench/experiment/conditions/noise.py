"""Seeded noise for test rows. A trained model is scored again at each level."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator

from brainbench.data.dataset import Dataset
from brainbench.experiment.conditions import Condition


class NoiseSweep(BaseModel):
    """A config's `noise` entry.

    uniform:  add up to ±level to each numeric value.
    gaussian: add a normal draw, of deviation level, to each numeric value.
    replace:  with probability level, give a value that of another test row.
    rotation: turn each image by level degrees, anticlockwise.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    kind: Literal["uniform", "gaussian", "replace", "rotation"]
    levels: Annotated[tuple[float, ...], Field(min_length=1)]
    clip: tuple[float, float] | None = None
    image_shape: tuple[PositiveInt, PositiveInt] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.kind == "rotation") != (self.image_shape is not None):
            raise ValueError("rotation, and no other kind, needs image_shape: [height, width]")
        if self.kind != "rotation" and min(self.levels) < 0:
            raise ValueError("levels cannot be negative")
        if self.kind == "replace" and max(self.levels) > 1:
            raise ValueError("the levels of replace are probabilities, from 0 to 1")
        if self.clip and self.clip[0] >= self.clip[1]:
            raise ValueError("clip is [lowest, highest]")
        return self

    def conditions(self) -> list["Noise"]:
        return [Noise(self.kind, level, sweep=self) for level in dict.fromkeys(self.levels)]

    def misfit(self, dataset: Dataset) -> str | None:
        """Why this noise means nothing on `dataset`, if so."""
        if self.image_shape:
            height, width = self.image_shape
            if dataset.levels.any() or len(dataset.levels) != height * width:
                return f"its attributes are not the {height} × {width} numeric pixels of an image"
        elif self.kind != "replace" and dataset.levels.all():
            return "it has no numeric attribute (the kind 'replace' works on nominal ones)"
        return None


@dataclass(frozen=True)
class Noise(Condition):
    """Every level and model gets the same draws, so curves differ by level and model alone."""

    sweep: NoiseSweep = field(kw_only=True)

    def identity(self) -> Any:
        version = {"version": 2} if self.kind == "replace" else {}
        return self.sweep.model_dump() | {"levels": [self.level]} | version

    def test_values(self, dataset: Dataset, rows: np.ndarray, seed: int) -> np.ndarray:
        generator = np.random.default_rng(seed)
        X, numeric = dataset.X[rows], dataset.levels == 0
        if shape := self.sweep.image_shape:
            from scipy.ndimage import rotate

            images = X.reshape(-1, *shape)
            X[:] = [rotate(image, self.level, reshape=False, order=1).ravel() for image in images]
        elif self.kind == "replace":
            # A lone test row takes its values from the rest of the dataset.
            pool, own = (X, np.arange(len(X))) if len(X) > 1 else (dataset.X, rows)
            others = (own[:, None] + generator.integers(1, len(pool), X.shape)) % len(pool)
            donated = np.take_along_axis(pool, others, axis=0)
            np.copyto(X, donated, where=generator.random(X.shape) < self.level)
        elif self.kind == "uniform":
            X += self.level * numeric * generator.uniform(-1, 1, X.shape)
        else:
            X += self.level * numeric * generator.standard_normal(X.shape)
        if self.sweep.clip:
            np.clip(X, *self.sweep.clip, out=X, where=numeric)
        return X
