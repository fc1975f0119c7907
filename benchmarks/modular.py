"""The Modular Network paper's claims, against `mlp`: like accuracy, and less time when wide."""

import statistics

import pandas as pd

from benchmarks import harness
from brainbench.models import MLP, ModularNetwork

NARROW = 60  # attributes; the paper claims like accuracy up to here
VARIANTS = {
    "modular_network": ModularNetwork(),
    "equal-epochs": ModularNetwork(epochs=MLP().epochs),
    "one-per-class": ModularNetwork(coding="one_per_class"),
}
LINE = "{:<40} {:<16} {:>10} {:>7} {:>7} {:>8} {:>8}"


def summarise(cells: pd.DataFrame) -> str:
    many = cells[cells["classes"] > 5]
    return (
        f"{len(cells)} datasets, accuracy {cells['gap'].mean():+.2f} points against mlp "
        f"({many['gap'].mean():+.2f} on the {len(many)} with over 5 classes), "
        f"time {statistics.geometric_mean(cells['share']):.2f} of mlp's "
        f"(geometric mean; {cells['share'].min():.2f} to {cells['share'].max():.2f})"
    )


def main() -> None:
    parser = harness.dataset_parser(__doc__, VARIANTS)
    parser.add_argument("--repeats", type=int, default=1, help="of 10 folds each (default 1)")
    arguments = parser.parse_args()
    cells = []
    print(LINE.format("dataset", "model", "attributes", "mlp %", "its %", "mlp s", "its s"))
    for _, dataset in harness.chosen_datasets(arguments):
        attributes = len(dataset.attributes)
        mlp_scores, mlp_seconds = harness.timed(MLP().learner, dataset, arguments.repeats)
        for name in arguments.model:
            scores, seconds = harness.timed(VARIANTS[name].learner, dataset, arguments.repeats)
            base, accuracy = mlp_scores[:, 0].mean(), scores[:, 0].mean()
            figures = f"{base:.2f}", f"{accuracy:.2f}", f"{mlp_seconds:.3f}", f"{seconds:.3f}"
            print(LINE.format(dataset.name, name, attributes, *figures), flush=True)
            width = f"{'up to' if attributes <= NARROW else 'over'} {NARROW} attributes"
            cells.append((name, width, dataset.n_classes, accuracy - base, seconds / mlp_seconds))
    table = pd.DataFrame(cells, columns=["model", "width", "classes", "gap", "share"])
    print()
    for (name, width), group in table.groupby(["model", "width"]):
        print(f"{name}, {width}: {summarise(group)}")


if __name__ == "__main__":
    main()
