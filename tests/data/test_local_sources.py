"""Files, folders, globs and fixed splits."""

import numpy as np
import pytest

from brainbench.data.request import DatasetRequest, SourceOptions
from brainbench.data.sources import load_all, load_one
from brainbench.errors import InputError
from brainbench.files import shipped_folder

BUNDLED = SourceOptions(shipped_folder() / "datasets")
TRAIN = """@relation r
@attribute size numeric
@attribute colour {red,green,blue}
@attribute class {yes,no}
@data
1,red,yes
2,green,no
3,blue,yes
4,red,no
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "train.arff").write_text(TRAIN)
    return tmp_path


def names(base, *paths):
    return [each.name for each in load_all([*map(DatasetRequest, paths)], SourceOptions(base))]


def load(base, path="train.arff", **keys):
    return load_one(DatasetRequest(path, **keys), SourceOptions(base))


def test_the_bundled_datasets_are_distinct_and_of_every_kind():
    datasets = load_all([DatasetRequest(".")], BUNDLED)
    assert len({each.digest for each in datasets}) == len(datasets) >= 14
    kinds = {(bool(each.levels.any()), bool(each.levels.all())) for each in datasets}
    assert kinds == {(False, False), (True, False), (True, True)}
    assert any(each.missing_values for each in datasets)
    credits = (BUNDLED.base / "README.md").read_text()
    assert all(f"| {each.name} | {len(each.y):,} |" in credits for each in datasets)


def test_iris_is_ucis_version():
    iris = load_one(DatasetRequest("iris.arff"), BUNDLED)
    assert [len(np.unique(column)) for column in iris.X.T] == [35, 23, 43, 22]
    assert iris.X[34].tolist() == iris.X[37].tolist() == [4.9, 3.1, 1.5, 0.1]


def test_folders_and_globs_take_data_files_in_order(folder):
    (folder / "README.md").write_text("About the data")
    (folder / "deep").mkdir()
    for name in "b.arff", "a.arff", "deep/c.arff":
        (folder / name).write_text(TRAIN)
    assert names(folder, ".") == names(folder, "*") == ["a", "b", "train"]
    assert names(folder, "**/?.arff") == ["a", "b", "c"]
    assert names(folder / "deep", "../b.arff", str(folder / "a*")) == ["b", "a"]


def test_brackets_in_a_real_name_are_no_pattern(tmp_path):
    base = tmp_path / "study [2]"
    base.mkdir()
    (base / "run[1].arff").write_text(TRAIN)
    assert names(base, "run[1].arff") == names(base, "*.arff") == ["run[1]"]


@pytest.mark.parametrize(
    ("path", "keys", "words"),
    [
        ("trian.arff", {}, "Did you mean 'train.arff'"),
        ("*.csv", {}, "no file matches"),
        ("empty", {}, "has no data files"),
        ("*.arff", {"name": "x"}, "`name` is for a single one"),
        ("*.arff", {}, "this is 2 datasets"),
        ("https://example.invalid/a.csv", {}, "Download it"),
        ("openml:iris", {}, "needs OpenML's number"),
        ("uci263:abalon", {}, "Did you mean 'abalone'"),
        ("train.arff", {"train": (1, 2)}, "`train` needs `test`"),
        ("train.arff", {"train": (1, 3), "test": (3, 4)}, "overlap"),
        ("train.arff", {"test": (0, 2)}, "counted from 1"),
        ("train.arff", {"test": (3, 5)}, "only 4 rows"),
        ("train.arff", {"test": (1, 4)}, "no training row"),
        ("train.arff", {"test": "train.arff"}, "the training file itself"),
        ("train.arff", {"test": "absent.arff"}, "no such file"),
    ],
)
def test_a_bad_entry_is_refused(folder, path, keys, words):
    (folder / "empty").mkdir()
    (folder / "other.arff").write_text(TRAIN)
    with pytest.raises(InputError, match=words):
        load(folder, path, **keys)


def test_two_datasets_of_one_name_are_refused(folder):
    (folder / "train.csv").write_text("a,class\n1,x\n2,y\n")
    with pytest.raises(InputError, match=r"name 'train': .*train\.arff and .*train\.csv"):
        names(folder, ".")


@pytest.mark.parametrize(
    ("train", "test", "sizes", "test_start"),
    [(None, (2, 3), [1, 4, 2, 3], 2), ((3, 4), (1, 1), [3, 4, 1], 2)],
)
def test_row_ranges_make_a_fixed_split(folder, train, test, sizes, test_start):
    dataset = load(folder, train=train, test=test)
    assert dataset.X[:, 0].tolist() == sizes
    assert dataset.y.tolist() == [(size - 1) % 2 for size in sizes]
    assert dataset.test_start == test_start


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("test.csv", "class,colour,size\nno,blue,5\nno,red,6\n"),
        (
            "test.arff",
            "@relation r\n@attribute colour {blue,red}\n@attribute class {no,yes}\n"
            "@attribute size real\n@data\nblue,no,5\nred,no,6\n",
        ),
    ],
)
def test_a_test_file_is_matched_by_name(folder, name, text):
    (folder / name).write_text(text)
    (folder / "whole.arff").write_text(TRAIN + "5,blue,no\n6,red,no\n")
    assert load(folder, test=name).digest == load(folder, "whole.arff", test=(5, 6)).digest
    assert load(folder, test=name, train=(2, 3)).X[:, 0].tolist() == [2, 3, 5, 6]


def test_a_test_file_tells_the_model_of_no_new_category(folder):
    (folder / "test.csv").write_text("size,colour,class\n5,pink,maybe\n6,blue,yes\n")
    dataset = load(folder, test="test.csv")
    assert dataset.attributes == load(folder).attributes
    np.testing.assert_array_equal(dataset.X[4:, 1], [np.nan, 2])
    assert dataset.labels()[4:].tolist() == ["maybe", "yes"]
    assert "'pink'" in " ".join(dataset.notes) and "'maybe'" in " ".join(dataset.notes)


def test_a_test_file_takes_the_training_files_types(tmp_path):
    (tmp_path / "a.csv").write_text("doors,weight,class\n2,1.5,2\n5+,2.5,0\n4,3.5,2\nmore,1,0\n")
    (tmp_path / "b.csv").write_text("doors,weight,class\n4,?,2\n2,?,2\n")
    frame = (dataset := load(tmp_path, "a.csv", test="b.csv")).frame()[4:]
    assert frame["doors"].tolist() == ["4", "2"]
    assert frame["weight"].isna().all()
    assert dataset.labels()[4:].tolist() == ["2", "2"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("size,color,class\n5,red,no\n", "no column 'colour'"),
        ("size,colour\n5,red\n", "no column 'class'"),
        ("size,colour,class\nbig,red,no\nsmall,red,no\n", "'size'.*'big'"),
        ("size,colour,class\n5,red,?\n", "no test row with a class"),
        ("size,colour,class\n5,red,yes.\n6,red,no.\n", "none of its classes"),
    ],
)
def test_a_test_file_that_does_not_fit_is_refused(folder, text, words):
    (folder / "test.csv").write_text(text)
    with pytest.raises(InputError, match=words):
        load(folder, test="test.csv")
