import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from brainbench.errors import InputError
from brainbench.models.brain.mesh.estimator import Mesh
from brainbench.models.brain.mesh.pixel_subnets import PixelSubnets
from brainbench.models.brain.mesh.regressor import MeshRegressor
from tests.models import naive_mesh
from tests.synthetic import make_dataset

# Records 1 to 10 of Ahmad et al., "Rethinking the Artificial Neural Networks", Appendix A.
INSULIN = pd.DataFrame(
    {
        "day": [1, 1, 2, 2, 3, 3, 4, 4, 5, 5],
        "hour": [8, 18, 10, 17, 7, 16, 10, 17, 8, 18],
        "dose": [13, 32, 12, 30, 14, 32, 12, 34, 12, 32],
    }
)
SIXTH_OF_JUNE = pd.DataFrame({"day": [6, 6], "hour": [11, 17]})


def table(blocks, title):
    (found,) = (block for block in blocks if getattr(block, "title", None) == title)
    return found.rows


@pytest.mark.parametrize(("bias", "doses"), [(0, [12, 33]), (2, [14, 35])])
def test_the_papers_insulin_doses(bias, doses):
    mesh = MeshRegressor(bias=bias).fit(INSULIN[["day", "hour"]], INSULIN["dose"])
    assert mesh.predict(SIXTH_OF_JUNE).tolist() == doses


def test_the_papers_iris_subnets():
    summary, subnets = Mesh().fit(*load_iris(return_X_y=True)).explain()
    assert [row[1] for row in subnets.rows] == [35, 23, 43, 22]
    assert "the class's subnet has 3." in summary


@pytest.mark.parametrize(("record", "species"), [(35, "setosa"), (94, "versicolor")])
def test_the_papers_iris_records_win_all_four_anchors(record, species):
    iris = load_iris()
    others = np.arange(150) != record - 1
    mesh = Mesh().fit(iris.data[others], iris.target_names[iris.target[others]])
    assert [row[-1] for row in table(mesh.explain(iris.data[~others]), "Anchors")] == [species] * 4
    assert mesh.predict(iris.data[~others]) == [species]


def test_a_link_that_recurs_weighs_three_quarters():
    mesh = Mesh().fit(INSULIN[["hour"]], INSULIN["dose"])
    assert table(mesh.explain(), "Subnets") == [("hour", 6, "10 → 12", 2, "0.75")]


def test_the_papers_longer_line_is_a_line_and_not_a_dotted_one():
    line, dotted, longer = [1] * 10 + [0, 0], [1, 0] * 5 + [0, 0], [1] * 12
    model = make_pipeline(PixelSubnets(image_shape=(12, 1)), Mesh())
    assert model.fit([line, dotted], ["line", "dotted"]).predict([longer]) == ["line"]


def test_pixel_subnets_count_ink_and_each_direction():
    image = [[9, 9, 9, 0], [0, 9, 1, 9], [0, 9, 0, 9]]
    counts = PixelSubnets((3, 4), threshold=1).fit_transform(np.reshape(image, (1, -1)))
    assert counts.tolist() == [[7, 2, 3, 2, 1]]
    with pytest.raises(InputError, match="12 pixels"):
        PixelSubnets((3, 4)).fit(np.zeros((1, 10)))


def mixed_data(seed):
    dataset = make_dataset(rows=110, seed=seed)
    dataset.X[np.random.default_rng(seed).random(110) < 0.9, 0] = 0  # a sparse column
    dataset.X[-1] = np.nan
    dataset.X[-2, 1:] = np.nan
    return dataset


@pytest.mark.parametrize("votes", ["plurality", "shares"])
@pytest.mark.parametrize("depth", [1, 2, 3, 1000])
def test_classes_agree_with_a_scan_of_the_rows(votes, depth):
    dataset = mixed_data(depth)
    X, y, nominal = dataset.X[:90], dataset.y[:90], dataset.levels > 0
    mesh = Mesh(votes, depth)
    found = mesh.learner.predict(
        mesh.learner.fit(dataset, np.arange(90), 0), dataset.X[85:]
    ).probabilities
    expected = [
        naive_mesh.probabilities(X, y, nominal, 4, query, votes, depth) for query in dataset.X[85:]
    ]
    np.testing.assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize("votes", ["plurality", "shares"])
@pytest.mark.parametrize("depth", [1, 3])
def test_numbers_agree_with_a_scan_of_the_rows(votes, depth):
    dataset = mixed_data(depth)
    X, y, nominal = dataset.X[:90], np.random.default_rng(0).integers(12, size=90), dataset.levels
    mesh = MeshRegressor(votes, depth).fit(dataset.frame(X), y)
    expected = [naive_mesh.number(X, y, nominal, query, votes, depth) for query in dataset.X[85:]]
    np.testing.assert_allclose(mesh.predict(dataset.frame(dataset.X[85:])), expected)


def test_equally_near_decimals_are_pooled():
    assert Mesh().fit([[3.0], [3.2]], [0, 1]).predict_proba([[3.1]]).tolist() == [[0.5, 0.5]]


@pytest.mark.parametrize("kind", [Mesh, MeshRegressor])
def test_rows_stored_in_batches_answer_as_rows_stored_at_once(kind):
    dataset = make_dataset()
    X = dataset.frame().astype({"word1": object}).sort_values("word1")  # new values keep coming
    y = dataset.y[X.index]
    grown = kind().partial_fit(X[:5], y[:5], **({"classes": [0, 1, 2]} if kind is Mesh else {}))
    for start in range(5, 100, 19):
        grown.partial_fit(X[start : start + 19], y[start : start + 19])
        if start % 2:
            grown.predict(X[:1])
    whole = kind().fit(X[:100], y[:100])
    answer = getattr(kind, "predict_proba", kind.predict)
    np.testing.assert_array_equal(answer(grown, X), answer(whole, X))


def test_partial_fit_refuses_a_class_that_was_not_named():
    mesh = Mesh().partial_fit([[1], [2]], ["a", "b"])
    with pytest.raises(InputError, match=r"'c'.*first call"):
        mesh.partial_fit([[3]], ["c"])


@pytest.mark.parametrize("estimator", [MeshRegressor(), PixelSubnets()], ids=str)
def test_is_a_scikit_learn_estimator(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
