"""Gelenbe nets from a matrix of weights or from a networkx graph."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from ._native import ScenarioError
from ._scenario import Scenario, build
from ._tables import Coded


def from_matrix(
    weights: Any, *, names: Iterable[object] | None = None, share: float | str | None = None, **keys: Any
) -> Scenario:
    """A net from a square matrix, dense or sparse. Rows are sources, and a negative weight inhibits.

    A neuron's synapses split `share` of its spikes by weight. Without `share` the weights are probabilities,
    or are what `wiring={"rate": 1}` says. `parameters`, `run`, `outputs` and the like are as in `build`. Any
    other keyword, such as `rate` or `population`, is a key of the neurons: one value, or one for each.
    The neurons are numbered from 0, unless there are `names` or the matrix is a data frame.
    """
    import numpy

    if hasattr(weights, "columns") and hasattr(weights, "index"):
        labels = list(weights.columns)
        if Counter(weights.index) == Counter(labels):
            weights = weights.loc[labels]
        elif len(weights) == len(labels) and list(weights.index) != list(range(len(labels))):
            raise ScenarioError("the rows and the columns of `weights` have different names; make them alike")
        names = labels if names is None else names
    is_sparse = hasattr(weights, "tocsr")
    matrix: Any = weights if is_sparse else numpy.asarray(weights)
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ScenarioError(f"`weights` has the shape {matrix.shape}; give a square matrix")
    if matrix.dtype.kind not in "biuf":
        raise ScenarioError(f"`weights` holds values of type {matrix.dtype}; give real numbers")
    if is_sparse:
        # Entries that are stored for one place add up, as they do in SciPy.
        matrix = matrix.tocsr(copy=True)
        matrix.sum_duplicates()
        matrix = matrix.tocoo()
        sources, targets, values = matrix.row, matrix.col, matrix.data
    else:
        sources, targets = numpy.nonzero(matrix)
        values = matrix[sources, targets]
    words = [str(name) for name in (range(matrix.shape[0]) if names is None else names)]
    if len(words) != matrix.shape[0]:
        raise ScenarioError(f"there are {len(words)} `names` for the shape {matrix.shape}; give one per row")
    return _wired(words, sources, targets, values, share, keys)


def from_networkx(
    graph: Any, *, weight: str | None = "weight", share: float | str | None = None, **keys: Any
) -> Scenario:
    """A net from a networkx graph. An undirected edge goes both ways, and one without a `weight` weighs 1.

    The keywords are those of `from_matrix`. A key of the neurons may also be a dict by node.
    """
    index = {node: at for at, node in enumerate(graph)}
    edges = [(index[a], index[b], data.get(weight, 1)) for a, b, data in graph.edges(data=True)]
    if not graph.is_directed():
        edges += [(b, a, value) for a, b, value in edges if a != b]
    sources, targets, values = zip(*edges, strict=True) if edges else ((), (), ())
    for key, value in keys.items():
        if key not in _SECTIONS and isinstance(value, dict):
            keys[key] = [value.get(node) for node in index]
    return _wired([str(node) for node in index], sources, targets, values, share, keys)


_SECTIONS = ("parameters", "limits", "run", "sweep", "points", "outputs", "triggers", "arrivals", "wiring")
"""The keywords that are parts of the scenario, and not keys of its neurons."""


def _wired(
    names: list[str],
    sources: Any,
    targets: Any,
    weights: Any,
    share: float | str | None,
    keys: dict[str, Any],
) -> Scenario:
    """The checked net of some edges, whose ends are indices into `names`."""
    import numpy

    weights = numpy.asarray(weights, dtype=numpy.float64)
    for at in numpy.flatnonzero(~numpy.isfinite(weights))[:1]:
        ends = f"from {names[sources[at]]!r} to {names[targets[at]]!r}"
        raise ScenarioError(f"the weight {ends} is {weights[at]}; give a finite number, or 0 for no synapse")
    sections = {key: keys.pop(key) for key in _SECTIONS if key in keys}
    wiring = {"weight": "weight", **(sections.pop("wiring", None) or {})}
    if share is not None:
        wiring["share"] = share
    elif not wiring.keys() & {"share", "probability", "rate"}:
        wiring["probability"] = 1
    if "delay" in keys:
        wiring["delay"] = keys.pop("delay")
    edges = {"from": Coded(names, sources), "to": Coded(names, targets), "weight": weights}
    net = build("gelenbe", neurons={"name": names, **keys}, edges=edges, wiring=wiring, **sections)
    net._native.check()
    return net
