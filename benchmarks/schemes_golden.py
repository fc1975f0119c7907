"""Write real Weka's metrics for scheme strings, for tests/models/test_scheme_strings.py.

It needs a JDK: python -m benchmarks.schemes_golden tests/models/weka_schemes.csv.gz
"""

import sys

import pandas as pd

from benchmarks.harness import WEKA_METRICS
from benchmarks.weka import ALL_ROWS, NO_CAP, Weka
from brainbench.data.api import load_dataset
from brainbench.files import shipped_folder

DATASETS = ("labor", "glass", "breast-cancer")
J48, BAYES = "weka.classifiers.trees.J48", "weka.classifiers.bayes.NaiveBayes"
ONE_R, REP_TREE = "weka.classifiers.rules.OneR", "weka.classifiers.trees.REPTree"
DISCRETIZE = "weka.filters.supervised.attribute.Discretize"
BALANCE = "weka.filters.supervised.instance.ClassBalancer"
BOTH = f"weka.filters.MultiFilter -F {BALANCE} -F {DISCRETIZE}"
FILTERED = "weka.classifiers.meta.FilteredClassifier"
INFO_GAIN, RANKER = (
    "weka.attributeSelection.InfoGainAttributeEval",
    "weka.attributeSelection.Ranker",
)
CFS, BEST_FIRST = "weka.attributeSelection.CfsSubsetEval", "weka.attributeSelection.BestFirst"
SELECTION = f"weka.filters.supervised.attribute.AttributeSelection -E {INFO_GAIN} -S {RANKER}"

SCHEMES = [
    "bayes.NaiveBayes -D",
    "lazy.IBk -K 3 -I",
    "trees.J48 -C 0.1 -M 5 -S -A",
    "trees.RandomForest -I 5 -P 80 -K 2 -M 2 -depth 4 -S 3 -B",
    "trees.REPTree -M 3 -N 4 -L 2 -S 5",
    "rules.JRip -F 4 -N 1 -O 1 -S 7 -E",
    "meta.Bagging",
    "meta.AdaBoostM1",
    f"meta.AdaBoostM1 -W {REP_TREE}",
    "meta.AdaBoostM1 -I 3 -W weka.classifiers.trees.RandomTree -- -depth 2",
    "meta.Bagging -I 3 -W weka.classifiers.rules.JRip",
    "meta.FilteredClassifier -W weka.classifiers.trees.RandomForest -- -I 3",
    "meta.FilteredClassifier -W weka.classifiers.rules.JRip",
    "meta.FilteredClassifier",
    *(
        f'meta.FilteredClassifier -F "{DISCRETIZE} {options}" -W {BAYES}'
        for options in ("-E", "-K", "-D")
    ),
    f"meta.FilteredClassifier -F {BALANCE} -W {BAYES}",
    f'meta.FilteredClassifier -F "{SELECTION}" -W {ONE_R}',
    f'meta.FilteredClassifier -F "{BOTH}" -W {BAYES}',
    "meta.AttributeSelectedClassifier",
    *(
        f'meta.AttributeSelectedClassifier -E "{evaluator}" -S "{search}" -W {BAYES}'
        for evaluator, search in [
            (f"{CFS} -L", f"{BEST_FIRST} -D 0"),
            (f"{CFS} -M", f"{BEST_FIRST} -D 2 -N 2"),
            (INFO_GAIN, f"{RANKER} -N 4 -T 0.2"),
            (f"{INFO_GAIN} -M", f"{RANKER} -T 0.05"),
        ]
    ),
    *(
        f"meta.{ensemble} -W {base}"
        for ensemble in ("Bagging", "AdaBoostM1")
        for base in (J48, BAYES, ONE_R, FILTERED)
    ),
    f"meta.Bagging -I 4 -P 60 -S 7 -represent-copies-using-weights -W {J48} -- -U",
    f"meta.AdaBoostM1 -I 5 -Q -S 3 -W {J48}",
    f"meta.AdaBoostM1 -I 5 -P 80 -W {J48}",
    f"meta.AdaBoostM1 -I 3 -W weka.classifiers.meta.Bagging -- -I 3 -W {J48}",
    f"meta.Bagging -I 3 -W {FILTERED} -- -W weka.classifiers.meta.Bagging -- -I 2 -W {J48}",
    f"meta.FilteredClassifier -S 5 -F {BALANCE} -W weka.classifiers.meta.Bagging -- -W {BAYES}",
    "meta.Bagging -I 4 -W weka.classifiers.functions.MultilayerPerceptron -- -N 3 -H 2",
]


def main() -> None:
    weka, table = Weka(None, 1, NO_CAP, None), []
    for name in DATASETS:
        path = shipped_folder() / "datasets" / f"{name}.arff"
        target = load_dataset(path).target.name
        for scheme in (f"weka.classifiers.{each}" for each in SCHEMES):
            run = weka._ask(path, target, scheme, 1, NO_CAP, ALL_ROWS)
            if not run.folds:
                raise SystemExit(f"{scheme} on {name}: {run.note}")
            table += [(name, scheme, *metrics) for metrics in run.folds]
    frame = pd.DataFrame(table, columns=["dataset", "scheme", *WEKA_METRICS])
    frame.to_csv(sys.argv[1], index=False, float_format="%.8g")


if __name__ == "__main__":
    main()
