"""CSV, xlsx and Parquet in the forms that people save them in."""

import zipfile

import numpy as np
import pandas as pd
import pytest

from brainbench.data.api import load_dataset
from brainbench.errors import InputError

FRAME = pd.DataFrame(
    {
        "width": [1.25, None, 3.5, 1234.5] * 3,
        "shade": ["pâle", "dark", None, "dark"] * 3,
        "made": pd.to_datetime(["1970-01-02"] * 12),
        "verdict": ["toss", "keep"] * 6,
    }
)
DAY = 86_400_000
EXPECTED = [[1.25, 0, DAY], [np.nan, 1, DAY], [3.5, np.nan, DAY], [1234.5, 1, DAY]] * 3


def with_cover_sheet(path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Parts"]}).to_excel(book, sheet_name="About")
        FRAME.to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=2)


def with_text_numbers(path):
    FRAME.assign(width=["1,25", None, 3.5, "1.234,5"] * 3).to_excel(path, index=False)


def with_title_and_totals(path):
    text = f"Parts\nExported,today\n\n{FRAME.to_csv(index=False)}Total,,,\n\nSource: the lab\n"
    path.write_text(text, "utf-8")


SAVERS = {
    "plain.csv": lambda path: FRAME.to_csv(path, index=False),
    "index.csv.gz": FRAME.to_csv,
    "zipped.csv.zip": lambda path: FRAME.to_csv(path, index=False),
    "wide.tsv": lambda path: FRAME.to_csv(path, sep="\t", index=False, encoding="utf-16"),
    "german.csv": lambda path: FRAME.to_csv(path, sep=";", decimal=",", encoding="cp1252"),
    "spaces.data": lambda path: FRAME.to_csv(path, sep=" ", na_rep="?", header=False, index=False),
    "report.csv": with_title_and_totals,
    "index.xlsx": FRAME.to_excel,
    "cover.xlsx": with_cover_sheet,
    "text.xlsx": with_text_numbers,
    "plain.parquet": FRAME.to_parquet,
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_form_gives_the_same_data(tmp_path, name):
    SAVERS[name](tmp_path / name)
    dataset = load_dataset(tmp_path / name)
    np.testing.assert_array_equal(dataset.X, EXPECTED)
    assert dataset.attributes[1].values == ("pâle", "dark")
    assert (dataset.classes, dataset.y.tolist()) == (("toss", "keep"), [0, 1] * 6)
    assert dataset.name == name.partition(".")[0]


def load_column(folder, cells, **options):
    rows = "".join(f"{cell};{'ab'[at % 2]}\n" for at, cell in enumerate(cells))
    (folder / "data.csv").write_text(f"x;class\n{rows}", "utf-8")
    return load_dataset(folder / "data.csv", **options).X[:, 0].tolist()


@pytest.mark.parametrize(
    ("cells", "options", "numbers"),
    [
        (["$1,200.50", "($3.00)"], {}, [1200.5, -3]),
        (["12,5 %", "−3 %"], {}, [12.5, -3]),
        (["1,234", "2,500"], {"decimal": ","}, [1.234, 2.5]),
        (["1,234", "2,500"], {"decimal": "."}, [1234, 2500]),
        (["02/01/1970", "13/01/1970"], {}, [DAY, 12 * DAY]),
        (["01/02/1970", "01/13/1970"], {}, [DAY, 12 * DAY]),
        (["30", "4"], {"nominal": ["x"]}, [1, 0]),
        (["caf\u00e9", "cafe\u0301"], {}, [0, 0]),
        (["2", "3", "4", "5more"], {}, [0, 1, 2, 3]),
    ],
)
def test_reads_a_column(tmp_path, cells, options, numbers):
    assert load_column(tmp_path, cells, **options) == numbers


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["1,234", "2,500"], "line 2.*`decimal`"),
        (["01/02/2024", "03/04/2024"], "line 2.*2024-12-31"),
        (["12%", "0.5"], "line 3.*unit"),
        (["1", '"2', "3"], "line 3.*quote"),
        (["1.5", "1e999"], "line 3.*finite"),
    ],
)
def test_refuses_a_doubtful_column(tmp_path, cells, words):
    with pytest.raises(InputError, match=words):
        load_column(tmp_path, cells)


def test_a_choice_of_members_or_sheets_is_the_users(tmp_path):
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        archive.writestr("a.csv", FRAME.to_csv())
        archive.writestr("b.csv", FRAME[:10].to_csv())
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        FRAME.to_excel(book, sheet_name="a.csv")
        FRAME[:10].to_excel(book, sheet_name="b.csv")
    for name, key in ("two.zip", "member"), ("two.xlsx", "sheet"):
        with pytest.raises(InputError, match=f"`{key}`"):
            load_dataset(tmp_path / name)
        assert len(load_dataset(tmp_path / name, **{key: "b.csv"}).y) == 10


@pytest.mark.parametrize("name", ["bad.xlsx", "bad.parquet", "bad.arff", "bad.csv"])
def test_a_damaged_file_is_bad_input(tmp_path, name):
    (tmp_path / name).write_bytes(bytes(range(256)) * 4)
    with pytest.raises(InputError, match=name):
        load_dataset(tmp_path / name)
