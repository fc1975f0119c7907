"""Files as people write them: each gives its clean twin's data, or is refused with the cause."""

import csv
from pathlib import Path

import numpy as np
import pytest

from brainbench.data.api import load_dataset
from brainbench.errors import InputError

CASES = Path(__file__).parent / "cases"
EXPECTED = list(csv.DictReader((CASES / "expected.csv").read_text("utf-8").splitlines()))


def cases(outcome):
    return [pytest.param(case, id=case["file"]) for case in EXPECTED if case["outcome"] == outcome]


@pytest.mark.parametrize("case", cases("load"))
def test_loads_as_its_twin(case):
    dataset = load_dataset(CASES / case["file"], target=case["target"] or None)
    shape = np.count_nonzero(dataset.y >= 0), len(dataset.attributes), dataset.n_classes
    assert shape == (int(case["rows"]), int(case["attributes"]), int(case["classes"]))
    if case["twin"]:
        twin = load_dataset(CASES / case["twin"])
        np.testing.assert_array_equal(dataset.X, twin.X)
        assert dataset.digest == twin.digest
    else:
        assert (dataset.y == -1).any()


@pytest.mark.parametrize("case", cases("error"))
def test_is_refused_with_the_cause(case):
    with pytest.raises(InputError) as refusal:
        load_dataset(CASES / case["file"])
    place, _, message = str(refusal.value).partition(case["file"])
    assert place.startswith(str(CASES))
    for word in case["error_words"].split("|"):
        assert word in message


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("csv_text_id.csv", "'part_id' is left out"),
        ("csv_unnamed_index.csv", "left out"),
        ("string_attribute.arff", "left out"),
        ("csv_bom_crlf.csv", "The target is 'class'"),
        ("headerless.data", "taken for data"),
    ],
)
def test_says_what_it_decided(file, words):
    assert any(words in note for note in load_dataset(CASES / file).notes)


def test_a_clean_file_has_no_notes():
    assert load_dataset(CASES / "crlf.clean.arff").notes == ()
