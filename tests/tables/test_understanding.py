"""A table is read only if all of it is understood; else the message shows how to read it."""

import io
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import brainbench
from brainbench.errors import InputError
from tests.report.made_up import make_study

OWN_WORK = Path(__file__).parent / "own_work"
WIDE = pd.read_csv(OWN_WORK / "wide_clean.csv", index_col=0)
PERCENT = (100 * WIDE).round(1)
LONG = WIDE.reset_index().melt("dataset", var_name="model", value_name="accuracy")
RNG = np.random.default_rng(0)
SMALL = RNG.uniform(0.005, 0.03, len(WIDE)).round(3)
COUNTS = [4, 60, 13, 34, 9, 18, 8, 35, 16, 20]
SECONDS = [12.5, 48.1, 33.3, 71.9, 20.4, 55.5, 41.2, 18.8, 27.6, 64.0]
FOLDS = pd.concat(LONG.assign(fold=n, accuracy=LONG["accuracy"] + n / 500) for n in (-1, 0, 1))
FOLDS["fold"] += 2


@pytest.fixture
def save(tmp_path):
    def write(frame, name="table.csv", above=""):
        has_names = not isinstance(frame, str) and frame.index.dtype.kind != "i"
        text = frame if isinstance(frame, str) else frame.to_csv(index=has_names)
        (tmp_path / name).write_text(above + text, "utf-8")
        return tmp_path / name

    return write


def below(frame, **rows):
    return pd.concat([frame, pd.DataFrame(rows, index=frame.columns).T]).rename_axis("dataset")


def assert_means(comparison, expected):
    means = comparison.headline.means
    assert (set(means.index), set(means.columns)) == (set(expected.index), set(expected.columns))
    np.testing.assert_allclose(means.loc[expected.index, expected.columns], expected)


def refusal(*sources, **options):
    with pytest.raises(InputError) as raised:
        brainbench.compare(*sources, **options)
    return str(raised.value)


def offers(message):
    return [shlex.split(text)[0] for text in re.findall(r"give: --columns (.*)", message)]


def was_read(comparison):
    return comparison.results.notes[0].partition(" was read as ")[2]


@pytest.mark.parametrize("name", ["wide_with_size.csv", "wide_std_columns.csv"])
def test_sizes_and_deviations_are_no_models(name):
    comparison = brainbench.compare(OWN_WORK / name)
    assert_means(comparison, WIDE)
    assert was_read(comparison) == "10 datasets and 3 models, with accuracy."
    assert re.search("passed over.*(Size, Length|forest_std)", comparison.results.notes[1])


def test_mlr3s_aggregate_has_an_error_rate():
    comparison = brainbench.compare(OWN_WORK / "mlr3_aggregate.csv")
    assert_means(comparison, 1 - WIDE.add_prefix("classif."))
    assert comparison.reference == "classif.forest"
    named = brainbench.compare(OWN_WORK / "mlr3_aggregate.csv", metric="classif.ce")
    assert named.reference == "classif.forest"


def test_mlr3s_scores_are_folds(save):
    names = {"dataset": "task_id", "model": "learner_id", "fold": "iteration"}
    table = FOLDS.rename(columns=names | {"accuracy": "classif.acc"}).assign(resampling_id="cv")
    comparison = brainbench.compare(save(table))
    assert_means(comparison, WIDE)
    assert was_read(comparison) == "10 datasets, 3 models and 3 folds, with accuracy."


def test_a_melted_table_is_read_by_the_option_that_the_refusal_shows():
    (columns,) = offers(refusal(OWN_WORK / "melted.csv"))
    assert columns == "dataset=blocks,model=groups,score=y"
    assert_means(brainbench.compare(OWN_WORK / "melted.csv", columns=columns), WIDE)


def test_an_iteration_is_a_repeat():
    found, twin = (
        brainbench.compare(OWN_WORK / f"long_iteration{end}.csv") for end in ("", "_clean")
    )
    pd.testing.assert_frame_equal(
        found.results.scores.drop(columns="pairing"), twin.results.scores.drop(columns="pairing")
    )
    assert was_read(found) == "10 datasets, 3 models and 2 repeats, with accuracy."


def test_folds_are_no_datasets():
    comparison = brainbench.compare(OWN_WORK / "one_dataset_folds.csv")
    assert comparison.results.datasets == ("one_dataset_folds",)
    assert was_read(comparison) == "1 dataset, 2 models and 10 folds, with accuracy."
    assert comparison.headline.folds.tested
    assert not comparison.headline.tests.wilcoxon_holm


def test_resamples_are_repeats_of_the_model_that_names_the_file():
    comparison = brainbench.compare(*sorted(OWN_WORK.glob("*_resamples.csv")))
    assert comparison.results.models == ("forest_resamples", "tree_resamples")
    assert was_read(comparison) == "10 datasets, 1 model and 5 repeats, with accuracy."


def test_aeons_file_names_give_the_metric(save):
    files = [
        save(f"folds:,0,1\niris,{loss},0.3\nwine,0.4,{loss}\n", f"{name}_logloss.csv")
        for name, loss in (("InceptionTime", 0.9), ("HC2", 0.1))
    ]
    comparison = brainbench.compare(*files)
    assert (comparison.settings.metric, comparison.reference) == ("log_loss", "HC2")


def by(index, columns):
    return FOLDS.pivot(index=index, columns=columns, values="accuracy")


def joined(frame, pattern):
    return frame.set_axis([pattern.format(*labels) for labels in frame.columns], axis=1)


UNDERSTOOD = {
    "cd-diagram": LONG.rename(columns={"dataset": "dataset_name", "model": "classifier_name"}),
    "counts within the range": WIDE.assign(Features=COUNTS, Year=2019, NumberOfClasses=COUNTS),
    "deviations by other names": WIDE.assign(**{"SD (tree)": SMALL, "±": SMALL, "S.E.": SMALL}),
    "means and deviations": WIDE.add_suffix(" mean").join(WIDE.add_suffix(" stdev") / 40),
    "summary columns": WIDE.assign(Average=WIDE.mean(axis=1).round(3), Best=WIDE.max(axis=1)),
    "footers": below(
        WIDE, **{"Avg. rank": [1, 2, 3], "W/T/L": ["-", "0/0/10", "0/0/10"], "Max": WIDE.max()}
    ),
    "deviation rows": pd.concat([WIDE, (WIDE / 40).rename(index="{} (std)".format)]),
    "rows of mean and std": pd.concat([WIDE.assign(stat="mean"), (WIDE / 40).assign(stat="std")]),
    "transposed": WIDE.T.assign(Mean=WIDE.mean(), Rank=[1, 2, 3], Year=2001).rename_axis("Method"),
    "a corner for both": WIDE.T.rename_axis(r"Model \ Dataset"),
    "names last": WIDE.assign(Benchmark=WIDE.index).reset_index(drop=True),
    "several metrics": WIDE.add_suffix("_acc").join((WIDE - 0.3).add_prefix("kappa ")),
    "metrics in rows": pd.concat([(WIDE - 0.3).assign(what="Kappa"), WIDE.assign(what="Acc")]),
    "seeds in the header": joined(by("dataset", ["model", "fold"]), "{}_seed{}"),
    "folds in the names": joined(by("model", ["dataset", "fold"]), "{} fold {}").T,
    "a column a fold": by(["dataset", "model"], "fold").add_prefix("Fold ").reset_index(),
    "a mean among the folds": pd.concat([FOLDS, LONG.assign(fold="std", accuracy=0.01)]),
    "a mean among long rows": pd.concat([LONG, LONG[::10].assign(dataset="Average")]),
    "the best iteration": LONG.assign(iteration=range(100, 130)),
    "a standard error": LONG.assign(error=0.01, n_features=7),
}


@pytest.mark.parametrize("form", UNDERSTOOD)
def test_reads_what_is_understood(save, form):
    assert_means(brainbench.compare(save(UNDERSTOOD[form])), WIDE)


@pytest.mark.parametrize(
    "table",
    [
        WIDE.set_axis([f"Fold {n}" for n in range(10)]),
        WIDE.set_axis([f"{n}th fold" for n in range(4, 14)]),
        below(WIDE.set_axis(range(10)), mean=WIDE.mean(), std=WIDE.std()).rename_axis("fold"),
        WIDE.set_axis([f"split{n}_test_score" for n in range(10)]).T.rename_axis("model"),
    ],
)
def test_one_dataset_in_other_layouts(save, table):
    comparison = brainbench.compare(save(table, "mean.csv"))
    assert_means(comparison, WIDE.mean().to_frame("mean").T)
    assert was_read(comparison) == "1 dataset, 3 models and 10 folds, with accuracy."


def test_metrics_are_no_models(save):
    table = WIDE.set_axis(["accuracy", "AUC", "kappa"], axis=1)
    assert was_read(brainbench.compare(save(table))) == "10 datasets and 1 model, with 3 metrics."


DOUBTFUL = {
    "a size by another name": (PERCENT.assign(Umfang=range(150, 1150, 100)), "Umfang", PERCENT),
    "counts by another name": (PERCENT.assign(d=COUNTS), "'d'", PERCENT),
    "times within the range": (PERCENT.assign(**{"Time (s)": SECONDS}), "Time", PERCENT),
    "times by another name": (PERCENT.assign(Dauer=[99.5, 95.1, *SECONDS[2:]]), "Dauer", PERCENT),
    "one fraction": (PERCENT.assign(net=[0.71, *PERCENT["tree"][1:]]), "on 'apples'", PERCENT),
    "a model's times": (PERCENT.assign(**{"fit time": SECONDS}), "fit time", PERCENT),
    "deviations by another name": (WIDE.assign(Streuung=SMALL), "Streuung", WIDE),
    "an upper limit": (WIDE.assign(tree_upper=WIDE["tree"] + SMALL), "tree_upper", WIDE),
    "a metric among models": (WIDE.assign(kappa=WIDE["tree"] - 0.1), "kappa", WIDE),
    "per cent beside fractions": (WIDE.assign(net=PERCENT["tree"]), "'net'", WIDE),
    "fractions beside per cent": (PERCENT.assign(net=WIDE["tree"]), "'net'", PERCENT),
    "a row of fractions": (below(PERCENT, kilns=[0.9, 0.8, 0.7]), "kilns", PERCENT),
    "a mean in German": (below(PERCENT, Mittel=PERCENT.mean().round(2)), "Mittel", PERCENT),
    "a column of means": (WIDE.assign(Moyenne=WIDE.mean(axis=1).round(3)), "Moyenne", WIDE),
    "ranks in German": (below(PERCENT, Rang=[1.0, 2.0, 3.0]), "Rang", PERCENT),
    "long on two scales": (
        pd.concat([LONG, LONG[:10].assign(model="net", accuracy=SECONDS)]),
        "'net'",
        WIDE,
    ),
    "transposed without a word": (WIDE.T, "suggest that they are models", WIDE),
    "training scores": (
        pd.concat([LONG.assign(split="train", accuracy=1), LONG.assign(split="test")]),
        "'train' is a part of the data",
        WIDE,
    ),
    "long in unknown words": (
        FOLDS.set_axis(["corpus", "system", "quality", "part"], axis=1).iloc[:, ::-1],
        "'system'",
        WIDE,
    ),
    "an unknown counter": (FOLDS.rename(columns={"fold": "go"}), "differ in 'go'", WIDE),
    "an unknown score": (LONG.rename(columns={"accuracy": "y"}), "no scores", WIDE),
}


@pytest.mark.parametrize("form", DOUBTFUL)
def test_names_what_is_not_understood_and_shows_the_option(save, form):
    table, words, expected = DOUBTFUL[form]
    message = refusal(path := save(table))
    assert words in message
    assert_means(brainbench.compare(path, columns=offers(message)[0]), expected)


@pytest.mark.parametrize(
    ("table", "readings"),
    [
        (WIDE.reset_index(drop=True).to_csv(), ["10 datasets and", "10 folds", "10 repeats"]),
        (WIDE.set_axis([7, 42, 99], axis=1), ["3 models", "3 folds", "3 repeats"]),
    ],
)
def test_bare_numbers_may_be_anything(save, table, readings):
    path = save(table)
    for columns, words in zip(offers(refusal(path)), readings, strict=True):
        assert words in was_read(brainbench.compare(path, columns=columns))


@pytest.mark.parametrize(
    ("name", "scores"),
    [
        ("ZeroR", [50, 50, 10, 25, 33, 4, 50, 10, 2, 1]),
        ("majority", [0.1] * 10),
        ("poor", [50, 50, 10, 25, 20, 50, 50, 10, 10, 50]),
        ("poor", [33.3, 3.8, 10.2, 13.5, 9.1, 50.1, 11.4, 1.0, 25.6, 6.3]),
        ("broken", [0] * 10),
        ("rounded", PERCENT["tree"].round()),
        ("Nearest mean", SECONDS),
        ("recall_network", SECONDS),
        ("InceptionTime", SECONDS),
        ("Time Series Forest", PERCENT["tree"] + 1),
        ("rf(max_features=1)", SECONDS),
    ],
)
def test_a_poor_or_oddly_named_model_is_a_model(save, name, scores):
    table = PERCENT.assign(**{name: scores})
    assert_means(brainbench.compare(save(table)), table)


def test_a_hard_or_oddly_named_dataset_is_a_dataset(save):
    table = PERCENT.rename(index={"docks": "eels-std", "gears": "year_prediction"})
    table.loc["clouds"] = [5.9, 6.1, 4.8]
    assert_means(brainbench.compare(save(table)), table)


def test_keep_overrules_a_doubt(save):
    path = save(table := WIDE.assign(Sum=WIDE["tree"] + SMALL))
    assert_means(brainbench.compare(path, columns=offers(refusal(path))[1]), table)
    assert_means(brainbench.compare(path, columns={"skip": ["Sum", "eels"]}), WIDE.drop("eels"))


@pytest.mark.parametrize("columns", [None, "keep=tree"])
@pytest.mark.parametrize("score", [7.4, -0.2])
def test_a_score_out_of_range_is_refused_with_its_line(save, score, columns):
    table = WIDE.copy()
    table.loc["clouds", "tree"] = score
    assert f"line 4: '{score}' under 'tree' is no accuracy" in refusal(save(table), columns=columns)


@pytest.mark.parametrize(
    ("name", "above", "table"),
    [
        ("errors.csv", "", 1 - WIDE),
        ("table.csv", "Table 2: test error\n", 1 - WIDE),
        ("table.csv", "", (1 - WIDE).rename_axis("Error rate")),
        ("table.csv", "", (1 - WIDE).add_suffix("_loss")),
    ],
)
def test_what_is_called_an_error_is_not_taken_for_accuracy(save, name, above, table):
    path = save(table, name, above)
    metric, better = re.search(r"--metric (\w+) --better (\w+)", refusal(path)).groups()
    assert brainbench.compare(path, metric=metric, better=better).reference.startswith("forest")


def test_a_score_column_takes_its_direction_from_better(save):
    path = save(LONG.assign(accuracy=1 - LONG["accuracy"]).rename(columns={"accuracy": "val loss"}))
    assert "not accuracy" in refusal(path, columns="score=val loss")
    assert brainbench.compare(path, columns="score=val loss", better="lower").reference == "forest"


def test_per_cent_of_a_metric_that_is_a_fraction(save):
    assert_means(brainbench.compare(save(PERCENT), metric="auc"), WIDE)


def test_our_own_folds_are_taken_at_their_word(save):
    scores = make_study(["mean", "fold 1", "fold 2"], ["best", "size", "std"]).scores
    scores.insert(scores.columns.get_loc("train_rows"), "error", 3 * scores["mae"])
    path = save(scores)
    comparison = brainbench.compare(path)
    assert was_read(comparison).startswith("3 datasets, 3 models, 2 repeats and 5 folds")
    assert brainbench.compare(path, metric="error", better="lower").reference == "std"


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ("datset=dataset", "Did you mean 'dataset'"),
        ("dataset", "not a pair"),
        ("model=a,model=b", "twice"),
        ("score=acuracy", "no column 'acuracy'. Did you mean 'accuracy'"),
        ("skip=forrest", "Did you mean 'forest'"),
        ("dataset=model,model=model", "two roles"),
        ("header=rows", "header=rows is unknown"),
    ],
)
def test_a_wrong_option_is_refused(save, columns, words):
    assert words in refusal(save(LONG), columns=columns)


def test_a_frame_whose_rows_have_no_names_is_refused():
    frame = pd.read_csv(io.StringIO(WIDE.to_csv(index=False)))
    assert offers(refusal(frame))[:2] == ["dataset=index", "fold=index"]


def test_the_quartiles_that_pandas_describes_are_no_datasets(save):
    assert_means(brainbench.compare(save(pd.concat([PERCENT, PERCENT.describe()]))), PERCENT)


def test_a_header_of_two_rows_is_read_as_pandas_and_papers_write_it(save):
    summary = FOLDS.groupby(["dataset", "model"])["accuracy"].agg(["mean", "std"]).unstack()
    spanning = f"dataset,{',,'.join(WIDE)},\n{',acc,sd' * WIDE.shape[1]}\n"
    body = summary.swaplevel(axis=1)[list(WIDE)].to_csv(header=False)
    for source in summary, save(summary), save(spanning + body, "paper.csv"):
        assert_means(brainbench.compare(source), WIDE)


def test_a_table_of_ranks_is_not_taken_for_accuracy(save):
    path = save(WIDE.rank(axis=1, ascending=False))
    assert "--metric rank --better lower" in refusal(path)
    ranked = brainbench.compare(path, metric="rank", better="lower")
    assert ranked.headline.means.shape == WIDE.shape


@pytest.mark.parametrize(
    "table",
    [
        below(
            PERCENT.assign(All=PERCENT.mean(axis=1)), All=[*PERCENT.mean(), PERCENT.stack().mean()]
        ),
        PERCENT.assign(n=100 * np.array(COUNTS), d=COUNTS, k=[2, 3, 2, 7, 2, 4, 3, 2, 6, 2]),
    ],
)
def test_one_offer_settles_all_doubts(save, table):
    path = save(table)
    assert_means(brainbench.compare(path, columns=offers(refusal(path))[0]), PERCENT)


def test_models_under_an_unknown_heading_are_not_taken_for_repeats(save):
    path = save(LONG.rename(columns={"model": "entrant"}).assign(seed=range(len(LONG))))
    assert_means(brainbench.compare(path, columns=offers(refusal(path))[0]), WIDE)


def test_our_own_folds_are_read_without_a_word_on_their_further_columns(save):
    folds = FOLDS.assign(repeat=1, train_rows=90, test_rows=45, cost=2.5, cost_pooled=2.5, t_test=1)
    assert not any("passed over" in note for note in brainbench.compare(save(folds)).results.notes)
