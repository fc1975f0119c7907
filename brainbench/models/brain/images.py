"""The parameter that tells a model that each row is a grey image."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field, PositiveInt

from brainbench.data.dataset import Attribute

ImageShape = Annotated[
    tuple[PositiveInt, PositiveInt] | None,
    Field(description="[height, width], if each row holds the pixels of a grey image."),
]


def image_mismatch(shape: Sequence[int], attributes: Sequence[Attribute]) -> str | None:
    """Why rows of these attributes are no images of this shape, if they are not."""
    height, width = map(int, shape)
    if height * width != len(attributes):
        return (
            f"parameter 'image_shape' is [{height}, {width}], or {height * width:,} pixels, but "
            f"the data has {len(attributes):,} attributes. Correct it, or drop the other columns."
        )
    for attribute in attributes:
        if attribute.values is not None:
            return (
                f"parameter 'image_shape' needs numeric pixels, but {attribute.name!r} is nominal. "
                "Make it numeric, or leave 'image_shape' out."
            )
    return None
