"""Codes, missing markers, quotes and Orange's headers in delimited text."""

import csv
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from brainbench.data.api import load_dataset
from brainbench.errors import InputError

OWN_WORK = Path(__file__).parent / "own_work"


@pytest.fixture
def load(tmp_path):
    def read(*lines, name="data.csv", **options):
        (tmp_path / name).write_text("\n".join(lines) + "\n", "utf-8")
        return load_dataset(tmp_path / name, **options)

    return read


def column(cells):
    return ["x,z,class", *(f"{cell},{at % 3},{'ab'[at % 2]}" for at, cell in enumerate(cells))]


def labels(dataset):
    return {each.name: each.values for each in (*dataset.attributes, dataset.target)}


def test_numbers_among_many_codes_are_text(load):
    vouchers = labels(load_dataset(OWN_WORK / "mixed_codes.csv", keep=["voucher"]))["voucher"]
    assert vouchers[:2] == ("QX 44100", "30037")
    diagnoses = [f"250.{n}" for n in range(20)] + ["V57", "E909", "V45", "E885"]
    assert labels(load(*column(diagnoses * 3), keep=["x"]))["x"] == tuple(diagnoses)


@pytest.mark.parametrize(
    "slips", [["3..4"], ["unknown"] * 8, ["<0.5", "<0.2", ">9", "4 kg", "#DIV/0!"]]
)
def test_measurements_with_slips_are_still_refused(load, slips):
    with pytest.raises(InputError, match=r"line 22.*not a finite number"):
        load(*column([n / 4 for n in range(20)] + slips))


@pytest.mark.parametrize("name", ["r_na_class.csv", "orange_words.tab"])
def test_loads_as_its_twin(name):
    found = load_dataset(OWN_WORK / name)
    twin = load_dataset(OWN_WORK / name.replace(".", "_clean."))
    assert (found.digest, labels(found), found.n_classes) == (twin.digest, labels(twin), 2)


def test_a_quoted_na_is_a_word_and_a_bare_one_is_missing(load):
    rows = ['"NA",NA,"a"', 'NA,2,"b"', '"ZA, NA",3,"a"', '"NA",4,"b"']
    dataset = load('"country","x","class"', *rows)
    assert labels(dataset)["country"] == ("NA", "ZA, NA")
    np.testing.assert_array_equal(dataset.X, [[0, np.nan], [np.nan, 2], [1, 3], [0, 4]])


@pytest.mark.parametrize(("number", "regions"), [("NA", ("EU",)), ("", ("NA", "EU"))])
def test_na_among_bare_words_is_missing_if_it_is_so_among_numbers(load, number, regions):
    dataset = load("region,x,class", "NA,1,a", f"EU,{number},b", "EU,3,a")
    assert labels(dataset)["region"] == regions


def test_apostrophes_are_quotes(load):
    found = labels(load_dataset(OWN_WORK / "single_quotes.csv"))
    assert list(found.values()) == [("10-19", "20-29"), ("yes", "no"), None, ("back", "gone")]
    dataset = load("'the shade',class", "'pale, matt',a", r"'it\'s',b", "dark,a")
    assert labels(dataset)["the shade"] == ("pale, matt", "it's", "dark")


def test_an_apostrophe_that_is_not_closed_is_text(load):
    assert labels(load(*column(["'90s", "'80s", "o'clock"])))["x"] == ("'90s", "'80s", "o'clock")


@pytest.mark.parametrize("codes", [["1.1", "1.10", "007", "7"], ["-0", "0", "1e3", "1000"]])
def test_nominal_codes_are_kept_as_written(load, tmp_path, codes):
    (tmp_path / "test.csv").write_text("\n".join(column(codes[::-1])))
    dataset = load(*column([*codes, "NA"]), nominal=["x"], test=str(tmp_path / "test.csv"))
    assert labels(dataset)["x"] == tuple(codes)
    np.testing.assert_array_equal(dataset.X[:, 0], [0, 1, 2, 3, np.nan, 3, 2, 1, 0])


def test_oranges_rows_are_no_data():
    dataset = load_dataset(OWN_WORK / "orange_numbers.tab")
    assert labels(dataset) == {"weight": None, "stones": None, "taste": ("sweet", "sour")}
    assert len(dataset.y) == 12


ROWS = ["1\t4\t1.5\tann\t7", "0\t2\t2.5\tbo\t8", "1\t2\t?\tcy\t9"]


@pytest.mark.parametrize(
    "header",
    [
        ["ill\tlegs\tmass\twho\tbatch", "0 1\td\tc\tstring\tc", "class\t\tunit=kg\t\tignore"],
        ["cD#ill\tD#legs\tmass\tmS#who\ti#batch"],
    ],
)
def test_oranges_types_and_flags(load, header):
    dataset = load(*header, *ROWS, name="data.tab")
    assert labels(dataset) == {"legs": ("2", "4"), "mass": None, "ill": ("0", "1")}
    assert ["is left out" in note for note in dataset.notes] == [True, True]
    assert "batch" in labels(load(*header, *ROWS, name="data.tab", keep=["batch"]))


@pytest.mark.parametrize(
    "below", [["", "d\td", "", "\tclass"], ["d\td", "\t"], ["discrete\tdiscrete"]]
)
def test_oranges_header_with_gaps_or_without_flags(load, below):
    assert labels(load("x\ty", *below, "1\ta", "2\tb")) == {"x": ("1", "2"), "y": ("a", "b")}


def test_oranges_classes_must_be_spelled_alike(load):
    with pytest.raises(InputError, match="both 'ILL' and 'ill'"):
        load("x,cD#y", "1,ill", "2,ILL", "3,well")


@pytest.mark.parametrize(("first", "rows"), [("ann", 3), ("total", 4)])
def test_a_full_row_of_totals_is_no_data(load, first, rows):
    assert len(load("who,x,class", f"{first},1,0", "bo,2,1", "bo,2,1", "total,5,2").y) == rows


def test_oranges_weights_are_refused(load):
    with pytest.raises(InputError, match="'batch' holds the rows' weights"):
        load("c#ill\tlegs\tmass\tm#who\tw#batch", *ROWS)


def test_data_in_single_letters_is_no_header(load):
    assert len(load("cap,odor,class", "c,s,d", "m,i,c", "c,s,d").y) == 3


@pytest.mark.parametrize("seed", range(30))
def test_a_frame_is_read_back_however_it_is_quoted(load, seed):
    pick = random.Random(seed)
    words = pick.sample(["pale, matt", "mid", "dark red", "x;y", "A/5 21", "None", None], 4)
    frame = pd.DataFrame(
        {
            "size": [None, *(round(pick.uniform(0, 9), 2) for _ in range(15))],
            "shade": pick.sample(words * 4, 16),
            "class": ["keep", "toss"] * 8,
        }
    )
    separator, quote, marker = map(pick.choice, (",;\t", "\"'", ["", "?", "NA", "nan"]))
    quoting = pick.choice([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC])
    text = frame.to_csv(index=False, sep=separator, quotechar=quote, quoting=quoting, na_rep="@")
    dataset = load(text.replace(f"{quote}@{quote}", "@").replace("@", marker))
    pd.testing.assert_frame_equal(dataset.frame().astype(frame.dtypes[:2]), frame.iloc[:, :2])
