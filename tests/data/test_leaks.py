"""Columns that give the class away are refused, and those that only predict it are not."""

import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from brainbench.data.api import load_dataset
from brainbench.data.dataset import Role
from brainbench.data.leaks import find_leaks
from brainbench.data.request import DatasetRequest, SourceOptions
from brainbench.data.sources import load_all, load_one
from brainbench.errors import InputError
from brainbench.files import shipped_folder
from tests.data import made_up

OWN_WORK = Path(__file__).parent / "own_work"
CLINIC, REPEATED_ID = OWN_WORK / "clinic.csv", OWN_WORK / "repeated_id.csv"


def drawn(make):
    for rows in 120, 400, 2000:
        random = np.random.default_rng(rows)
        yield made_up.dataset_of(random, *make(random, rows))


def written(path, **columns):
    rows = zip(*columns.values(), strict=True)
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in [columns, *rows]))
    return path


def noise(rows):
    return np.random.default_rng(0).normal(size=rows).round(3)


@pytest.mark.parametrize("name", made_up.LEAKS)
def test_a_leak_is_found(name):
    kind, make = made_up.LEAKS[name]
    for dataset in drawn(make):
        (leak,) = find_leaks(dataset)
        assert leak.column == dataset.attributes[0].name
        assert kind in leak.evidence


@pytest.mark.parametrize("name", made_up.HONEST)
def test_a_measurement_or_a_harmless_id_passes(name):
    for dataset in drawn(made_up.HONEST[name]):
        assert find_leaks(dataset) == []


def test_the_bundled_datasets_pass_whole():
    options = SourceOptions(shipped_folder() / "datasets")
    checked = load_all([DatasetRequest(".")], options)
    as_they_are = load_all([DatasetRequest(".")], replace(options, leaks="keep"))
    assert [each.digest for each in checked] == [each.digest for each in as_they_are]
    assert not any(each.kept for each in as_they_are)


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("clinic.csv", "'patient_id' is an id that repeats, with 220 values in 1,084 rows"),
        ("repeated_id.csv", "'id' is an id that repeats.* Use `group` or `drop`"),
        ("copy_of_class.csv", "'kind' is the target 'kind_code' under another name"),
        ("name_last.csv", "'car' would be the target, but it has 38 classes in 40 rows"),
    ],
)
def test_a_users_file_is_refused(file, words):
    with pytest.raises(InputError, match=words):
        load_dataset(OWN_WORK / file)


def test_a_target_of_names_must_be_named(tmp_path):
    assert load_dataset(OWN_WORK / "name_last.csv", target="car").n_classes == 38
    towns = written(tmp_path / "towns.csv", size=noise(12), town=[*"ABCDEFGHIJJJ"])
    with pytest.raises(InputError, match="10 classes in 12 rows"):
        load_dataset(towns)


def test_one_message_names_every_column_of_every_file_before_any_download(tmp_path, server):
    sorts = ["oak"] * 20 + ["elm"] * 20
    days = np.datetime64("2024-01-01") + 3 * np.arange(40)
    written(tmp_path / "trees.csv", tag=range(40), felled=days, girth=noise(40), sort=sorts)
    requests = [DatasetRequest(path) for path in ("openml:61", "trees.csv", str(REPEATED_ID))]
    started = []
    with pytest.raises(InputError) as refusal:
        load_all(requests, SourceOptions(tmp_path), progress=lambda name, *_: started.append(name))
    message = str(pickle.loads(pickle.dumps(refusal.value)))
    for words in "trees.csv", "'tag' is a row id", "'felled' is a time stamp", "repeated_id.csv":
        assert words in message
    assert all(f"`{way}" in message for way in ("drop", "group", "time", "keep", "leaks: keep"))
    assert "girth" not in message
    assert started == ["trees", "repeated_id"]


@pytest.mark.parametrize(
    ("keys", "kept"),
    [
        ({"drop": ["id"]}, ()),
        ({"group": "id"}, ()),
        ({"keep": ["id", "visit"]}, ("id",)),
        ({"leaks": "keep"}, ("id",)),
    ],
)
def test_each_way_out_loads_and_marks_what_stays(keys, kept):
    dataset = load_dataset(REPEATED_ID, **keys)
    assert dataset.kept == kept
    assert len(dataset.attributes) == 2 + len(kept)
    assert sum("gives the class away" in note for note in dataset.notes) == len(kept)


def test_keep_must_name_an_attribute():
    with pytest.raises(InputError, match=r"`keep` names 'idd'.*Did you mean 'id'"):
        load_dataset(REPEATED_ID, keep=["idd"])


def test_a_published_benchmark_is_taken_as_published_and_marked(tmp_path):
    names = [f"tree {chr(65 + at)}" for at in range(40)]
    written(tmp_path / "iris.csv", tag=range(40), name=names, sort=["oak"] * 20 + ["elm"] * 20)
    dataset = load_one(DatasetRequest("uci263:iris"), SourceOptions(data_dir=tmp_path))
    assert (dataset.kept, len(dataset.attributes)) == (("tag",), 2)


@pytest.mark.parametrize(
    ("keys", "stays"),
    [
        ({}, False),
        ({"keep": ["note"]}, True),
        ({"nominal": ["note"]}, True),
        ({"leaks": "keep"}, True),
    ],
)
def test_free_text_is_left_out_unless_it_is_wanted(keys, stays):
    dataset = load_dataset(CLINIC, group="patient_id", **keys)
    assert ("note" in [each.name for each in dataset.attributes]) == stays
    assert any("'note' is left out" in note for note in dataset.notes) != stays
    assert dataset.X.shape == (1084, 9 + stays)
    assert dataset.kept == ()


def test_names_in_a_sorted_file_are_left_out_and_cannot_stand_alone(tmp_path):
    columns = {"name": [f"Guest {at}" for at in range(30)], "age": noise(30)}
    path = written(tmp_path / "guests.csv", **columns, fate=["lost"] * 15 + ["saved"] * 15)
    assert [each.name for each in load_dataset(path).attributes] == ["age"]
    with pytest.raises(InputError, match="nothing to learn from but free text"):
        load_dataset(path, drop=["age"])


def test_a_group_clears_a_second_name_of_the_subject_but_not_its_place_in_a_sorted_file():
    random = np.random.default_rng(1)
    ids, classes = made_up.subjects(random, 60, 3, 5)
    group = Role("subject", ids.astype(float))
    alias = made_up.dataset_of(random, made_up.texts("S{}", ids), classes)
    assert find_leaks(alias) and not find_leaks(replace(alias, group=group))
    counter = made_up.dataset_of(random, np.arange(len(ids)), ids // 30)
    assert find_leaks(replace(counter, group=group))


def test_time_clears_a_counter_only_if_it_moves_with_it():
    random = np.random.default_rng(1)
    counter = made_up.dataset_of(random, *made_up.counter(random, 100))
    assert not find_leaks(replace(counter, time=Role("day", np.arange(100.0) // 3)))
    assert find_leaks(replace(counter, time=Role("day", random.random(100))))


def test_subjects_on_one_side_of_a_fixed_split_are_harmless():
    random = np.random.default_rng(1)
    ids, classes = made_up.subjects(random, 60, 4, 4)
    dataset = made_up.dataset_of(random, ids, classes)
    assert not find_leaks(replace(dataset, test_start=160))
    assert find_leaks(replace(dataset.take(random.permutation(240)), test_start=160))
