"""Real Weka beside brainbench: agreement fold by fold, and the ratio of CPU times.

Both sides are warm, and both times cover drawing the folds, training, testing and the metrics.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import harness
from benchmarks.peers import PAIRINGS
from benchmarks.weka import FOLDS, NO_CAP, Weka, WekaRun

LINE = "{:<28} {:<16} {:>9} {:>9} {:>10} {:>10} {:>7}  {}"
NO_PEER = WekaRun([], float("nan"), "no peer in weka.jar")


class Cell(NamedTuple):
    dataset: str
    weka: WekaRun
    seconds: float
    same_metrics: np.ndarray  # a flag for each fold that can be compared
    same_accuracy: np.ndarray


def parse_arguments() -> argparse.Namespace:
    parser = harness.dataset_parser(__doc__, PAIRINGS)
    parser.add_argument("--repeats", type=int, default=10, help="of 10 folds each (default 10)")
    parser.add_argument("--weka", type=Path, help="weka.jar (default: fetched into the cache)")
    parser.add_argument(
        "--cap",
        type=float,
        default=NO_CAP,
        metavar="SECONDS",
        help="stop Weka after this long on a cell, and scale up from the folds or epochs that ran",
    )
    parser.add_argument("--keep", type=Path, help="a JSON file in which to keep Weka's runs")
    parser.add_argument("--golden", type=Path, help="write Weka's folds to this CSV file")
    return parser.parse_args()


def compare(name: str, ours: tuple[np.ndarray, float], run: WekaRun, same_numbers: bool) -> Cell:
    scores, seconds = ours
    theirs = np.array(run.folds if same_numbers else []).reshape(-1, scores.shape[1])
    scores = scores[: len(theirs)]
    accuracy = harness.same_folds(scores[:, :1], theirs[:, :1])
    return Cell(name, run, seconds, harness.same_folds(scores, theirs), accuracy)


def share(flags: np.ndarray) -> str:
    return f"{flags.sum()}/{len(flags)}" if len(flags) else "-"


def print_cell(model: str, cell: Cell) -> None:
    agreement = share(cell.same_metrics), share(cell.same_accuracy)
    seconds = f"{cell.weka.seconds:.4f}", f"{cell.seconds:.4f}"
    ratio = f"{cell.weka.seconds / cell.seconds:.1f}"
    line = LINE.format(cell.dataset, model, *agreement, *seconds, ratio, cell.weka.note)
    print(line.rstrip(), flush=True)


def print_summary(model: str, cells: list[Cell]) -> None:
    ratios = {cell.dataset: cell.weka.seconds / cell.seconds for cell in cells}
    parts = [harness.summarise_ratios(ratios, PAIRINGS[model].weka or "Weka")]
    if PAIRINGS[model].same_numbers:
        metrics = share(np.concatenate([cell.same_metrics for cell in cells]))
        accuracy = share(np.concatenate([cell.same_accuracy for cell in cells]))
        parts.append(f"folds with the same metrics {metrics}, the same accuracy {accuracy}")
    if scaled := sum(cell.weka.cap < NO_CAP for cell in cells):
        parts.append(f"Weka's time scaled up on {scaled}")
    print(f"{model}: {'; '.join(parts)}")


def write_golden(path: Path, results: dict[str, list[Cell]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["dataset", "model", "repeat", "fold", *harness.WEKA_METRICS])
        for model, cells in results.items():
            for cell in cells if PAIRINGS[model].same_numbers else []:
                for index, metrics in enumerate(cell.weka.folds):
                    place = index // FOLDS + 1, index % FOLDS + 1
                    writer.writerow([cell.dataset, model, *place, *(f"{m:.8g}" for m in metrics)])


def main() -> None:
    arguments = parse_arguments()
    weka = Weka(arguments.weka, arguments.repeats, arguments.cap, arguments.keep)
    results = defaultdict(list)
    print(LINE.format("dataset", "model", "metrics", "accuracy", "Weka s", "ours s", "ratio", ""))
    for path, dataset in harness.chosen_datasets(arguments):
        for model in arguments.model:
            pairing = PAIRINGS[model]
            run = weka.run(path, dataset, pairing.weka) if pairing.weka else NO_PEER
            ours = harness.timed(pairing.build(), dataset, arguments.repeats)
            results[model].append(compare(dataset.name, ours, run, pairing.same_numbers))
            print_cell(model, results[model][-1])
    print()
    for model, cells in results.items():
        print_summary(model, cells)
    if arguments.golden:
        write_golden(arguments.golden, results)


if __name__ == "__main__":
    main()
