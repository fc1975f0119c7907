"""The formats of KEEL's and LIBSVM's collections."""

from pathlib import Path

import numpy as np
import pytest

from brainbench.data.api import load_dataset
from brainbench.errors import InputError

OWN_WORK = Path(__file__).parent / "own_work"
KEEL = """@relation pears
@attribute Ripe{yes,no}
@attribute Crate integer[1,9]
@attribute Weight real [0.5, 9.9]
@attribute Class {green, brown}
@inputs Weight, Class
@output Ripe
@data
yes, 1, 2.5, green
no, 2, <null>, brown
no, 3, 1.5, <null>
"""
SPARSE = "# two features\n+1\n-1 qid:1 1:0.5 3:-2e1 # a remark\n\n+1 2:7\n"


@pytest.fixture
def load(tmp_path):
    def load(text, name="data.dat", encoding="utf-8", **keys):
        (tmp_path / name).write_text(text, encoding)
        return load_dataset(tmp_path / name, **keys)

    return load


def test_keel_loads_as_its_twin():
    dataset = load_dataset(OWN_WORK / "keel.dat")
    assert dataset.digest == load_dataset(OWN_WORK / "keel_clean.dat").digest
    assert (dataset.target.name, dataset.notes) == ("Taste", ())


def test_keels_lists_choose_the_columns(load):
    dataset = load(KEEL)
    assert dataset.target.name == "Ripe"
    np.testing.assert_array_equal(dataset.X, [[2.5, 0], [np.nan, 1], [1.5, np.nan]])
    assert "'Crate' is not among the @inputs" in dataset.notes[0]


def test_the_config_overrules_keels_lists(load):
    dataset = load(KEEL, target="Class", keep=["Crate"])
    assert [each.name for each in dataset.attributes] == ["Ripe", "Crate", "Weight"]


@pytest.mark.parametrize(
    ("outputs", "words"),
    [("Rpe", "line 7: @outputs names 'Rpe'.*Did you mean 'Ripe'"), ("Ripe, Crate", "several")],
)
def test_keels_outputs_must_be_one_attribute(load, outputs, words):
    with pytest.raises(InputError, match=words):
        load(KEEL.replace("@output Ripe", f"@outputs {outputs}"))


def test_dense_libsvm_holds_numbers():
    dataset = load_dataset(OWN_WORK / "libsvm_dense.txt")
    assert (dataset.X.shape, dataset.classes) == ((30, 3), ("-1", "1"))
    assert (dataset.X[0].tolist(), dataset.y[:2].tolist()) == ([-2.08, 0.09, 2], [0, 1])
    assert not dataset.levels.any()


@pytest.mark.parametrize(
    ("name", "encoding"), [("a9a", "utf-8"), ("a.data", "utf-8-sig"), ("a.txt", "utf-16")]
)
def test_sparse_libsvm_is_known_by_its_content(load, name, encoding):
    dataset = load(SPARSE, name, encoding)
    assert dataset.X.tolist() == [[0, 0, 0], [0.5, 0, -20], [0, 7, 0]]
    assert dataset.y.tolist() == [1, 0, 1]


def test_a_libsvm_test_file_need_not_mention_every_feature(load, tmp_path):
    (tmp_path / "a.t").write_text("1 1:4\n")
    dataset = load("1 0:1 2:3\n2 1:2\n", test=tmp_path / "a.t")
    assert dataset.X.tolist() == [[1, 0, 3], [0, 2, 0], [0, 4, 0]]


@pytest.mark.parametrize("row", ["1 2:1 1:1", "1 1:x", "1,2 1:1", "1 1:inf", "1 99999999999:1"])
def test_a_bad_libsvm_row_is_named(load, row):
    with pytest.raises(InputError, match=f"line 6: '{row}'"):
        load(f"{SPARSE}{row}\n1 1:1\n")


def test_a_huge_index_is_refused_before_memory_runs_out(load):
    with pytest.raises(InputError, match="past the limit"):
        load(f"{SPARSE}1 2000000000:1\n")
