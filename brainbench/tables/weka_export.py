"""Per-fold results as an ARFF file of Weka's Experimenter, for its Analyse panel."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from brainbench.errors import InputError
from brainbench.tables.results import SIZES, Results

#: Our columns and the Experimenter's. It has no balanced accuracy or log loss.
WEKA_COLUMNS = {
    "train_rows": "Number_of_training_instances",
    "test_rows": "Number_of_testing_instances",
    "accuracy": "Percent_correct",
    "kappa": "Kappa_statistic",
    "mae": "Mean_absolute_error",
    "rmse": "Root_mean_squared_error",
    "rae": "Relative_absolute_error",
    "rrse": "Root_relative_squared_error",
    "fit_seconds": "UserCPU_Time_training",
    "predict_seconds": "UserCPU_Time_testing",
    "macro_f1": "Unweighted_macro_avg_F_measure",
    "auc": "Weighted_avg_area_under_ROC",
}
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def _require_pairs(results: Results) -> None:
    """Weka pairs all cells of a dataset by their fold numbers, so those must be the same folds."""
    scores = results.scores
    if scores.empty or scores[SIZES].isna().any(axis=None) or (scores["pairing"] == "").any():
        raise InputError(
            f"--arff: Weka needs each fold's scores, train_rows and test_rows, and {results.name} "
            "lacks some. Export a result folder."
        )
    if scores.groupby("dataset")["pairing"].nunique().max() > 1:
        raise InputError(
            f"--arff: Weka would pair the folds of {results.name}, which are not known to be the "
            "same. Export each source on its own."
        )


def experimenter_arff(results: Results) -> str:
    """liac-arff would leave a name with braces unquoted, and takes seconds on a large study."""
    _require_pairs(results)
    scores = results.scores
    keys = {
        "Key_Dataset": scores["dataset"],
        "Key_Run": scores["repeat"],
        "Key_Fold": scores["fold"],
        "Key_Scheme": scores["model"],
        "Key_Scheme_options": pd.Series("", scores.index),
        "Key_Scheme_version_ID": pd.Series("1", scores.index),
    }
    header, columns = ["@relation InstanceResultListener", ""], []
    for name, values in keys.items():
        codes, distinct = pd.factorize(values)
        labels = [f"'{str(value).translate(_ESCAPES)}'" for value in distinct]
        header.append(f"@attribute {name} {{{','.join(labels)}}}")
        columns.append(pa.array(labels).take(codes))
    for name in (*SIZES, *results.metrics):
        header.append(f"@attribute {WEKA_COLUMNS.get(name, name)} numeric")
        numbers = pa.array(scores[name].to_numpy(float), from_pandas=True)
        columns.append(numbers.cast(pa.string()).fill_null("?"))
    rows = pc.binary_join_element_wise(*columns, ",").to_pylist()
    return "\n".join([*header, "", "@data", *rows, ""])
