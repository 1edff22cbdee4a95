"""The keyword arguments that several commands share, and their way to the extension.

The types here are for editors and type checkers. It is the library that checks each keyword.
"""

import json
import os
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from typing import Any, Literal, TypeAlias, TypedDict

from ._native import BadSettingError, parameter_value

Path: TypeAlias = str | os.PathLike[str]
Format: TypeAlias = Literal["table", "json", "csv"]
Grid: TypeAlias = Iterable[float] | float | str
"""Numbers, or a range written as "FROM:TO:POINTS"."""
Names: TypeAlias = Iterable[str | int] | str | int


class Shared(TypedDict, total=False):
    """What every command on a scenario takes."""

    set: Mapping[str, float | str] | None
    output: Path | None
    format: Format | None
    report: Path | None


class Settings(Shared, total=False):
    """How to simulate. What is left out comes from the scenario's `[run]` table, or is the default."""

    time: float | None
    precision: float | None
    output_precision: float | None
    at: Grid | None
    quantities: Iterable[str] | str | None
    by: str | None
    warmup: float | None
    budget: float | None
    replicas: int | None
    threads: int | None
    seed: int | None
    engine: str | None
    memory: int | str | None


class Training(TypedDict, total=False):
    """The flags of `spikewalk train`. `output` is the file for the trained scenario."""

    target: Names
    ignore: Names
    hidden: Iterable[int] | int
    classes: bool
    header: bool | None
    holdout: float | None
    validation: float | None
    test: Any
    test_rows: Iterable[int] | None
    max_load: float | None
    iterations: int | None
    starts: int | None
    seed: int | None
    threads: int | None
    output: Path | None
    report: Path | None


def encode(options: Mapping[str, object]) -> str:
    """The options as a JSON object. `None` stands for the default."""
    entries = []
    for key, value in options.items():
        try:
            entries.append(f"{json.dumps(key)}: {json.dumps(value, default=_plain, allow_nan=False)}")
        except ValueError:
            raise BadSettingError(f"`{key}` must be finite") from None
        except TypeError as cause:
            raise TypeError(f"`{key}`: {cause}") from None
    return "{" + ", ".join(entries) + "}"


def is_time(value: Any) -> bool:
    """Whether this is a date or a duration, or an array of them. NumPy would make nanoseconds of it."""
    dtype = getattr(value, "dtype", None)
    dtype = getattr(getattr(dtype, "categories", None), "dtype", dtype)
    return getattr(dtype, "kind", None) in ("m", "M") or isinstance(value, date | timedelta)


TIME_ADVICE = (
    "dates and durations have no unit in a model; divide durations by the unit that you mean, "
    "as in `durations / pandas.Timedelta(seconds=1)`, after subtracting a start from any dates"
)


def _plain(value: Any) -> object:
    if is_time(value):
        raise TypeError(TIME_ADVICE)
    if hasattr(value, "tolist"):
        return value.tolist()
    return dict(value) if isinstance(value, Mapping) else list(value)


def overrides(values: Mapping[str, float | str] | None, key: str = "set") -> list[tuple[str, float]]:
    """The argument `set`, or another of its kind, as pairs."""
    items = pairs(key, values, '{"drive": 0.5}')
    if not all(isinstance(name, str) for name, _ in items):
        raise TypeError(f"each name in `{key}` must be a str")
    return [(name, number(key, value)) for name, value in items]


def number(key: str, value: Any) -> float:
    """A number in an argument. As on the command line, it may be a formula such as "1/3"."""
    if is_time(value):
        raise TypeError(f"`{key}`: {TIME_ADVICE}")
    try:
        return parameter_value(value) if isinstance(value, str) else float(value)
    except (BadSettingError, TypeError) as cause:
        raise TypeError(f"`{key}` must give a number for each name: {cause}") from None


def pairs(key: str, values: Mapping[str, Any] | None, example: str) -> list[tuple[str, Any]]:
    """The items of an argument that must be a dict."""
    if values is None:
        return []
    if not hasattr(values, "items"):
        raise TypeError(f"`{key}` must be a dict, such as {example}")
    return list(values.items())


def several(values: object) -> list[object]:
    """An argument that takes none, one or many."""
    if values is None:
        return []
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def names(values: Names | None) -> list[str]:
    """One neuron or column or several, by names that may be integers."""
    return [str(name) for name in several(values)]
