"""A whole study in wall time on two cores: `brainbench run` against Weka's Experimenter.

Each of two JVMs does half of the repeats. Weka's MLP would take days, so it runs one repeat in
each JVM at two small numbers of epochs, and its time is scaled up from those.
"""

import argparse
import gzip
import os
import tempfile
from pathlib import Path

from benchmarks import harness
from benchmarks.commands import run_command, wall_seconds
from benchmarks.peers import PAIRINGS
from benchmarks.weka import MLP, MLP_EPOCHS, fetch_jar

CHEAP_MODELS = ("one_r", "naive_bayes", "knn", "j48")
FEW_EPOCHS = 1, 4


def experimenter_seconds(jar: Path, files: list[Path], classifier: str, repeats: int) -> float:
    name, *options = classifier.split()
    with tempfile.TemporaryDirectory() as folder:
        commands = [
            [
                *("java", "--add-opens", "java.base/java.lang=ALL-UNNAMED", "-cp", str(jar)),
                *("weka.experiment.Experiment", "-r", "-L", str(first), "-U", str(last)),
                *(word for file in files for word in ("-T", str(file))),
                *("-D", f"weka.experiment.CSVResultListener -O {folder}/{first}.csv"),
                *("-P", "weka.experiment.CrossValidationResultProducer", "--", "-X", "10"),
                *("-W", "weka.experiment.ClassifierSplitEvaluator", "--", "-no-size"),
                *("-W", f"weka.classifiers.{name}", "--", *options),
            ]
            for first, last in ((1, repeats // 2), (repeats // 2 + 1, repeats))
        ]
        seconds = wall_seconds(*commands, env=os.environ | {"WEKA_HOME": folder})
        # The Experimenter exits with 0 even where a classifier has failed.
        folds = sum(len(file.read_text().splitlines()) - 1 for file in Path(folder).glob("*.csv"))
    print(f"Weka {classifier}: {seconds:.1f} s, {folds} of {len(files) * repeats * 10} folds")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder that holds the timing suite")
    parser.add_argument("--repeats", type=int, default=10, choices=(2, 4, 6, 8, 10))
    parser.add_argument("--weka", type=Path, help="weka.jar (default: fetched into the cache)")
    arguments = parser.parse_args()
    arguments.datasets = harness.TIMING_SUITE
    chosen = [(path.resolve(), dataset) for path, dataset in harness.chosen_datasets(arguments)]
    jar, repeats = arguments.weka or fetch_jar(), arguments.repeats

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = [folder / f"{dataset.name}.arff" for _, dataset in chosen]
        for file, (path, _) in zip(files, chosen, strict=True):
            raw = path.read_bytes()  # the Experimenter takes plain ARFF only
            file.write_bytes(gzip.decompress(raw) if path.suffix == ".gz" else raw)

        ibk = {"model": "knn", "params": {"widen_ranges": True}}
        models = [ibk if model == "knn" else model for model in (*CHEAP_MODELS, "mlp")]
        config = {"datasets": list(map(str, files)), "models": models, "repeats": repeats}
        wall_seconds(run_command(folder, config | {"datasets": str(files[0])}, "compile"))
        ours = wall_seconds(run_command(folder, config, "study"))
        print(f"brainbench: {ours:.1f} s", flush=True)

        weka = sum(
            experimenter_seconds(jar, files, PAIRINGS[model].weka, repeats)
            for model in CHEAP_MODELS
        )
        short, longer = (experimenter_seconds(jar, files, f"{MLP} -N {n}", 2) for n in FEW_EPOCHS)
    epoch = (longer - short) / (FEW_EPOCHS[1] - FEW_EPOCHS[0])
    weka += short + epoch * (MLP_EPOCHS * repeats / 2 - FEW_EPOCHS[0])
    print(f"Weka: {weka:.0f} s, its MLP scaled up. brainbench is {weka / ours:.1f} times as fast.")


if __name__ == "__main__":
    main()
