"""Write real Weka's errors on weighted rows, for tests/models/test_weights.py. It needs a JDK.

The arguments are the file to write and, if not those in `MODELS`, the models.
"""

import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.peers import PAIRINGS
from benchmarks.weka import NO_CAP, Weka
from brainbench.data.api import load_dataset
from brainbench.files import shipped_folder

DATASETS = ("labor", "glass", "breast-cancer", "credit-g", "soybean")
MODELS = ("zero_r", "naive_bayes", "knn", "knn-K5-I", "j48", "j48-U", "j48-A")


def row_weights(n_rows: int, model: str = "") -> np.ndarray:
    """From 0.1 to 3.7, some of them whole, and a few that outnumber the rows."""
    rows = np.arange(n_rows)
    weights = np.where(rows % 97 == 50, 1200, (1 + rows * 7 % 13 * 3) / 10)
    # JRip's rules turn on how sums round. Sums of eighths are exact in any order.
    return np.round(weights * 8) / 8 if model == "jrip" else weights


def write_weighted(source: Path, copy: Path, model: str = "") -> None:
    header, data = re.split("(?im)^@data", source.read_text(encoding="utf-8"))
    lines = [line for line in data.splitlines() if line.strip() and not line.startswith("%")]
    weighted = map("{},{{{}}}".format, lines, row_weights(len(lines), model))
    copy.write_text("\n".join([f"{header}@data", *weighted]), encoding="utf-8")


def main() -> None:
    weka, table = Weka(None, 1, NO_CAP, None), []
    with tempfile.TemporaryDirectory() as folder:
        for name in DATASETS:
            source = shipped_folder() / "datasets" / f"{name}.arff"
            for model in sys.argv[2:] or MODELS:
                copy = Path(folder, f"{name}-{model}.arff")
                write_weighted(source, copy, model)
                folds = weka.run(copy, load_dataset(source), PAIRINGS[model].weka).folds
                table += [(name, model, *metrics[2:4]) for metrics in folds]
    frame = pd.DataFrame(table, columns=["dataset", "model", "mae", "rmse"])
    frame.to_csv(sys.argv[1], index=False, float_format="%.9g")


if __name__ == "__main__":
    main()
