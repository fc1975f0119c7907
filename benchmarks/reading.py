"""Time and memory of reading ARFF beside liac-arff, and what the check for leaks adds.

python -m benchmarks.reading [--megabytes 100] [--decimals 4]
python -m benchmarks.reading --wide
python -m benchmarks.reading --leaks FOLDER
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from pathlib import Path

import arff
import numpy as np

from brainbench.data.api import load_dataset
from brainbench.data.leaks import find_leaks

NUMERIC, NOMINAL = 40, 10
COLOURS = ("red", "green", "blue", "grey")


def write(path: Path, megabytes: float, decimals: int) -> None:
    random = np.random.default_rng(1)
    with path.open("w") as file:
        file.write("@relation plain\n")
        file.writelines(f"@attribute x{at} numeric\n" for at in range(NUMERIC))
        file.writelines(f"@attribute c{at} {{{','.join(COLOURS)}}}\n" for at in range(NOMINAL))
        file.write("@data\n")
        numbers = random.normal(size=(2000, NUMERIC)).round(decimals).astype(str)
        words = random.choice(COLOURS, (2000, NOMINAL))
        block = "".join(",".join(row) + "\n" for row in np.hstack([numbers, words]))
        file.writelines([block] * max(1, round(megabytes * 1e6 / len(block))))


def write_numbers(path: Path, rows: int, columns: int) -> None:
    numbers = np.random.default_rng(1).normal(size=(rows, columns)).round(4)
    with path.open("w") as file:
        file.write("@relation numbers\n")
        file.writelines(f"@attribute x{at} numeric\n" for at in range(columns))
        file.write("@attribute class {0,1}\n@data\n")
        np.savetxt(file, np.column_stack([numbers, np.arange(rows) % 2]), "%g", ",")


def ours(path: Path) -> int:
    return load_dataset(path).X.nbytes


def liac(path: Path) -> int:
    with path.open() as file:
        return np.array(arff.load(file, encode_nominal=True)["data"], float).nbytes


def measure(reader, path: Path) -> tuple[float, float]:
    """CPU seconds, late imports included, and the rise in peak memory over the array's size."""
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    size = reader(path)
    seconds = time.process_time() - start
    return seconds, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024 / size


def in_new_process(function, *arguments):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(function, arguments)


def compare_widths(path: Path) -> None:
    """A gene chip's 54,675 columns, parts of them, and as many values in a narrow file."""
    for rows, columns in (100, 13_669), (100, 27_338), (100, 54_675), (54_675, 100):
        in_new_process(write_numbers, path, rows, columns)
        seconds, peer_seconds = (in_new_process(measure, each, path)[0] for each in (ours, liac))
        print(
            f"{rows:6,} × {columns:6,}  brainbench {seconds:.2f} s  liac-arff {peer_seconds:.2f} s"
        )


def time_leak_check(folder: Path) -> None:
    loading = checking = 0.0
    for path in sorted(folder.glob("*.arff*")):
        start = time.process_time()
        dataset = load_dataset(path, leaks="keep")  # which checks too
        loaded = time.process_time()
        leaks = find_leaks(dataset)
        loading, checking = loading + loaded - start, checking + time.process_time() - loaded
        for leak in leaks:
            print(f"{dataset.name}: {leak.column!r} {leak.evidence}")
    reading = loading - checking
    print(f"reading {reading:.2f} s, checking {checking:.2f} s: {checking / reading:.1%} more")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--decimals", type=int, default=4)
    parser.add_argument("--wide", action="store_true")
    parser.add_argument("--leaks", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    if options.leaks:
        time_leak_check(options.leaks)
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "plain.arff"
        if options.wide:
            compare_widths(path)
            return
        for megabytes in (options.megabytes / 4, options.megabytes / 2, options.megabytes):
            in_new_process(write, path, megabytes, options.decimals)
            seconds, memory = in_new_process(measure, ours, path)
            print(f"brainbench {megabytes:4.0f} MB {seconds:6.2f} s  memory {memory:.1f} × array")
        peer_seconds, memory = in_new_process(measure, liac, path)
        print(f"liac-arff  {megabytes:4.0f} MB {peer_seconds:6.2f} s  memory {memory:.1f} × array")
    print(f"brainbench is {peer_seconds / seconds:.1f} times as fast")


if __name__ == "__main__":
    main()
