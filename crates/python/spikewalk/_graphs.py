"""Gelenbe nets from a matrix of weights or from a networkx graph."""

from collections import Counter
from collections.abc import Iterable, Mapping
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
    A dict or a pandas series gives them by name, and a neuron that it lacks gets the default.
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
    try:
        # A masked weight is no synapse.
        matrix: Any = weights if is_sparse else numpy.asarray(numpy.ma.filled(weights, 0))
    except ValueError:
        raise ScenarioError("the rows of `weights` differ in length; give a square matrix") from None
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
    nodes = list(range(matrix.shape[0]) if names is None else names)
    if len(nodes) != matrix.shape[0]:
        raise ScenarioError(f"there are {len(nodes)} `names` for the shape {matrix.shape}; give one per row")
    return _wired(nodes, sources, targets, values, share, keys)


def from_networkx(
    graph: Any, *, weight: str | None = "weight", share: float | str | None = None, **keys: Any
) -> Scenario:
    """A net from a networkx graph. An undirected edge goes both ways, and one without a `weight` weighs 1.

    The keywords are those of `from_matrix`. A key of the neurons may be a dict by node.
    """
    if not hasattr(graph, "is_directed"):
        raise TypeError("`graph` must be a networkx graph; for a matrix, use `from_matrix`")
    is_named = weight not in (None, "weight") and graph.number_of_edges() > 0
    if is_named and not any(weight in data for *_, data in graph.edges(data=True)):
        raise ScenarioError(f"no edge has the attribute {weight!r}; correct `weight`, or leave it out")
    index = {node: at for at, node in enumerate(graph)}
    edges = [(index[a], index[b], data.get(weight, 1)) for a, b, data in graph.edges(data=True)]
    if not graph.is_directed():
        edges += [(b, a, value) for a, b, value in edges if a != b]
    sources, targets, values = zip(*edges, strict=True) if edges else ((), (), ())
    return _wired(list(index), sources, targets, values, share, keys)


_SECTIONS = ("parameters", "limits", "run", "sweep", "points", "outputs", "triggers", "arrivals", "wiring")
"""The keywords that are parts of the scenario, and not keys of its neurons."""


def _in_order(key: str, values: Any, nodes: list[object]) -> Any:
    """A key of the neurons, in their order if it is given by name."""
    is_series = hasattr(values, "reindex")
    if not is_series and not isinstance(values, Mapping):
        return values
    by_node, known = dict(values.dropna().items() if is_series else values), set(nodes)
    # A series that was never given an index is in the neurons' order, unless they are numbered too.
    if is_series and list(values.index) == list(range(len(values))) and known.isdisjoint(values.index):
        return values
    for stray in (node for node in by_node if node not in known):
        raise ScenarioError(f"`{key}` has a value for {stray!r}, which is no neuron; correct or remove it")
    return [by_node.get(node) for node in nodes]


def _wired(
    nodes: list[object],
    sources: Any,
    targets: Any,
    weights: Any,
    share: float | str | None,
    keys: dict[str, Any],
) -> Scenario:
    """The checked net of some edges, whose ends are indices into `nodes`."""
    import numpy

    names = [str(node) for node in nodes]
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
    keys = {key: _in_order(key, values, nodes) for key, values in keys.items()}
    edges = {"from": Coded(names, sources), "to": Coded(names, targets), "weight": weights}
    net = build("gelenbe", neurons={"name": names, **keys}, edges=edges, wiring=wiring, **sections)
    net._native.check()
    return net
