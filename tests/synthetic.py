"""Seeded datasets for tests."""

from dataclasses import replace

import numpy as np

from brainbench.data.dataset import Attribute, Dataset, Role


def make_dataset(rows=120, numeric=3, nominal=2, classes=3, missing=0.1, seed=0, name="made"):
    """Learnable data with ties, missing values, and a declared class that no row has."""
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=rows).astype(np.int32)
    columns, attributes = [], []
    for index in range(numeric):
        columns.append(np.round(rng.normal(rng.normal(size=classes)[y] * 1.5), 1))
        attributes.append(Attribute(f"number{index}"))
    for index in range(nominal):
        levels = 2 + index % 4
        columns.append(
            np.where(rng.random(rows) < 0.6, y % levels, rng.integers(levels, size=rows))
        )
        attributes.append(Attribute(f"word{index}", tuple("zyxwv"[:levels])))
    X = np.ascontiguousarray(np.column_stack(columns), dtype=np.float64)
    X[rng.random(X.shape) < missing] = np.nan
    labels = tuple(f"class{index}" for index in range(classes, -1, -1))
    return Dataset(name, X, y, tuple(attributes), Attribute("class", labels))


def with_roles(dataset, **roles):
    """Give it a `group`, a `time` or both, from a value for each row."""
    return replace(
        dataset, **{key: Role(key, np.array(each, float)) for key, each in roles.items()}
    )
