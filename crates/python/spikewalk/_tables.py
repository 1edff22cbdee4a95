"""Data frames, arrays and dicts, brought to the one form that the extension reads.

A table is a dict of columns. A column is an array of float64, a list, or one value for every row.
"""

import os
from collections.abc import Iterable, Mapping, Set
from typing import Any, TypeAlias

from ._options import Path

Table: TypeAlias = Any
"""A data frame, a structured array, a dict of columns or a list of dicts."""

_EXACT = 2**53
"""The integers that a float holds exactly go up to here."""


def plain(value: Any, name: str) -> Any:
    """A table, a column or a single value, with any tables inside it."""
    if hasattr(value, "columns"):
        value = _frame(value)
    elif fields := getattr(getattr(value, "dtype", None), "names", None):
        value = {field: value[field] for field in fields}
    elif isinstance(value, list | tuple) and (not value or isinstance(value[0], Mapping)):
        value = _records(value, name)
    if isinstance(value, Mapping):
        return {key: _column(inner, f"{name}.{key}") for key, inner in value.items()}
    return _column(value, name)


def data(source: Table | Path, name: str) -> Path | dict[str, Any]:
    """A table that a command takes beside its scenario, or the path of a CSV file."""
    if isinstance(source, str | os.PathLike):
        return source
    is_matrix = getattr(source, "ndim", 1) > 1 and not hasattr(source, "columns")
    table = None if is_matrix else plain(source, name)
    if not isinstance(table, dict):
        raise TypeError(f"`{name}` must be a path, a data frame, a dict of columns or a list of dicts")
    return table


def files(*sources: object) -> list[Path]:
    """Those of the sources that are files, by paths that survive a change of folder."""
    return [os.path.abspath(source) for source in sources if isinstance(source, str | os.PathLike)]


def _frame(frame: Any) -> dict[str, Any]:
    """The columns of a data frame, a named index among them."""
    labels = getattr(getattr(frame, "index", None), "names", ())
    columns = {label: frame.index.get_level_values(label) for label in labels if label is not None}
    return columns | {label: frame[label] for label in getattr(frame, "column_names", frame.columns)}


def _records(rows: Iterable[Any], name: str) -> dict[str, Any]:
    if not all(isinstance(row, Mapping) for row in rows):
        raise TypeError(f"every row of `{name}` must be a dict")
    keys = dict.fromkeys(key for row in rows for key in row)
    return {key: [row.get(key) for row in rows] for key in keys}


def _column(values: Any, name: str) -> Any:
    if isinstance(values, Mapping):
        return plain(values, name)
    if hasattr(values, "__array__"):
        return _array(values, name)
    # A set has no order to match the other columns', so it is left to be refused.
    if isinstance(values, Iterable) and not isinstance(values, str | bytes | list | Set):
        return list(values)
    return values


def _array(values: Any, name: str) -> Any:
    import numpy

    # In pandas NaN marks an empty cell. Anywhere else it is a calculation gone wrong, and is refused.
    if getattr(values, "hasnans", False):
        values = values.astype(object)
        return numpy.where(values.isna(), numpy.array(None), values).tolist()
    array = numpy.asanyarray(values)
    if array.ndim > 1:
        raise TypeError(f"`{name}` must be one column, not an array of shape {array.shape}")
    if array.ndim == 1 and not numpy.ma.is_masked(array):
        kind = array.dtype.kind
        if kind == "f" or (kind in "iu" and ((array >= -_EXACT) & (array <= _EXACT)).all()):
            return numpy.ascontiguousarray(array, dtype=numpy.float64)
    return array.tolist()
