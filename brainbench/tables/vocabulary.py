"""What the headings and row names of result tables mean, as the field writes them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from enum import IntEnum
from itertools import pairwise

from brainbench.metrics import METRICS, Metric


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


#: Where several columns fit a role, the earlier spelling has it.
SPELLINGS = {
    "dataset": _words(
        "dataset datasets data_set data_sets dataset_name task problem task_id task_name "
        "data_name dataset_id data_id"
    ),
    "model": _words(
        "model models model_name classifier classifiers classifier_name algorithm algorithms "
        "method methods learner scheme learner_id estimator estimator_name framework"
    ),
    "repeat": _words(
        "repeat run repetition seed repeats runs seeds rep iteration resample resamples trial "
        "replicate random_state random_seed"
    ),
    "fold": _words("fold split folds cv_fold outer_fold fold_id fold_no fold_number fold_index"),
    "metric": _words("metric"),
}
ERROR_RATE = Metric("error_rate", "Error rate", False, 3, (0, 100))
_OTHER_METRICS = {"error_rate": ERROR_RATE, "recall": Metric("recall", "Recall", True, 3, (0, 1))}
_ALIASES = {
    alias: name
    for name, aliases in {
        "accuracy": "acc accuracies percent_correct",
        "error_rate": "error errors error_rates err ce mmce misclassification_rate",
        "balanced_accuracy": "bacc balacc bal_acc balanced_acc",
        "auc": "auroc roc_auc auc_roc",
        "log_loss": "logloss",
        "macro_f1": "f1_macro",
        "kappa": "cohen_kappa",
    }.items()
    for alias in aliases.split()
}
_SCORE = {*_words("score scores value result mean avg average")}
_OF_A_SCORE = _SCORE | {*_words("classif test cv")}  # as in classif.ce and mean_test_accuracy

_DEVIATION = {*_words("std sd stdev stddev deviation ± σ")}
# No dataset is named with these alone.
_FOOTER = _DEVIATION | {
    *_words("mean means average averages avg median overall rank ranks ranking wins losses ties ø")
}
_SUMMARY = _FOOTER | {
    *_words(
        "total totals sum best worst max min maximum minimum win loss tie draws wtl count "
        "geomean geometric se sem stderr dev var variance iqr ci lower upper diff difference "
        "delta gain improvement pvalue pval friedman wilcoxon"
    )
}
_DESCRIPTION = {
    *_words(
        "# size length instances samples examples cases rows columns attributes attrs features "
        "variables dimensions dim dims classes labels missing imbalance ir year time times "
        "runtime elapsed latency duration seconds secs memory params parameters epochs iters "
        "iterations id index no nr unnamed train training test testing val valid validation "
        "fold folds seed run repeat score value result"
    )
}
_FILLER = {
    *_words("n num number of the all per in over across grand standard datasets dataset s ms cpu")
}
_IN_MODELS = {"mean", "means", "average", "memory"}  # as in "Nearest mean" and k-means
_WHOLE_NAMES = _words(  # these count only if they stand alone
    "w_t_l w_d_l w_l p_value s_d s_e inst attr atts feat cpu sec hours minutes class_ratio "
    "minority noise sparsity difficulty flops gflops"
)
_QUARTILES = {"25%", "50%", "75%"}  # which pandas' describe() writes below "std"
_ORDINAL = re.compile(r"(\d+)(?:st|nd|rd|th)[ _-]([a-z]+)", re.IGNORECASE)
_PLACE = re.compile(
    r"(?<![a-z])(fold|split|cv|seed|run|rep|repeat|resample|trial|iter|iteration)[ _=#.-]*(\d+)",
    re.IGNORECASE,
)
_LOSSES = {"loss", "mse", "cost", "regret"}
_TIMES_AND_RANKS = {*_words("time times runtime runtimes seconds rank ranks")}
_SEPARATOR = re.compile(r"[\s_~:/.()\[\]-]+")
_BASELINE = re.compile(
    r"zero_?r|one_?r|dummy|majority|most_frequent|featureless|baseline|chance|constant|stump|guess"
    r"|(^|_)(random|prior|0r|1r)$"
)
_MODEL = re.compile(
    r"forest|tree|boost|bayes|logistic|regression|bagging|perceptron|neighbou?r|resnet|rocket|"
    r"(^|_)(svm|svc|smo|\d*k?_?nn|ibk|mlp|cnn|lstm|j48|c4_5|cart|rf|nb|lr|lda|xgb|gbm|lightgbm|"
    r"ridge|lasso|ours|proposed)(_|$)"
)
_DATASET = re.compile(
    r"iris|wine|mnist|cifar|adult|sonar|glass|ionosphere|diabetes|breast|credit|heart|vehicle|"
    r"abalone|yeast|ecoli|mushroom|spambase|data_?set"
)


class Suspicion(IntEnum):
    """How far a name says that its row or column holds no results."""

    NONE = 0
    SOME = 1  # "Time Series Forest", "Mean (small sets)"
    STRONG = 2  # "Size", "Best", or "forest_std" beside "forest"
    CERTAIN = 3  # "Avg. rank" among datasets


def tokens(label: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", label).replace("+/-", "±")
    return re.findall(r"[^\W_]+|[#±]", spaced.lower())


def word(label: str) -> str:
    """A name without its case and punctuation."""
    return "_".join(tokens(label))


def is_score(label: str) -> bool:
    """Whether a name stands for scores without saying of which metric."""
    parts = set(tokens(label))
    return parts <= _OF_A_SCORE and bool(parts & _SCORE)


def metric_named(label: str, wanted: Metric) -> Metric | None:
    """The metric that a name stands for. That of the user goes before one that means the same."""
    bare = "_".join(part for part in tokens(label) if part not in _OF_A_SCORE)
    own = word(wanted.name)
    for name in (word(label), bare):
        name = _ALIASES.get(name, name)
        if name == _ALIASES.get(own, own):
            return wanted
        if found := METRICS.get(name) or _OTHER_METRICS.get(name):
            return found
    return None


def without_metric(label: str, wanted: Metric) -> tuple[str, str] | None:
    """The two parts of a name such as forest_acc, "AUC (forest)" or forest_mean."""
    cuts = [(label[: cut.start()], label[cut.end() :]) for cut in _SEPARATOR.finditer(label)]
    for name, rest in cuts + [(tail.rstrip(")]"), head) for head, tail in reversed(cuts)]:
        is_plain = name and not set(tokens(name.lower())) & (_SUMMARY | _DESCRIPTION)
        if is_plain and (metric_named(rest, wanted) or is_score(rest)):
            return name, rest
    return None


def without_place(label: str) -> tuple[str, dict[str, str]]:
    """The parts of a name such as "Fold 3", iris_seed0 or Fold1.Rep2."""
    label = _ORDINAL.sub(r"\2 \1", label)
    found = [(kind.lower(), number) for kind, number in _PLACE.findall(label)]
    rest = _PLACE.sub("", label).strip(" _-.,:/()[]")
    rest = "" if is_score(rest) else rest
    # In knn(seed=1), boost_iter100 and min_split_2 the number is a setting of the model.
    if rest and (
        "=" in label or any(kind.startswith(("iter", "split", "cv")) for kind, _ in found)
    ):
        return label, {}
    return rest, {("fold" if kind in ("fold", "split", "cv") else "repeat"): n for kind, n in found}


def suspicions(labels: Collection[str], axis: str, wanted: Metric) -> dict[str, Suspicion]:
    def is_telling(part: str) -> bool:
        return part in _SUMMARY or part in _DESCRIPTION or bool(metric_named(part, wanted))

    parts = {label: tokens(label) for label in labels}
    stems = {
        label: tuple(part for part in own if not is_telling(part) and part not in _FILLER)
        for label, own in parts.items()
    }
    kin = defaultdict(list)
    for label, stem in stems.items():
        kin[stem].append(set(parts[label]))

    uses = Counter(part for own in parts.values() for part in own)

    def suspicion(label: str) -> Suspicion:
        if label in _QUARTILES and "std" in labels:
            return Suspicion.CERTAIN
        stem, own = stems[label], set(parts[label])
        # The words of a model's settings, as in rf(max_features=2), say nothing of the column.
        bare = re.sub(r"\(.*=.*\)", " ", label)
        telling = set(filter(is_telling, tokens(bare)))
        is_phrase = word(label) in _WHOLE_NAMES or metric_named(label, wanted)
        if is_phrase or (telling and all(map(str.isdecimal, stem))):
            return Suspicion.CERTAIN if axis != "model" and own & _FOOTER else Suspicion.STRONG
        if axis != "model":
            # Datasets have all kinds of words in their names, and one is called audiology-std.
            telling &= _FOOTER | {"total"}
            telling -= {part for part in _DEVIATION if uses[part] == 1}
        if any(telling - other for other in kin[stem]):
            return Suspicion.STRONG
        apart = tokens(bare.lower())  # InceptionTime is one word
        telling &= {part for part in apart if not metric_named(part, wanted)} | {*apart[-1:]}
        telling -= _IN_MODELS if axis == "model" else set()
        return Suspicion.SOME if telling else Suspicion.NONE

    return {label: suspicion(label) for label in labels}


def other_metric_in(caption: str, default: Metric, *, is_file_name: bool) -> str | None:
    """The `--metric` that a caption speaks of, unless it speaks of the `default` too."""
    parts = tokens(re.sub(r"(?i)(standard|std)[\W_]*err[a-z]*|time[\W_]*series", "", caption))
    phrases = [*map("_".join, pairwise(parts)), *parts]
    metrics = [metric for phrase in phrases if (metric := metric_named(phrase, default))]
    if default in metrics:
        return None
    for metric in metrics:
        better = "higher" if metric.higher_is_better else "lower"
        return metric.name if metric.name in METRICS else f"{metric.name} --better {better}"
    # A file such as results_with_times.csv holds them beside its scores.
    lower = _LOSSES if is_file_name and len(parts) > 1 else _LOSSES | _TIMES_AND_RANKS
    return next((f"{part} --better lower" for part in parts if part in lower), None)


def is_baseline(label: str) -> bool:
    """Whether a model is meant to be poor."""
    return bool(_BASELINE.search(word(label)))


def likeness_to_models(labels: Iterable[str]) -> float:
    """From -1, if all are well-known datasets, to 1, if all are well-known models."""
    votes = [
        bool(_MODEL.search(name) or _BASELINE.search(name)) - bool(_DATASET.search(name))
        for name in map(word, labels)
    ]
    return sum(votes) / max(len(votes), 1)
