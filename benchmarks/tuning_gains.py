"""What `tune: true` gains for each built-in model, and what it costs.

The search spaces were chosen on the `tune` half of `halves.csv`, so this uses the `report` half.
"""

import argparse
from pathlib import Path

import pandas as pd
import yaml
from scipy.stats import wilcoxon

from brainbench.data.api import load_dataset

HALVES = Path(__file__).with_name("halves.csv")
MOST_ROWS = 5000
TUNED = "tuned_"


def write_config(arguments: argparse.Namespace) -> None:
    halves = pd.read_csv(HALVES)
    names = halves["dataset"][halves["half"] == "report"]
    paths = [arguments.folder.resolve() / f"{name}.arff.gz" for name in names]
    small = [path for path in paths if len(load_dataset(path, leaks="keep").y) <= MOST_ROWS]
    models = [
        entry
        for name in arguments.model
        for entry in (name, {"name": TUNED + name, "model": name, "tune": True})
    ]
    config = {"datasets": list(map(str, small)), "leaks": "keep", "repeats": 1, "models": models}
    print(yaml.safe_dump(config), end="")


def compare(plain: pd.DataFrame, tuned: pd.DataFrame) -> dict[str, float]:
    """Both have a row for each dataset. One that either lacks is left out."""
    plain, tuned = plain.align(tuned, join="inner")
    gain = (tuned["accuracy"] - plain["accuracy"]).round(9)
    return {
        "datasets": len(gain),
        "plain": plain["accuracy"].mean(),
        "tuned": tuned["accuracy"].mean(),
        "gain": gain.mean(),
        "wins": (gain > 0).sum(),
        "ties": (gain == 0).sum(),
        "losses": (gain < 0).sum(),
        "p": wilcoxon(gain, zero_method="zsplit").pvalue,
        "CPU multiple": tuned["seconds"].sum() / plain["seconds"].sum(),
    }


def show_table(arguments: argparse.Namespace) -> None:
    folds = pd.concat(map(pd.read_csv, arguments.folds), ignore_index=True)
    folds["seconds"] = folds["fit_seconds"] + folds["predict_seconds"]
    cells = folds.groupby(["model", "dataset"])[["accuracy", "seconds"]].mean()
    names = [name for name in folds["model"].unique() if not name.startswith(TUNED)]
    lines = {name: compare(cells.loc[name], cells.loc[TUNED + name]) for name in names}
    print(pd.DataFrame.from_dict(lines, orient="index").to_string(float_format="{:.4g}".format))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    config = commands.add_parser("config", help="print a config for `brainbench run`")
    config.add_argument("folder", type=Path, help="a folder of .arff.gz files")
    config.add_argument("--model", nargs="+", required=True, help="each runs plain and tuned")
    config.set_defaults(run=write_config)
    table = commands.add_parser("table", help="compare each tuned model with its defaults")
    table.add_argument("folds", type=Path, nargs="+", help="result folders' folds.csv")
    table.set_defaults(run=show_table)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
