"""Write the golden file of Weka's percentage split: J48 in the Experimenter, ten runs a dataset."""

import json
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.weka import fetch_jar
from brainbench.files import shipped_folder

GOLDEN = Path(__file__).parents[1] / "tests" / "resampling" / "weka_splits.json"
COLUMNS = (
    "Number_of_training_instances",
    "Percent_correct",
    "Kappa_statistic",
    "Mean_absolute_error",
)


def experimenter_runs(dataset: Path) -> list[list[float]]:
    with tempfile.TemporaryDirectory() as folder:
        command = [
            *("java", "--add-opens", "java.base/java.lang=ALL-UNNAMED", "-cp", str(fetch_jar())),
            *("weka.experiment.Experiment", "-r", "-L", "1", "-U", "10", "-T", str(dataset)),
            *("-D", f"weka.experiment.CSVResultListener -O {folder}/runs.csv"),
            *("-P", "weka.experiment.RandomSplitResultProducer", "--", "-P", "66"),
            *("-W", "weka.experiment.ClassifierSplitEvaluator", "--", "-no-size"),
            *("-W", "weka.classifiers.trees.J48"),
        ]
        subprocess.run(command, check=True, capture_output=True)
        runs = pd.read_csv(f"{folder}/runs.csv", quotechar="'")
    return runs[list(COLUMNS)].round(6).to_numpy().tolist()


if __name__ == "__main__":
    paths = sorted((shipped_folder() / "datasets").glob("*.arff"))
    lines = (f'"{path.stem}": {json.dumps(experimenter_runs(path))}' for path in paths)
    GOLDEN.write_text("{\n" + ",\n".join(lines) + "\n}\n")
