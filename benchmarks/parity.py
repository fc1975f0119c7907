"""Compare brainbench with a reference file.

The file holds either folds (dataset, model, repeat, fold and Weka's six metrics, as
`versus_weka --golden` writes them), or published accuracies (a dataset a row, a model a column).
"""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from benchmarks import harness
from benchmarks.peers import PAIRINGS
from benchmarks.weka import FOLDS
from brainbench.data.dataset import Dataset


class Agreement(NamedTuple):
    compared: int  # folds, or 1 for a published accuracy
    same: int
    same_accuracy: int
    gap: float  # our mean accuracy less the reference's, in points


def against_folds(model: str, dataset: Dataset, reference: pd.DataFrame) -> Agreement | None:
    rows = reference[(reference["dataset"] == dataset.name) & (reference["model"] == model)]
    if rows.empty:
        return None
    scores = harness.evaluate(PAIRINGS[model].build(), dataset, rows["repeat"].max())
    ours = scores[(rows["repeat"] - 1) * FOLDS + rows["fold"] - 1]
    theirs = rows[list(harness.WEKA_METRICS)].to_numpy()
    same = harness.same_folds(ours, theirs).sum()
    same_accuracy = harness.same_folds(ours[:, :1], theirs[:, :1]).sum()
    return Agreement(len(rows), same, same_accuracy, (ours - theirs)[:, 0].mean())


def against_published(
    model: str, dataset: Dataset, reference: pd.DataFrame, tolerance: float
) -> Agreement | None:
    published = reference.loc[reference["dataset"] == dataset.name, model].dropna()
    if published.empty:
        return None
    gap = harness.evaluate(PAIRINGS[model].build(), dataset, 1)[:, 0].mean() - published.iloc[0]
    close = int(abs(gap) <= tolerance + 1e-9)
    return Agreement(1, close, close, gap)


def main() -> None:
    parser = harness.dataset_parser(__doc__, PAIRINGS)
    parser.add_argument("reference", type=Path, help="a CSV file, which may be gzipped")
    parser.add_argument("--tolerance", type=float, default=0.01, help="for published accuracies")
    arguments = parser.parse_args()
    reference = pd.read_csv(arguments.reference, dtype={"dataset": str})
    by_fold = "fold" in reference
    known = set(reference["model"] if by_fold else reference.columns)
    if absent := [model for model in arguments.model if model not in known]:
        parser.error(f"{arguments.reference} has nothing for {', '.join(absent)}")

    found: dict[str, list[Agreement]] = {model: [] for model in arguments.model}
    for _, dataset in harness.chosen_datasets(arguments):
        for model, agreements in found.items():
            if by_fold:
                agreement = against_folds(model, dataset, reference)
            else:
                agreement = against_published(model, dataset, reference, arguments.tolerance)
            if agreement is None:
                continue
            agreements.append(agreement)
            if agreement.same < agreement.compared:
                counts = f"{agreement.same}/{agreement.compared} agree"
                print(f"{dataset.name:<28} {model:<16} {counts}, {agreement.gap:+.2f}", flush=True)

    for model, agreements in found.items():
        table = pd.DataFrame(agreements, columns=Agreement._fields)
        compared, same, same_accuracy = table.iloc[:, :3].sum()
        verdict = (
            f"folds with the same metrics {same}/{compared}, the same accuracy {same_accuracy}"
            if by_fold
            else f"{same} of {compared} datasets are within {arguments.tolerance:g} points"
        )
        gaps = f"mean {table['gap'].mean():+.3f}, largest {table['gap'].abs().max():.3f}"
        print(f"{model}: {verdict}; gap in accuracy: {gaps}")


if __name__ == "__main__":
    main()
