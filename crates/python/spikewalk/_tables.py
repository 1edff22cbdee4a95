"""Data frames, arrays and dicts, brought to the one form that the extension reads.

A table is a dict of columns. A column is an array of float64, a list, a `Coded`, or one value for every row.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any, TypeAlias

from ._native import ScenarioError
from ._options import TIME_ADVICE, Path, is_time, several

Table: TypeAlias = Any
"""A data frame, a structured array, a dict of columns or a list of dicts."""

_EXACT = 2**53
"""Below this, a float64 tells every integer from its neighbours."""

_NAME_COLUMNS = (".name", ".from", ".to", ".by")
"""How the places of the columns that hold names of neurons end."""


class Coded:
    """A long column of few distinct texts, each given by its index among `words`."""

    def __init__(self, words: list[str], indices: Any) -> None:
        import numpy

        self.words = words
        self.word_indices = numpy.ascontiguousarray(indices, dtype=numpy.uint32)

    def __len__(self) -> int:
        return len(self.word_indices)


def plain(value: Any, name: str, is_unused: Callable[[str], bool] | None = None) -> Any:
    """A table, a column or a single value, with any tables inside it.

    A column of dates or durations is refused, unless it `is_unused`. Then it is passed as text.
    """
    if hasattr(value, "columns"):
        value = _frame(value)
    elif fields := getattr(getattr(value, "dtype", None), "names", None):
        value = {field: value[field] for field in fields}
    elif isinstance(value, list | tuple) and (not value or isinstance(value[0], Mapping)):
        value = _records(value, name)
    if isinstance(value, Mapping):
        if is_unused is not None:
            dates = [key for key, inner in value.items() if is_unused(str(key)) and _holds_times(inner)]
            value = {**value, **{key: [str(cell) for cell in several(value[key])] for key in dates}}
        return {key: _column(inner, f"{name}.{key}") for key, inner in value.items()}
    return _column(value, name)


def data(
    source: Table | Path, name: str, is_unused: Callable[[str], bool] | None = None
) -> Path | dict[str, Any]:
    """A table that a command takes beside its scenario, or the path of a CSV file."""
    if isinstance(source, str | os.PathLike):
        return source
    is_matrix = getattr(source, "ndim", 1) > 1 and not hasattr(source, "columns")
    table = None if is_matrix else plain(source, name, is_unused)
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


def _holds_times(values: Any) -> bool:
    """Whether a column or a single value holds dates or durations."""
    is_boxed = isinstance(values, list | tuple) or (
        str(getattr(values, "dtype", "")) == "object" and values.ndim
    )
    # One value of each type is enough, and finding those takes no loop in Python.
    samples = dict(zip(map(type, values), values, strict=True)).values() if is_boxed else [values]
    return any(is_time(sample) for sample in samples)


def _column(values: Any, name: str) -> Any:
    if isinstance(values, Mapping):
        return plain(values, name)
    is_array = hasattr(values, "__array__")
    # A set has no order to match the other columns', so it is left to be refused.
    if not is_array and isinstance(values, Iterable) and not isinstance(values, str | bytes | list | Set):
        values = list(values)
    if _holds_times(values):
        raise TypeError(f"`{name}`: {TIME_ADVICE}")
    if name.endswith(_NAME_COLUMNS):
        _check_names(values, name)
    return _array(values, name) if is_array else values


def _check_names(values: Any, name: str) -> None:
    """Refuse names in a narrow float type that cannot tell them apart. The library checks a float64."""
    if getattr(getattr(values, "dtype", None), "kind", None) == "f" and values.dtype.itemsize < 8:
        import numpy

        array = numpy.asarray(values, dtype=f"f{values.dtype.itemsize}")
        if (numpy.spacing(abs(array)) > 1).any():
            cause = f"`{name}` holds numbers too large for {array.dtype} to tell apart"
            raise ScenarioError(f"{cause}; give names as integers or as text")


def _array(values: Any, name: str) -> Any:
    import numpy

    # In pandas NaN marks an empty cell. Anywhere else it is a calculation gone wrong, and is refused.
    if hasattr(values, "isna") and (missing := numpy.asarray(values.isna())).any():
        return numpy.where(missing, numpy.array(None), values.astype(object)).tolist()
    array = numpy.asanyarray(values)
    if array.ndim > 1:
        raise TypeError(f"`{name}` must be one column, not an array of shape {array.shape}")
    if array.ndim == 1 and not numpy.ma.is_masked(array):
        kind = array.dtype.kind
        if kind == "f" or (kind in "iu" and ((array > -_EXACT) & (array < _EXACT)).all()):
            return numpy.ascontiguousarray(array, dtype=numpy.float64)
    return array.tolist()
