"""`group`, `time` and `positive`, and the numbers of rows in their files."""

import pytest

from brainbench.data.api import load_dataset
from brainbench.errors import InputError

VISITS = """dose,outcome,day,patient
1.5,well,2024-01-01,7
2.5,ill,2024-01-02,7
3.5,well,2024-01-04,B2
4.5,ill,2024-01-03,9
"""
ARFF = """@relation r
@attribute dose numeric
@attribute outcome {well,ill}
@attribute day string
@attribute patient string
@data
"""
DAY = 86_400_000


@pytest.fixture
def load(tmp_path):
    def load(text=VISITS, tested_on=None, **keys):
        path = tmp_path / ("visits.arff" if text.startswith("@") else "visits.csv")
        path.write_text(text)
        if tested_on:
            keys["test"] = tmp_path / "later.csv"
            keys["test"].write_text(f"patient,day,dose,outcome\n{tested_on}")
        return load_dataset(path, **{"group": "patient", "time": "day", **keys})

    return load


@pytest.mark.parametrize("text", [VISITS, ARFF + VISITS.partition("\n")[2]])
def test_a_column_with_a_role_is_neither_attribute_nor_target(load, text):
    dataset = load(text, positive="ill")
    assert [each.name for each in dataset.attributes] == ["dose"]
    assert dataset.X.flags.c_contiguous
    assert (dataset.target.name, dataset.positive, dataset.notes) == ("outcome", "ill", ())
    first, second, third, fourth = dataset.group.values
    assert first == second and len({second, third, fourth}) == 3
    assert ((dataset.time.values - dataset.time.values[0]) / DAY).tolist() == [0, 1, 3, 2]


def test_a_test_file_brings_its_own_groups_times_and_row_numbers(load):
    dataset = load(tested_on="11,2024-01-04,1,ill\n12,2024-02-01,2,well\n")
    assert len(set(dataset.group.values)) == 5
    assert dataset.time.values[5] - dataset.time.values[0] == 31 * DAY
    assert dataset.row_numbers.tolist() == [1, 2, 3, 4, 1, 2]
    assert dataset.notes == ()


def test_rows_keep_their_numbers_in_a_range_split(load):
    assert load(test=(3, 3)).row_numbers.tolist() == [1, 2, 4, 3]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"group": "patinet"}, "`group` names 'patinet'.*Did you mean 'patient'"),
        ({"time": "dya"}, "`time` names 'dya'.*Did you mean 'day'"),
        ({"target": "patient"}, "`group` names the target"),
        ({"drop": ["day"]}, "'day' is left out"),
        ({"positive": "Ill"}, "Did you mean 'ill'"),
        ({"leaks": "allow"}, "refuse, keep"),
        ({"group": "day", "time": "patient"}, "`time` 'patient' holds text such as 'B2'"),
        ({"text": VISITS.replace("B2", "")}, "`group` 'patient' has no value in data row 3"),
        ({"text": VISITS.replace("2024-01-02", "?")}, "`time` 'day' has no value in data row 2"),
        ({"test": (2, 4)}, "both the training and the test rows .*'7'"),
        ({"tested_on": "9,2024-02-01,1,ill\n"}, "both the training and the test rows .*'9'"),
        ({"test": (4, 4)}, "training row 3 is later than test row 4"),
        ({"tested_on": "11,2024-01-02,1,ill\n"}, "training row 3 is later than test row 1"),
    ],
)
def test_a_role_that_does_not_fit_is_refused(load, keys, words):
    with pytest.raises(InputError, match=words):
        load(**keys)
