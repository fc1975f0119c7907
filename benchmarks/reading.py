"""Time and memory of reading a plain ARFF file, beside liac-arff.

python -m benchmarks.reading [--megabytes 100] [--decimals 4]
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--decimals", type=int, default=4)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "plain.arff"
        for megabytes in (options.megabytes / 4, options.megabytes / 2, options.megabytes):
            in_new_process(write, path, megabytes, options.decimals)
            seconds, memory = in_new_process(measure, ours, path)
            print(f"brainbench {megabytes:4.0f} MB {seconds:6.2f} s  memory {memory:.1f} × array")
        peer_seconds, memory = in_new_process(measure, liac, path)
        print(f"liac-arff  {megabytes:4.0f} MB {peer_seconds:6.2f} s  memory {memory:.1f} × array")
    print(f"brainbench is {peer_seconds / seconds:.1f} times as fast")


if __name__ == "__main__":
    main()
