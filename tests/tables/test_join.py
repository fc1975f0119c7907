from dataclasses import replace

import pandas as pd
import pytest

import brainbench
from brainbench.errors import InputError
from tests.report.made_up import make_study

BASELINES = make_study(3, ["a", "b"], name="stored")
NEW = make_study(3, ["new"], name="mine")
TABLE = pd.DataFrame({"paper": [0.7, 0.8, 0.9]}, ["set0", "set1", "set2"])


def paired_with_the_first(comparison):
    return comparison.headline.folds.paired[0, 0].tolist()


def test_the_same_data_and_folds_pair_up():
    joined = brainbench.compare(BASELINES, NEW)
    assert joined.results.models == ("a", "b", "new")
    assert paired_with_the_first(joined) == [False, True, True]


RESEEDED = tuple(
    replace(each, protocol=replace(each.protocol, label="seed 2")) for each in NEW.datasets
)


@pytest.mark.parametrize("other", [replace(NEW, datasets=RESEEDED), NEW.scores, TABLE])
def test_other_folds_are_compared_by_their_means_alone(other):
    joined = brainbench.compare(BASELINES, other)
    assert paired_with_the_first(joined) == [False, True, False]
    assert len(joined.headline.tests.wilcoxon_holm) == 3


def test_two_tables_do_not_pair_up():
    assert paired_with_the_first(brainbench.compare(BASELINES.scores, NEW.scores)) == [
        False,
        True,
        False,
    ]


def test_fractions_join_percentages():
    joined = brainbench.compare(BASELINES, TABLE)
    assert joined.headline.means["paper"].tolist() == pytest.approx([70, 80, 90])
    assert list(joined.metrics) == ["accuracy"]


def test_other_data_under_one_name_is_refused():
    changed = (replace(NEW.datasets[0], digest="other"), *NEW.datasets[1:])
    baseline = pd.DataFrame(
        [{"dataset": "set0", "model": "x", "accuracy": 5, "data": "beef", "protocol": ""}]
    )
    for other in (replace(NEW, datasets=changed), baseline):
        with pytest.raises(InputError, match="'set0' holds other data"):
            brainbench.compare(BASELINES, other)


def test_a_repeated_model_counts_once_and_a_rival_is_renamed():
    assert len(brainbench.compare(BASELINES, BASELINES).results.scores) == len(BASELINES.scores)
    rival = make_study(3, ["b"], name="later")
    assert brainbench.compare(BASELINES, rival).results.models == ("a", "b", "b (later)")


def test_a_dataset_that_one_source_lacks_leaves_missing_cells():
    joined = brainbench.compare(BASELINES, make_study(2, ["new"]))
    assert [(gap.dataset, gap.model) for gap in joined.results.gaps] == [("set2", "new")]
    assert joined.headline.tests is None


@pytest.mark.parametrize(("theirs", "expected"), [(0.2, 20), (0.9, 90), (20, 20)])
@pytest.mark.parametrize("step", [1, -1])
def test_error_rates_as_fractions_join_those_in_per_cent(theirs, expected, step):
    ours = pd.DataFrame({"a": [25.0, 15.0, 50.0]}, TABLE.index)
    sources = [ours, pd.DataFrame({"b": theirs}, TABLE.index)][::step]
    means = brainbench.compare(*sources, metric="error_rate", better="lower").headline.means
    assert means["b"].tolist() == pytest.approx([expected] * 3)
    assert means["a"].tolist() == [25, 15, 50]


def test_small_error_rates_in_per_cent_stay():
    sources = [pd.DataFrame({name: x}, TABLE.index) for name, x in (("a", 1.4), ("b", 0.6))]
    means = brainbench.compare(*sources, metric="error_rate", better="lower").headline.means
    assert means["b"].tolist() == [0.6] * 3
