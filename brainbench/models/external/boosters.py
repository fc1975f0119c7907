"""The gradient boosting libraries that a config can name. Listing them imports none."""

from typing import Any, NamedTuple


class Booster(NamedTuple):
    classifier: str
    settings: dict[str, Any]  # for categories, one thread, silence and repeatable sums
    search_space: list[dict[str, list[Any]]]


BOOSTERS = {
    "lightgbm": Booster(
        "lightgbm.LGBMClassifier",
        # Left alone, it times two ways to build histograms, whose sums differ.
        {"n_jobs": 1, "verbose": -1, "deterministic": True, "force_col_wise": True},
        [{"learning_rate": [0.03, 0.1], "num_leaves": [7, 31], "min_child_samples": [5, 20]}],
    ),
    "xgboost": Booster(
        "xgboost.XGBClassifier",
        {"n_jobs": 1, "enable_categorical": True},
        [{"learning_rate": [0.05, 0.3], "max_depth": [3, 6], "subsample": [0.7, 1.0]}],
    ),
    "catboost": Booster(
        "catboost.CatBoostClassifier",
        {"thread_count": 1, "verbose": False, "allow_writing_files": False},
        [{"depth": [4, 8]}, {"depth": [4, 6], "learning_rate": [0.1]}],
    ),
}
