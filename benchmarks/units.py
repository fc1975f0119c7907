"""The change in accuracy when every numeric column is multiplied by a factor."""

import dataclasses

import numpy as np
import pandas as pd

from benchmarks import harness
from benchmarks.peers import PAIRINGS
from brainbench.data.dataset import Dataset

FACTORS = (1e-6, 1e-9, 1e-12, 1e9)
MOST_VALUES = 40_000


def accuracy(model: str, dataset: Dataset, factor: float) -> float:
    scaled = dataclasses.replace(dataset, X=dataset.X * np.where(dataset.levels, 1, factor))
    return harness.evaluate(PAIRINGS[model].build(), scaled, 1)[:, 0].mean()


def main() -> None:
    arguments = harness.dataset_parser(__doc__, PAIRINGS).parse_args()
    rows = [
        [model, *(accuracy(model, dataset, factor) for factor in (1, *FACTORS))]
        for _, dataset in harness.chosen_datasets(arguments)
        if not dataset.levels.all() and dataset.X.size < MOST_VALUES
        for model in arguments.model
    ]
    table = pd.DataFrame(rows, columns=["model", "1", *map("{:g}".format, FACTORS)]).set_index(
        "model"
    )
    changes = table.sub(table.pop("1"), axis=0).groupby("model", sort=False)
    print(f"{len(rows) // len(arguments.model)} datasets")
    print(changes.agg(["mean", "min"]).round(2).to_string())


if __name__ == "__main__":
    main()
