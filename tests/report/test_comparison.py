"""What counts, and what the verdict says of it."""

from dataclasses import replace

import click
import numpy as np
import pandas as pd
import pytest

from brainbench import compare
from brainbench.errors import InputError
from brainbench.report.formats.terminal import report_text
from brainbench.report.methods import methods
from brainbench.report.score_tables import metric_table
from brainbench.report.significance_tables import versus_table
from brainbench.report.sweeps import NOISE, sweep_curves
from brainbench.report.verdict import verdict
from brainbench.store.study import Protocol, StatsOptions
from tests.report.made_up import make_study, with_gap, with_noise

STUDY = make_study()
BROKEN = with_gap(STUDY, "set1", "middle")


def said(comparison):
    return " ".join(report_text(comparison, 80).split())


def table_of(**columns):
    return pd.DataFrame(columns).rename(index="set{}".format)


def test_the_verdict_follows_the_metric_and_the_control():
    assert "high is significantly better than middle and low" in said(compare(STUDY))
    assert "low has the best mean rank" in said(compare(STUDY, metric="fit_seconds"))
    sentence = "middle is significantly better than low; it is significantly worse than high"
    assert sentence in said(compare(STUDY, metric="rmse", control="middle"))


def test_the_config_gives_the_defaults():
    study = replace(BROKEN, stats=StatsOptions("low", 0.1, "drop-models"))
    stored, overridden = compare(study), compare(study, control="high", alpha=0.01)
    assert (stored.reference, stored.settings.procedure.alpha) == ("low", 0.1)
    assert (overridden.reference, overridden.settings.procedure.alpha) == ("high", 0.01)
    assert stored.selection.models == ("low", "high")


def test_a_difference_is_the_references_less_the_others():
    comparison = compare(table_of(a=[50, 60, 70], b=[52, 63, 74]))
    (row,) = versus_table(comparison).rows
    assert [cell.text for cell in row[:4]] == ["a", "3/0/0", "+3.00", "[0.52, 5.48]"]


def test_a_partly_finished_cell_is_never_a_number():
    comparison = compare(BROKEN)
    assert comparison.headline.tests is None
    assert comparison.summary.loc["middle"].isna().all()
    assert comparison.summary.loc["low"].notna().all()
    assert metric_table(comparison, comparison.headline).rows[1][2].text == "failed"
    assert "middle on set1: failed (out of memory)" in said(comparison)


def test_dropping_a_dataset_is_as_if_it_never_ran():
    without = STUDY.scores[STUDY.scores["dataset"] != "set1"]
    dropped = compare(BROKEN, missing="drop-datasets")
    assert dropped.headline.tests == compare(without).headline.tests
    pd.testing.assert_frame_equal(dropped.summary, compare(without).summary)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"control": "hihg"}, "Did you mean 'high'"),
        ({"control": "middle", "missing": "drop-models"}, "would drop it"),
        ({"metric": "kapa"}, "Did you mean 'kappa'"),
        ({"alpha": 5}, "between 0 and 1"),
        ({"better": "lower"}, "higher accuracy is better"),
    ],
)
def test_bad_options(options, words):
    with pytest.raises(InputError, match=words):
        compare(BROKEN, **options)


def test_duplicates_are_shown_but_count_once():
    records = list(STUDY.datasets)
    records[0] = replace(records[0], same_as="set5")
    records[2] = replace(records[2], digest=records[1].digest)
    records[3] = replace(records[3], same_as="not in this study")
    study = replace(STUDY, datasets=tuple(records))
    comparison = compare(study)
    assert comparison.selection.duplicates == {"set0": "set5", "set2": "set1"}
    assert (len(comparison.headline.means), len(comparison.headline.counted)) == (8, 6)
    assert len(compare(study, keep_duplicates=True).headline.counted) == 8


def test_undefined_scores_are_no_missing_cells():
    scores = STUDY.scores.copy()
    scores.loc[(scores["dataset"] == "set0") | (scores["fold"] == 1), "auc"] = np.nan
    comparison = compare(replace(STUDY, fold_columns=scores), metric="auc")
    cell = scores[(scores["dataset"] == "set1") & (scores["model"] == "low")]
    assert comparison.headline.means.loc["set1", "low"] == pytest.approx(np.nanmean(cell["auc"]))
    assert (len(comparison.headline.counted), len(comparison.metrics["kappa"].counted)) == (7, 8)
    assert "auc is undefined there for some model: set0" in said(comparison)
    assert "In 21 cells the metric is undefined on some folds" in said(comparison)


def test_a_fixed_split_has_no_deviation_and_no_mark():
    scores = STUDY.scores.query("dataset != 'set0' or repeat * fold == 1")
    fixed = Protocol(
        "fixed split seed 1", "one fixed split into training and test rows", 1, 1, False
    )
    records = (replace(STUDY.datasets[0], protocol=fixed), *STUDY.datasets[1:])
    comparison = compare(replace(STUDY, fold_columns=scores, datasets=records))
    fixed, folded, *_ = metric_table(comparison, comparison.headline).rows
    assert not any("±" in cell.text or cell.mark for cell in fixed)
    assert "±" in folded[1].text
    assert "2 repeats of stratified 5-fold" in methods(comparison)
    assert "one fixed split into training and test rows for set0" in methods(comparison)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (table_of(a=[50, 60]), "one model, a"),
        (table_of(a=[50], b=[60]), "need two or more"),
        (make_study(1), "high is significantly better than"),
        (table_of(a=[50, 60], b=[50, 60], c=[50, 60]), "have the same accuracy"),
        (table_of(a=[50, 60, 70], b=[52, 63, 71]), "With two models, Wilcoxon"),
        (table_of(a=[50, 60, 70], b=[52, 63, 71]), "3 datasets are too few"),
        (table_of(a=[50, 60], b=[52, 62], c=[55, 65]), "With no variance left"),
        (table_of(a=[50, None], b=[None, 62]), "no dataset is left"),
    ],
)
def test_odd_studies_get_a_plain_sentence(source, words):
    text = said(compare(source, missing="drop-datasets"))
    assert words in text
    assert not {"nan", "inf", "None"} & set(text.split())


def test_the_terminal_stays_within_80_columns_and_one_hundred_lines():
    models = [f"model_with_a_rather_long_name_{index}" for index in range(14)]
    comparison = compare(make_study(263, models, repeats=1, folds=2).scores.iloc[:, :10])
    lines = click.unstyle(report_text(comparison, 80)).splitlines()
    assert max(map(len, lines)) <= 80
    assert len(lines) < 100
    assert verdict(comparison)[0].startswith(lines[2])


def test_noise_curves_start_from_the_clean_score_and_leave_out_gaps():
    comparison = compare(with_gap(with_noise(STUDY), "set1", "middle"))
    curves = sweep_curves(comparison, NOISE)
    clean = comparison.headline.means.loc["set0", "low"]
    expected = {0: clean, 10: clean - 10, 20: clean - 20}
    assert curves.loc[("set0", "uniform"), "low"].to_dict() == pytest.approx(expected)
    assert curves.loc["set1", "middle"].isna().all()
