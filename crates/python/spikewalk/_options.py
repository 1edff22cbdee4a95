"""The keyword arguments that several commands share, and their way to the extension.

The types here are for editors and type checkers. It is the library that checks each keyword.
"""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeAlias, TypedDict

from ._native import Error

Path: TypeAlias = str | os.PathLike[str]
Format: TypeAlias = Literal["table", "json", "csv"]
Grid: TypeAlias = Iterable[float] | float | str
"""Numbers, or a range written as "FROM:TO:POINTS"."""
Names: TypeAlias = Iterable[str | int] | str | int


class Shared(TypedDict, total=False):
    """What every command on a scenario takes."""

    set: Mapping[str, float] | None
    output: Path | None
    format: Format | None
    report: Path | None


class Settings(Shared, total=False):
    """How to simulate. What is left out comes from the scenario's `[run]` table, or is the default."""

    time: float | None
    precision: float | None
    output_precision: float | None
    at: Grid | None
    warmup: float | None
    budget: float | None
    replicas: int | None
    threads: int | None
    seed: int | None
    engine: str | None


class Training(TypedDict, total=False):
    """The flags of `spikewalk train`. `output` is the file for the trained scenario."""

    target: Names
    ignore: Names
    hidden: Iterable[int] | int
    classes: bool
    holdout: float | None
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
            raise Error(f"`{key}` must be finite") from None
        except TypeError as cause:
            raise TypeError(f"`{key}`: {cause}") from None
    return "{" + ", ".join(entries) + "}"


def _plain(value: Any) -> object:
    if hasattr(value, "tolist"):
        return value.tolist()
    return dict(value) if isinstance(value, Mapping) else list(value)


def overrides(values: Mapping[str, float] | None) -> list[tuple[str, float]]:
    """The argument `set`, as pairs."""
    items = pairs("set", values, '{"drive": 0.5}')
    if not all(isinstance(name, str) and hasattr(value, "__float__") for name, value in items):
        raise TypeError("`set` must give a number for each name")
    return items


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
