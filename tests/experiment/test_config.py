"""Bad configs get one message that names the line and the way out."""

import numpy as np
import pytest

from brainbench.data.dataset import Attribute, Dataset
from brainbench.experiment.conditions.noise import NoiseSweep
from brainbench.experiment.config import load_config, make_config
from brainbench.models import BUILT_IN
from brainbench.models.filters import FILTERS
from tests.studies import IRIS, invoke

START = f"datasets: ['{IRIS}']\n"
GOOD = f"{START}models: [zero_r]\n"
BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "needs the keys"),
        (START, "models: this is missing"),
        (f"{START}modles: [j48]", "line 2: modles: there is no such key. Did you mean 'models'"),
        (f"{START}models:\n- zero_r\n- j84", "line 4: models: j84: there is no such model"),
        (f"{START}models: [{{model: knn, params: {{widen_range: true}}}}]", "'widen_ranges'"),
        (f"{START}models: [{{model: knn, grid: {{widen_ranges: [7]}}}}]", "'widen_ranges' is 7"),
        (f"{START}models: [{{model: sklearn.svm.SVC, params: {{gama: 1}}}}]", "mean 'gamma'"),
        (f"{START}models: [sklearn.svm.SVR]", "not a classifier"),
        (f"{START}models: [gone.py:Mine]", "no file"),
        (f"{START}models: [zero_r, zero_r]", "two models are named"),
        (f"{START}models:\n\t- zero_r", "line 3: not valid YAML: it holds a tab"),
        ("datasets:\n- *.arff", "line 2: not valid YAML: a value starts with *"),
        ("datasets: [{path: a.csv, targte: b}]\nmodels: j48", "Did you mean 'target'"),
        (f"{GOOD}folds: 1", "line 3: folds: 1 will not do"),
        (f"{GOOD}folds: 151", "iris has 150 rows"),
        (f"{GOOD}repeats: true", "should be a number"),
        (f"{GOOD}repeats: 1000000", "limited to"),
        (f"{GOOD}models: [j48]", "line 3: not valid YAML: the key 'models' is given twice"),
        (f"{GOOD}stats: {{control: zeror}}", "Did you mean 'zero_r'"),
        (f"{GOOD}skip: [{{model: zero_r, datasets: [irs]}}]", "Did you mean 'iris'"),
        (f"{GOOD}noise: {{kind: rotation, levels: [9], image_shape: [3, 3]}}", "3 × 3"),
        (f"{GOOD}---\n", "line 3: not valid YAML: --- starts a second document"),
        (f"{GOOD}seed: !!bool x", "not valid YAML"),
        (f"```yaml\n{GOOD}```", "line 1: not valid YAML: a value starts with `. Remove"),
        (BOMB, "limited to"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_bad_config(tmp_path, text, words):
    (tmp_path / "study.yaml").write_text(text)
    result = invoke("run", tmp_path / "study.yaml", "--out", tmp_path / "out")
    assert result.exit_code == 2
    assert words in result.stderr
    assert "study.yaml" in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_config_as_people_type_it(tmp_path, encoding):
    text = (
        "# études\r\ndatasets: {path: café.csv, name: 2024-01-01, target: no, drop: id}\r\n"
        "models: {model: svm, params: {gamma: 1e-3}}\r\nseed: 010\r\nskip:\r\n"
    )
    (tmp_path / "study.yaml").write_bytes(text.encode(encoding))
    config = load_config(tmp_path / "study.yaml")
    (data,) = config.datasets
    assert (data.path, data.name, data.target, data.drop) == (
        "café.csv",
        "2024-01-01",
        "no",
        ("id",),
    )
    assert (config.models[0].params, config.seed) == ({"gamma": 0.001}, 10)


def test_pasted_spaces_empty_keys_and_lists_of_one(tmp_path):
    text = (
        "datasets:\n  - {path: a.csv, nominal: zip, drop: }\nmodels:\n  - model: j48\n    params:"
    )
    (tmp_path / "study.yaml").write_text(text.replace(" ", "\xa0"), "utf-8")
    config = load_config(tmp_path / "study.yaml")
    (data,), (model,) = config.datasets, config.models
    assert (data.path, data.nominal, data.drop) == ("a.csv", ("zip",), ())
    assert (model.model, model.params) == ("j48", {})


def test_a_space_after_openml():
    (data,) = make_config({"datasets": [{"openml": 61}], "models": "j48"}).datasets
    assert data.path == "openml:61"


def test_an_error_cannot_steer_the_terminal(tmp_path):
    (tmp_path / "study.yaml").write_text(f'{GOOD}"\\e]0;title\\a": 1')
    assert r"\x1b]0;title\x07: there is no" in invoke("run", tmp_path / "study.yaml").stderr


def test_the_accuracy_gate_covers_every_built_in_model_and_filter():
    entries = [*load_config("quick").models, *load_config("extended").models]
    assert {entry.model for entry in entries} == set(BUILT_IN)
    assert {each.filter for entry in entries for each in entry.filters} >= FILTERS.keys() - {
        "weka_seed"
    }


def noisy(X, declared, rows=None, **noise):
    attributes = tuple(Attribute("", tuple(map(str, range(n))) or None) for n in declared)
    dataset = Dataset("", np.array(X, float), np.zeros(len(X), int), attributes, Attribute(""))
    (condition,) = NoiseSweep(**noise).conditions()
    return condition.test_values(dataset, np.array(rows or range(len(X))), seed=3)


@pytest.mark.parametrize("rows", [[0, 1], [2], [0, 1, 2]])
def test_a_replaced_value_comes_from_another_row(rows):
    X = np.repeat(np.arange(3)[:, None], 50, axis=1)
    replaced = noisy(X, [0] * 50, rows, kind="replace", levels=[1])
    assert (replaced != X[rows]).all()


def test_added_noise_spares_nominal_and_missing_values():
    X = noisy([[5, 1, np.nan]] * 2000, [0, 2, 0], kind="uniform", levels=[4], clip=[2, 100])
    assert (X[:, 0].min(), round(X[:, 0].max(), 1)) == (2, 9)
    assert (X[:, 1] == 1).all()
    assert np.isnan(X[:, 2]).all()
    assert noisy([[5]] * 4000, [0], kind="gaussian", levels=[2]).std() == pytest.approx(2, abs=0.1)


def test_replacing_and_rotating():
    column = np.arange(4000)[:, None]
    replaced = noisy(column, [4000], kind="replace", levels=[0.3])
    assert (replaced != column).mean() == pytest.approx(0.3, abs=0.03)
    turned = noisy([range(9)], [0] * 9, kind="rotation", levels=[90], image_shape=[3, 3])
    np.testing.assert_allclose(turned[0], np.rot90(np.arange(9).reshape(3, 3)).ravel())
