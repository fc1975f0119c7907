"""Seeded noise for test rows. A trained model is scored again at each level."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator

from brainbench.data.dataset import Dataset


class NoiseSweep(BaseModel):
    """A config's `noise` entry.

    uniform:  add up to ±level to each numeric value.
    gaussian: add a normal draw, of deviation level, to each numeric value.
    replace:  with probability level, give a value that of a random test row.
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

    def each_level(self) -> list["NoiseSweep"]:
        levels = dict.fromkeys(self.levels)
        return [self.model_copy(update={"levels": (level,)}) for level in levels]

    def misfit(self, dataset: Dataset) -> str | None:
        """Why this noise means nothing on `dataset`, if so."""
        if self.image_shape:
            height, width = self.image_shape
            if dataset.levels.any() or len(dataset.levels) != height * width:
                return f"its attributes are not the {height} × {width} numeric pixels of an image"
        elif self.kind != "replace" and dataset.levels.all():
            return "it has no numeric attribute (the kind 'replace' works on nominal ones)"
        return None


def add_noise(noise: NoiseSweep, X: np.ndarray, levels: np.ndarray, seed: int) -> np.ndarray:
    """A noisy copy of encoded rows, at the one level of `noise`.

    Every level and model gets the same draws, so curves differ by level and model alone.
    """
    (level,) = noise.levels
    generator = np.random.default_rng(seed)
    numeric = levels == 0
    noisy = X.copy()
    if noise.image_shape:
        from scipy.ndimage import rotate

        images = X.reshape(-1, *noise.image_shape)
        noisy[:] = [rotate(image, level, reshape=False, order=1).ravel() for image in images]
    elif noise.kind == "replace":
        donors = np.take_along_axis(X, generator.integers(len(X), size=X.shape), axis=0)
        np.copyto(noisy, donors, where=generator.random(X.shape) < level)
    elif noise.kind == "uniform":
        noisy += level * numeric * generator.uniform(-1, 1, X.shape)
    else:
        noisy += level * numeric * generator.standard_normal(X.shape)
    if noise.clip:
        np.clip(noisy, *noise.clip, out=noisy, where=numeric)
    return noisy
