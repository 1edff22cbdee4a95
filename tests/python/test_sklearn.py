"""The estimators for scikit-learn, and what `train` and `predict` make of a data frame's types."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, load_wine
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import spikewalk
from spikewalk.sklearn import RandomNeuralClassifier, RandomNeuralRegressor

# One small net and a short search keep the many fits quick.
QUICK = {"hidden": 4, "iterations": 8, "validation": 0, "threads": 1}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", [RandomNeuralClassifier, RandomNeuralRegressor])
def test_an_estimator_keeps_the_conventions(kind):
    check_estimator(kind(**QUICK))


def test_the_default_classifier_on_a_data_frame_with_gaps():
    X, y = load_wine(return_X_y=True, as_frame=True)
    X = X.mask(np.random.default_rng(1).random(X.shape) < 0.03)
    X, test, y, labels = train_test_split(X, np.array(["b", "NA", "a"])[y], random_state=1)
    model = pickle.loads(pickle.dumps(RandomNeuralClassifier().fit(X, y)))
    assert model.score(test, labels) > 0.9
    assert model.predict_proba(test)[model.classes_ == labels[:, None]].mean() > 0.8
    assert "alcohol" in model.net_.parameters and "missing cells" in " ".join(model.net_.summary.notes)


def test_a_grid_search_over_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), RandomNeuralRegressor(iterations=10))
    search = GridSearchCV(pipeline, {"randomneuralregressor__hidden": [0, (4, 3)]}, cv=2)
    search.fit(*load_diabetes(return_X_y=True))
    # Least squares explains a little under half of the variance.
    assert search.best_score_ > 0.4 and len(set(search.cv_results_["mean_test_score"])) == 2


@pytest.mark.parametrize("labels", [[7, -2], [0.5, 2.25], [False, True], ["1", "2"], ["007", "oat"]], ids=str)
def test_labels_come_back_in_their_own_type(labels):
    data = pd.DataFrame({"x": [0, 1, 8, 9], "y": [labels[0]] * 2 + [labels[1]] * 2})
    net = spikewalk.parse(spikewalk.train(data, target="y", classes=True, iterations=10).to_toml())
    rows = net.predict(data).to_pandas()
    pd.testing.assert_series_equal(rows.theory, data.y, check_names=False)
    pd.testing.assert_series_equal(rows.actual, data.y, check_names=False)


def test_a_number_stays_a_number_beside_a_class():
    data = {"x": [0, 1, 8, 9], "side": ["left", "left", "right", "right"], "y": [0.5, 1.5, 8.5, 9.5]}
    rows = spikewalk.train(data, target=["side", "y"]).predict(data, probabilities=True).to_pandas()
    assert rows.theory[:2].tolist() == ["left", pytest.approx(0.5, abs=0.1)]
    assert rows["p(side=left)"][0] > 0.9 and np.isnan(rows["p(side=left)"][1])


@pytest.mark.parametrize("order", "CF")
def test_an_estimator_gives_what_its_net_does_on_many_rows(order):
    random = np.random.default_rng(1)
    X = np.asarray(random.normal(size=(1300, 3)), order=order)
    y = (X[:, 0] > 0).astype(int) + (X[:, 1] > 0)
    X[::9, 2] = np.nan
    model = RandomNeuralClassifier(4, iterations=3).fit(X[:100], y[:100])
    rows = model.net_.predict({f"x{at}": X[:, at] for at in range(3)}, probabilities=True)
    with pytest.warns(UserWarning):
        rows = rows.to_pandas()
    assert (model.predict(X) == rows["theory"]).all()
    assert (model.predict_proba(X) == rows.filter(like="p(").to_numpy()).all()
