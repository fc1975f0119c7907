"""Per-fold results as an ARFF file of Weka's Experimenter, for its Analyse panel."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from brainbench.store.results import Results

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


def can_export(results: Results) -> bool:
    """Weka pairs all cells of a dataset by their fold numbers, so those must be the same folds."""
    scores = results.scores
    if scores.empty or (scores["pairing"] == "").any() or scores["train_rows"].isna().any():
        return False
    return bool(scores.groupby("dataset")["pairing"].nunique().max() <= 1)


def experimenter_arff(results: Results) -> str:
    """liac-arff would leave a name with braces unquoted, and takes seconds on a large study."""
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
    for name in ("train_rows", "test_rows", *results.metrics):
        if name in WEKA_COLUMNS or name.isidentifier():
            header.append(f"@attribute {WEKA_COLUMNS.get(name, name)} numeric")
            numbers = pa.array(scores[name].to_numpy(float), from_pandas=True)
            columns.append(numbers.cast(pa.string()).fill_null("?"))
    rows = pc.binary_join_element_wise(*columns, ",").to_pylist()
    return "\n".join([*header, "", "@data", *rows, ""])
