"""Tables from elsewhere, as people save them."""

import gzip

import numpy as np
import pandas as pd
import pytest

import brainbench
from brainbench.errors import InputError
from brainbench.tables.tables import read_means
from tests.report.made_up import make_study

PLAIN = "dataset,tree,net\niris,94.5,96\nGröße,70.25,68.5\n"
EXPECTED = {"iris": {"tree": 94.5, "net": 96.0}, "Größe": {"tree": 70.25, "net": 68.5}}
LONG = "iris,tree,94.5\niris,net,96\nGröße,tree,70.25\nGröße,net,68.5\n"


@pytest.fixture
def save(tmp_path):
    def write(content):
        raw = content.encode() if isinstance(content, str) else content
        path = tmp_path / ("table.csv.gz" if raw.startswith(b"\x1f\x8b") else "table.csv")
        path.write_bytes(raw)
        return path

    return write


SAVED_FORMS = {
    "plain": PLAIN,
    "excel on windows": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "latin-1": PLAIN.encode("cp1252"),
    "unicode text": PLAIN.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(PLAIN.encode()),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'dataset,tree,net\niris,"94,5",96\nGröße,"70,25","68,5"\n',
    "sep line": "sep=;\n" + PLAIN.replace(",", ";"),
    "title and footnote": f"Table 3: results,,\n,,\n{PLAIN},,\nSource: our runs,,\n",
    "deviations": "dataset,tree,net\niris,94.5 ± 1.2,96+/-2\nGröße,70.25(5.30) v,**68.5**\n",
    "percent signs": "dataset,tree,net\niris,94.5%,96 %\nGröße,70.25% ± 1%,68.5%\n",
    "no corner": PLAIN.removeprefix("dataset"),
    "pandas index": ",dataset,tree,net\n0,iris,94.5,96\n1,Größe,70.25,68.5\n",
    "summaries": "dataset,tree,net,Mean\niris,94.5,96,1\nGröße,70.25,68.5,1\nAvg. rank,1.5,x,\n",
    "descriptions": "dataset,#Classes,tree,net,Notes\niris,3,94.5,96,easy\nGröße,2,70.25,68.5,\n",
    "transposed": "Classifier,iris,Größe\ntree,94.5,70.25\nnet,96,68.5\n",
    "markdown": "|dataset|tree|net|\n|:--|--:|--:|\n| iris | 94.5 | 96 |\n|Größe|70.25|68.5|\n",
    "long": "dataset,model,accuracy\n" + LONG,
    "long in other words": "Data set,Algorithm,Score\n" + LONG,
    "long by metric": "dataset,model,value,metric\n"
    + LONG.replace("\n", ",Accuracy\n")
    + "iris,net,0.9,kappa\n",
    "baseline": "dataset,model,accuracy,data,protocol\n"
    + LONG.replace("\n", ",0af3,10x10 seed 1\n"),
    "wide with folds": "dataset,fold,tree,net\niris,0,94,96\niris,1,95,96\nGröße,0,70.25,68.5\n",
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_forms(save, form):
    assert read_means(save(SAVED_FORMS[form])).to_dict("index") == EXPECTED


def test_workbooks_and_dataframes(tmp_path):
    frame = pd.DataFrame(EXPECTED).T
    frame.to_excel(tmp_path / "table.xlsx")
    long = frame.stack().rename_axis(["dataset", "model"]).reset_index(name="accuracy")
    long.to_parquet(tmp_path / "table.parquet")
    for source in (*tmp_path.iterdir(), frame, frame.reset_index(), long, long[::-1]):
        assert brainbench.compare(source).headline.means.to_dict("index") == EXPECTED


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "is empty"),
        ("Results\n", "holds no table"),
        ("dataset,a,b\n", "no results|holds no table"),
        ("iris,94.5,96.1\nwine,70.2,68.5\n", "column 2 is headed '94.5'"),
        ("a,b,c\n1.5,2,3\n", "line 2: 1.5 is a score"),
        ('dataset,a,b\niris,1,2\n"wine,1,2\nzoo,1,2\n', "quote is never closed"),
        ("dataset,a,a\niris,1,2\n", "column 3 is headed 'a'"),
        ("dataset,a,b\niris,1,2\nwine,good,2\n", "line 3: 'good' under 'a' is not a score"),
        ("dataset,a,b\niris,1,2\nwine,1 2,2\n", "line 3: '1 2'"),
        ("dataset,a,b\niris,1,2\nwine,1,2\nzoo,1,2,3\n", "line 4: this row has 4 fields"),
        ("dataset,a,b\niris,1,2\n,1,2\n", "line 3: the dataset has no name"),
        ("dataset,a,b\niris,1,2\niris,1,2\n", "line 3: a second result for 'a' on 'iris'"),
        ("dataset;a;b\niris;1.5;2\nwine;1,234;2\n", "line 3: .*decimals or thousands"),
        ("dataset,a,b\niris,1e200,2\n", "line 2: '1e200' under 'a' is too large"),
        ("dataset,model,acc\niris,net,80\nwine,Net.,70\n", "line 3: the models 'Net.' and 'net'"),
        ("Resamples:,0,1,d\niris,0.8,0.7,0.4\n", "'d' is not understood"),
        ("dataset,model,speed\niris,a,2\n", "holds no scores"),
        ("dataset,model,kappa\niris,a,0.5\n", "no column 'accuracy'"),
        ("model,accuracy,kappa\na,90,0.5\n", "no datasets"),
        ("dataset,model,acc,accuracy\niris,a,2,2\n", "both give the accuracy"),
        (gzip.compress(PLAIN.encode())[:-12], "table.csv"),
    ],
)
def test_refusals(save, content, words):
    with pytest.raises(InputError, match=words):
        read_means(save(content))


def test_empty_and_partly_finished_cells_are_no_numbers(save):
    rows = ["iris,a,1,90", "iris,a,2,92", "iris,b,1,99", "wine,a,1,80", "wine,b,1,n/a"]
    path = save("\n".join(["dataset,model,fold,accuracy", *rows]))
    np.testing.assert_array_equal(read_means(path), [[91, np.nan], [80, np.nan]])
    gaps = brainbench.compare(path).results.gaps
    assert [(gap.dataset, gap.kind) for gap in gaps] == [
        ("iris", "unfinished"),
        ("wine", "unavailable"),
    ]


def test_deviations_are_kept(save):
    deviations = brainbench.compare(save(SAVED_FORMS["deviations"])).headline.deviations
    np.testing.assert_array_equal(deviations, [[1.2, 2], [5.3, np.nan]])


def test_a_tables_own_metric_needs_a_direction(save):
    path = save("dataset,model,Error rate\niris,a,5\niris,b,9\nwine,a,1\nwine,b,2\n")
    with pytest.raises(InputError, match="--better"):
        brainbench.compare(path, metric="error_rate")
    assert brainbench.compare(path, metric="error_rate", better="lower").reference == "a"


def test_folds_without_row_counts_are_tested_as_equal_parts(save):
    from_study = brainbench.compare(study := make_study())
    path = save(study.scores.drop(columns=["train_rows", "test_rows"]).to_csv(index=False))
    np.testing.assert_allclose(
        brainbench.compare(path).headline.folds.p, from_study.headline.folds.p
    )
