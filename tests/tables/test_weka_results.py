"""Files of Weka's Experimenter, in and out.

`weka/` holds what Weka 3.9.7 wrote for OneR, ZeroR and IBk (K = 1 and 3) on iris, glass and
labor, at 2 runs of 5 folds. The expected figures are those of its PairedCorrectedTTester.
"""

from pathlib import Path

import arff
import pandas as pd
import pytest

import brainbench
from brainbench.errors import InputError
from brainbench.report.score_tables import metric_table
from brainbench.report.significance_tables import significant_wins
from brainbench.tables.results import study_results
from brainbench.tables.weka_export import experimenter_arff
from tests.report.made_up import make_study, with_gap

WEKA = Path(__file__).parent / "weka"


@pytest.mark.parametrize("name", ["experimenter.csv.gz", "experimenter.arff.gz"])
def test_marks_and_ranking_are_wekas(name):
    comparison = brainbench.compare(WEKA / name)
    table = metric_table(comparison, comparison.headline)
    assert table.header == ["Dataset", "OneR", "ZeroR", "IBk -K 1", "IBk -K 3"]
    assert [[cell.text + cell.mark for cell in row] for row in table.rows] == [
        ["iris", "92.67 ± 3.44", "33.33 ± 0.00*", "94.33 ± 3.53", "94.67 ± 3.58"],
        ["glass", "54.68 ± 6.52", "35.51 ± 0.96*", "69.39 ± 4.51v", "67.98 ± 5.43v"],
        ["labor", "72.73 ± 11.07", "64.85 ± 1.56", "85.98 ± 10.43", "93.03 ± 6.89v"],
    ]
    assert [cell.text for cell in table.footer[-1][2:]] == ["0/1/2", "1/2/0", "2/1/0"]
    ranking = significant_wins(comparison, comparison.headline)
    assert list(ranking[["wins", "losses"]].itertuples(name=None)) == [
        ("IBk -K 3", 5, 0),
        ("IBk -K 1", 4, 0),
        ("OneR", 2, 3),
        ("ZeroR", 0, 8),
    ]


def test_a_lower_error_is_marked_as_better():
    comparison = brainbench.compare(WEKA / "experimenter.csv.gz", metric="mae")
    assert metric_table(comparison, comparison.headline).rows[0][2].mark == "*"


def test_the_export_is_arff_and_reads_back(tmp_path):
    names = ("it's", "a, {b}", "50% \\ ?")
    study = make_study(3, names)
    study.scores.loc[0, "auc"] = float("nan")
    path = tmp_path / "out.arff"
    path.write_text(experimenter_arff(study_results(study)))
    parsed = arff.loads(path.read_text())
    assert dict(parsed["attributes"])["Key_Scheme"] == list(names)
    assert len(parsed["data"]) == len(study.scores)
    back = brainbench.compare(path).results.scores
    pd.testing.assert_frame_equal(back[study.scores.columns], study.scores, check_dtype=False)


def test_unfinished_cells_are_not_exported():
    text = experimenter_arff(study_results(with_gap(make_study(2), "set0", "low")))
    assert len(arff.loads(text)["data"]) == 5 * 10


def test_folds_that_may_differ_are_not_exported():
    joined = brainbench.compare(make_study(2), make_study(2, ["new"], folds=4))
    with pytest.raises(InputError, match="not known to be the same"):
        experimenter_arff(joined.results)
