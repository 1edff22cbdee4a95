"""Measures `train` and `predict` beside scikit-learn's multilayer perceptrons (MLP), and beside rnnsim.

Usage: python benches/train.py [PART...], after `pip install ".[sklearn]" river scikit-lego rnnsim`. The parts
are tables, speed, growth, spikes and rnnsim; by default all run. River and scikit-lego only supply data.
Times are CPU seconds on one thread.
"""

import io
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import chdir, redirect_stdout
from resource import RUSAGE_CHILDREN, getrusage
from statistics import median
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import KFold, train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import spikewalk
from spikewalk.sklearn import RandomNeuralClassifier, RandomNeuralRegressor


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """The result of some work, and the CPU seconds that it and its child processes took."""

    def clock() -> float:
        return process_time() + sum(getrusage(RUSAGE_CHILDREN)[:2])

    start = clock()
    return work(*arguments), clock() - start


def rivals(has_classes: bool) -> dict[str, Any]:
    """Both at their defaults. The MLP gets scaled inputs and targets, which spikewalk does not need."""
    regressor = TransformedTargetRegressor(MLPRegressor(random_state=0), transformer=StandardScaler())
    return {
        "spikewalk": (RandomNeuralClassifier if has_classes else RandomNeuralRegressor)(threads=1),
        "MLP": make_pipeline(StandardScaler(), MLPClassifier(random_state=0) if has_classes else regressor),
    }


def all_tables() -> Iterator[tuple[str, Any, Any, bool]]:
    """The name, inputs and targets of each table, and whether the targets are classes."""
    from river.datasets import ImageSegments, Phishing
    from sklego.datasets import load_abalone, load_chicken

    yield "digits", *datasets.load_digits(return_X_y=True), True
    yield "wine", *datasets.load_wine(return_X_y=True), True
    yield "breast cancer", *datasets.load_breast_cancer(return_X_y=True), True
    yield "diabetes", *datasets.load_diabetes(return_X_y=True), False
    shells = pd.get_dummies(load_abalone(as_frame=True), dtype=float)
    yield "abalone", shells.drop(columns="rings").to_numpy(), shells.rings.to_numpy(float), False
    # The tables from phishing on were first scored after the defaults had been chosen.
    for name, table in (("image segments", ImageSegments()), ("phishing", Phishing())):
        rows, classes = zip(*table, strict=True)
        yield name, pd.DataFrame(rows).to_numpy(), np.array(classes), True
    chicks = load_chicken(as_frame=True)
    yield "chick weights", chicks.drop(columns="weight").to_numpy(float), chicks.weight.to_numpy(float), False


def tables() -> None:
    """The mean score and training time over five folds: accuracy for classes, and else R²."""
    for name, X, y, has_classes in all_tables():
        results = []
        for training, test in KFold(5, shuffle=True, random_state=0).split(X):
            for rival, model in rivals(has_classes).items():
                fitted, seconds = timed(model.fit, X[training], y[training])
                results.append((rival, fitted.score(X[test], y[test]), seconds))
        means = pd.DataFrame(results).groupby(0, sort=False).mean()
        print(f"{name}:", "; ".join(f"{rival} {a:.1%} in {b:.2f} s" for rival, a, b in means.itertuples()))


def speed() -> None:
    """Predicting 100,000 digits: the median of seven tries, in which the ways take turns."""
    X, y = datasets.load_digits(return_X_y=True)
    X, _, y, _ = train_test_split(X, y, test_size=0.2, random_state=0)
    ours, theirs = (clone(model).fit(X, y) for model in rivals(has_classes=True).values())
    many = X[np.random.default_rng(0).integers(len(X), size=100_000)]
    frame = pd.DataFrame(many).add_prefix("x")
    arguments = "predict net.toml --data many.csv --threads 1 -o out.csv"
    command = [sys.executable, "-m", "spikewalk", *arguments.split()]
    ways: dict[str, Callable[[], object]] = {
        "the classifier": lambda: ours.predict(many),
        "the MLP": lambda: theirs.predict(many),
        "Scenario.predict": lambda: ours.net_.predict(frame, threads=1).to_pandas(),
        "the command, with its files": lambda: subprocess.run(command, check=True, capture_output=True),
    }
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        ours.net_.save("net.toml")
        frame.astype(int).to_csv("many.csv", index=False)
        tries = [[timed(way)[1] for way in ways.values()] for _ in range(7)]
    for name, seconds in zip(ways, zip(*tries, strict=True), strict=True):
        print(f"100,000 digits by {name}: {median(seconds):.3f} s")


def growth() -> None:
    """A smooth function of four columns with a little noise, at two sizes, scored on the same new rows."""

    def sample(rows: int, seed: int) -> tuple[Any, Any]:
        random = np.random.default_rng(seed)
        a, b, c, d = random.random((4, rows))
        return np.c_[a, b, c, d], np.sin(3 * a) * b + c**2 - d / 2 + random.normal(0, 0.02, rows)

    for rows in (10_000, 100_000):
        for rival, model in rivals(has_classes=False).items():
            fitted, seconds = timed(model.fit, *sample(rows, seed=1))
            print(f"{rows} rows, {rival}: R² {fitted.score(*sample(20_000, seed=2)):.4f} in {seconds:.2f} s")


def spikes() -> None:
    """The net for the digits, simulated on each held-out row."""
    training, test = train_test_split(
        datasets.load_digits(as_frame=True).frame, test_size=0.2, random_state=0
    )
    net = spikewalk.train(training, target="target", classes=True, holdout=0)
    print("validate:", net.validate(seed=1).verdict)
    rows, seconds = timed(lambda: net.predict(test, spikes=True, precision=0.02, seed=1).to_pandas())
    clear = rows[~rows.note.fillna("").str.contains("too close")]
    print(f"{len(clear)} of {len(rows)} are not too close to call, after {seconds / len(rows):.2f} s each")
    for name, own in (("those", clear), ("all", rows)):
        print(f"spikes give the theory's class on {np.mean(own.estimate == own.theory):.1%} of {name}")


def rnnsim() -> None:
    """Fisher's iris flowers, split as in the example of rnnsim, another trainer of random neural networks."""
    from rnnsim.model import SequentialRNN

    X, test, y, classes = train_test_split(
        *datasets.load_iris(return_X_y=True), test_size=0.33, random_state=42
    )
    np.random.seed(0)
    rival, low, span = SequentialRNN([4, 9, 3]), X.min(axis=0), np.ptp(X, axis=0)
    rival.compile()
    with redirect_stdout(io.StringIO()):
        _, seconds = timed(lambda: rival.fit(((X - low) / span, np.eye(3)[y]), epochs=50, metrics="acc"))
    guesses = rival.rnn.predict((test - low) / span).argmax(axis=1)
    print(f"iris, rnnsim: {np.mean(guesses == classes):.0%} in {seconds:.2f} s")
    fitted, seconds = timed(RandomNeuralClassifier(threads=1).fit, X, y)
    print(f"iris, spikewalk: {fitted.score(test, classes):.0%} in {seconds:.2f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (tables, speed, growth, spikes, rnnsim)}
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for name in sys.argv[1:] or parts:
            parts[name]()
