"""A classifier and a regressor for scikit-learn, which train a layered Gelenbe net as `spikewalk.train` does.

This module needs the extra `spikewalk[sklearn]`.
"""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral
from typing import Any, Self

import numpy
from numpy.typing import ArrayLike, NDArray

from ._design import Design, learn
from ._native import Predictor

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import Tags, check_random_state
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    advice = 'spikewalk.sklearn needs scikit-learn 1.6 or later: pip install "spikewalk[sklearn]"'
    raise ImportError(advice) from error

__all__ = ["RandomNeuralClassifier", "RandomNeuralRegressor"]

_INPUTS = {"dtype": numpy.float64, "ensure_all_finite": "allow-nan"}
"""What `validate_data` is to make of X. NaN marks a missing cell."""

_PREDICTED_ROWS = 2000
"""The rows that are predicted at a time. Their copies then stay in the processor's cache."""


class _RandomNeuralNetwork(BaseEstimator):
    """What the two estimators share. The keywords are the flags of `spikewalk train`."""

    net_: Design

    def __init__(
        self,
        hidden: Iterable[int] | int | None = None,
        *,
        validation: float | None = None,
        max_load: float | None = None,
        iterations: int | None = None,
        starts: int | None = None,
        random_state: int | numpy.random.RandomState | None = 0,
        threads: int | None = None,
    ) -> None:
        self.hidden = hidden
        self.validation = validation
        self.max_load = max_load
        self.iterations = iterations
        self.starts = starts
        self.random_state = random_state
        self.threads = threads

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _names(self) -> list[str]:
        """The names that the columns of X had in `fit`, or else x0, x1, …."""
        return list(getattr(self, "feature_names_in_", (f"x{index}" for index in range(self.n_features_in_))))

    def _train(self, X: NDArray[numpy.float64], targets: Mapping[str, Any], *, classes: bool) -> Self:
        table = dict(zip(self._names(), numpy.ascontiguousarray(X.T), strict=True))
        suffix = ""
        while any(name + suffix in table for name in targets):
            suffix += "_"
        targets = {name + suffix: column for name, column in targets.items()}

        options = self.get_params()
        seed = options.pop("random_state")
        options["seed"] = seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1)
        options |= {"target": list(targets), "classes": classes, "holdout": 0.0}
        self.net_ = learn(table | targets, None, options)
        self.n_iter_: int = self.net_.summary.iterations
        return self

    def _predict(self, X: ArrayLike, *, probabilities: bool = False) -> NDArray[Any]:
        """For each row of X, the `theory` of `Scenario.predict` for each target, or the probabilities."""
        check_is_fitted(self, "net_")
        inputs = validate_data(self, X, reset=False, **_INPUTS)
        predictor = Predictor(self.net_._native, self._names())

        def answer(start: int) -> bytearray:
            rows = numpy.require(inputs[start : start + _PREDICTED_ROWS], requirements=["C", "ALIGNED"])
            return predictor.values(rows, probabilities)

        with ThreadPoolExecutor(self.threads or os.cpu_count()) as pool:
            parts = pool.map(answer, range(0, len(inputs), _PREDICTED_ROWS))
            return numpy.frombuffer(bytearray().join(parts)).reshape(len(inputs), -1)


class RandomNeuralClassifier(ClassifierMixin, _RandomNeuralNetwork):
    """A classifier that is a Gelenbe net, and so can be run as spikes.

    The inputs need no scaling, and may hold NaN. By default the net's size and the length of its training
    are chosen by cross-validation on the rows that `fit` is given.

    Parameters
    ----------
    hidden : int or sequence of int, optional
        The sizes of the hidden layers, or 0 for none.
    validation : float, optional
        The share of the rows by which a trial is judged, or 0 to fit all rows as closely as possible.
    max_load : float, optional
        The highest q of any neuron.
    iterations : int, optional
        The most steps of the search.
    starts : int, optional
        The number of random starts, of which the best is kept.
    random_state : int, RandomState or None, default 0
        The seed of the folds and the starting weights.
    threads : int, optional
        The worker threads, which never change a result. By default, one for each core.

    Attributes
    ----------
    net_ : spikewalk.Design
        The trained scenario. Its class number k stands for `classes_[k]`, and its `summary` has any notes.
    classes_ : ndarray
        The labels, in order.
    n_iter_ : int
        The steps of the search.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn the classes `y` of the rows of `X`."""
        inputs, labels = validate_data(self, X, y, ensure_min_samples=2, **_INPUTS)
        check_classification_targets(labels)
        self.classes_, indices = numpy.unique(labels, return_inverse=True)
        return self._train(inputs, {"y": indices}, classes=True)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The most probable class of each row."""
        indices = self._predict(X).ravel().astype(int)
        return numpy.take(self.classes_, indices)

    def predict_proba(self, X: ArrayLike) -> NDArray[numpy.float64]:
        """For each row, the probability of each of the `classes_`."""
        return self._predict(X, probabilities=True)


class RandomNeuralRegressor(RegressorMixin, _RandomNeuralNetwork):
    """A regressor that is a Gelenbe net, and so can be run as spikes.

    Neither the inputs nor the targets need scaling, and the inputs may hold NaN. The parameters are those of
    `RandomNeuralClassifier`.

    Attributes
    ----------
    net_ : spikewalk.Design
        The trained scenario. Its output is `y`, or for several targets `y0`, `y1`, ….
    n_iter_ : int
        The steps of the search.
    """

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn the numbers `y`, which may have several columns, for the rows of `X`."""
        inputs, numbers = validate_data(self, X, y, ensure_min_samples=2, multi_output=True, **_INPUTS)
        numbers = numpy.asarray(numbers, dtype=numpy.float64)
        self._target_shape = numbers.shape[1:]
        targets = (
            {f"y{k}": column for k, column in enumerate(numbers.T)} if self._target_shape else {"y": numbers}
        )
        return self._train(inputs, targets, classes=False)

    def predict(self, X: ArrayLike) -> NDArray[numpy.float64]:
        """The number, or the numbers, for each row."""
        return self._predict(X).reshape(-1, *self._target_shape)
