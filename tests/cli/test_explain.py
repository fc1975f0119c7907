import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.image import imread
from sklearn.datasets import load_digits

from brainbench.cli import main
from brainbench.files import shipped_folder
from brainbench.models import BUILT_IN

DATASETS = shipped_folder() / "datasets"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")


def explain(*arguments, status=0):
    result = CliRunner().invoke(main, ["explain", *map(str, arguments)], color=True)
    assert result.exit_code == status, result.output
    return result.output


@pytest.mark.parametrize("model", BUILT_IN)
def test_every_model_explains_a_mixed_row_with_gaps(model, tmp_path):
    text = explain(model, DATASETS / "labor.arff", "--row", 2)
    assert f"What {model} learned from 56 rows of labor" in text
    assert "The model says" in text
    assert not list(tmp_path.iterdir())


def test_the_row_is_held_out(tmp_path):
    (tmp_path / "odd.csv").write_text("size,kind\n1,a\n2,a\n3,b\n4,a\n9,b\n2.2,?\n")
    assert "The model says a. The data says b." in explain("mesh", "odd.csv", "--row", 3)
    assert "The model says a. The data gives no class." in explain("mesh", "odd.csv", "--row", 6)
    assert "from 5 rows" in explain("mesh", "odd.csv")


def test_target_drop_and_parameters_reach_the_model():
    text = explain(
        *("mesh", DATASETS / "vote.arff", "--row", 1, "--target", "crime"),
        *("--drop", "immigration", "--param", "votes=shares"),
    )
    assert "immigration" not in text
    assert "The model says y." in text
    assert "y 0." in text  # a share, where the default gives the winner alone


def test_the_same_command_gives_the_same_text():
    command = "implicit_memory", DATASETS / "iris.arff", "--row", 71
    assert explain(*command) == explain(*command) != explain(*command, "--param", "random_state=2")


def test_completions_are_saved_as_a_picture(tmp_path):
    X, y = load_digits(n_class=2, return_X_y=True)
    header = ",".join([*(f"p{index}" for index in range(64)), "digit"])
    np.savetxt("digits.csv", np.column_stack([X, y]), "%d", ",", header=header, comments="")
    parameters = "--param", "image_shape=[8, 8]", "--param", "steps=20"
    text = explain("implicit_memory", "digits.csv", "--row", 1, "--out", "drawn", *parameters)
    (picture,) = (tmp_path / "drawn").iterdir()
    assert picture.name in text
    assert imread(picture).std() > 0.1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["mash"], "Did you mean 'mesh'?"),
        (["mesh", "--row", 151], "iris has 150 rows"),
        (["mesh", "--row", 0], "--row"),
        (["mesh", "--param", "depth"], "KEY=VALUE"),
        (["mesh", "--param", "dept=2"], "Did you mean 'depth'?"),
        (["mesh", "--param", "depth=0"], "greater than or equal to 1"),
        (["mesh", "--param", "depth=[1"], "as in a config"),
        (["implicit_memory", "--param", "image_shape=[3, 3]"], "4 attributes"),
    ],
)
def test_bad_input_is_refused(arguments, words):
    assert words in explain(arguments[0], DATASETS / "iris.arff", *arguments[1:], status=2)
