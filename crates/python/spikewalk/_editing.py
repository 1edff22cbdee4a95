"""A net as data frames, and the changes that make a new net of them."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from . import _native, _tables
from ._result import data_frame

if TYPE_CHECKING:
    import pandas

LINKS = {"gelenbe": "synapses", "eisman": "axons"}
"""The table that joins the neurons of each model."""

_TABLES = ["neurons", "synapses", "triggers", "arrivals", "inputs", "axons", "outputs"]


def frame(scenario: _native.Scenario, table: str) -> "pandas.DataFrame":
    """One table of the scenario, written out in full."""
    return data_frame(scenario.flatten([], [table])[0])


def keys(scenario: _native.Scenario, values: list[tuple[str, float]]) -> dict[str, Any]:
    """The keywords for `build` that make the same net at these values, with each table as a data frame."""
    parts = scenario.flatten(values, ["", "parameters", "limits", *_TABLES])
    top, parameters, limits, *tables = map(data_frame, parts)
    run = json.loads(scenario.settings())
    return {
        **{str(key): top[key].iloc[0] for key in top if key != "model"},
        "parameters": parameters.to_dict("list"),
        "limits": limits.to_dict("list"),
        "run": {key: value for key, value in run.items() if value is not None},
        **{name: table for name, table in zip(_TABLES, tables, strict=True) if len(table)},
    }


def without(net: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """The keywords of a net that lacks some neurons or populations, and every row that refers to one."""
    neurons = net["neurons"]
    if unknown := set(names) - set(neurons["name"]) - set(neurons["population"]):
        raise _native.BadSettingError(f"there is no neuron or population {min(unknown)!r}")
    is_gone = neurons["name"].isin(names) | neurons["population"].isin(names)
    rest = {**net, "neurons": neurons[~is_gone]}
    for name in rest.keys() & {"synapses", "triggers", "arrivals", "axons"}:
        ends = rest[name].filter(["from", "to", "by"])
        rest[name] = rest[name][~ends.isin(list(neurons["name"][is_gone])).any(axis=1)]
    return rest


def joined(nets: Sequence[dict[str, Any]], links: str, more: _tables.Table | None) -> dict[str, Any]:
    """The keywords of two nets as one, with `more` rows in the table `links`. The first one's `run` holds."""
    import pandas

    first, second = nets
    clashes = [key for key in ("memory", "update") if first.get(key) != second.get(key)]
    clashes += [key for key, at in first["parameters"].items() if second["parameters"].get(key, at) != at]
    if clashes:
        raise _native.ScenarioError(f"the two nets differ in `{clashes[0]}`; make it the same in both")
    both = {**first, **{key: {**first[key], **second[key]} for key in ("parameters", "limits")}}
    parts = list(nets)
    if more is not None:
        # A single value fills its column, even if no column is longer.
        columns = _tables.plain(more, links)
        is_one_row = all(map(pandas.api.types.is_scalar, columns.values()))
        parts.append({links: pandas.DataFrame([columns] if is_one_row else columns)})
    for name in _TABLES:
        if tables := [part[name] for part in parts if name in part]:
            both[name] = pandas.concat(tables, ignore_index=True)
    return both
