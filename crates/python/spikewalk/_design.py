"""The commands that build a net."""

import warnings
from collections.abc import Callable, Mapping, Sequence, Sized
from functools import partial
from typing import Any, SupportsFloat, Unpack

from . import _native, _tables
from ._callable import Function
from ._files import Files
from ._options import Path, Training, encode, names, number, pairs, several
from ._result import Result
from ._scenario import Scenario
from ._tables import Table


class Design(Scenario):
    """A scenario that a command has built. Its `summary` says how good it is."""

    def __init__(self, native: _native.Scenario, summary: Result, inputs: Sequence[Path]) -> None:
        super().__init__(native, inputs)
        self.summary = summary

    def __reduce__(self) -> tuple[Callable[..., Scenario], tuple[object, ...]]:
        return _unpack, (self._native.pack(), self.summary, self._inputs)

    def __repr__(self) -> str:
        return repr(self.summary)

    def _repr_html_(self) -> str:
        return self.summary._repr_html_()


def _unpack(packed: str, summary: Result, inputs: Sequence[Path]) -> Design:
    return Design(_native.Scenario.unpack(packed), summary, inputs)


def _design(
    command: Callable[[str], tuple[_native.Scenario, _native.Answer]],
    options: dict[str, Any],
    inputs: Sequence[Path],
) -> Design:
    """Build a net. Here `output` is the file for the scenario, and `report` is the page of its summary."""
    output, report = options.pop("output", None), options.pop("report", None)
    file = None if output is None else _native.Destination(output, inputs)
    nets = []

    def summarize() -> _native.Answer:
        net, summary = command(encode(options))
        nets.append(net)
        if file is not None:
            file.write_text(net.to_toml())
        return summary

    summary = Files(output, report=report).deliver(summarize, inputs, writes_output=True)
    return Design(nets[0], summary, inputs)


def fit(
    function: str | Callable[..., SupportsFloat] | Table | Path,
    *,
    domain: Mapping[str, tuple[float | str, float | str]] | None = None,
    **options: object,
) -> Design:
    """Build a Gelenbe net that approximates a formula, a Python function or a table of samples.

    `domain` gives each variable's lowest and highest value, as in `{"x": (0, 1)}`. The other keywords,
    such as `tolerance` and `output`, are the flags of `spikewalk fit`. The net's output is `result`.

    A function is called with one float per variable: by name if it has parameters of those names, and
    otherwise in the order of `domain`.
    """
    sides = pairs("domain", domain, '{"x": (0, 1)}')
    if any(isinstance(ends, str) or not isinstance(ends, Sized) or len(ends) != 2 for _, ends in sides):
        raise TypeError('`domain` must give two numbers for each variable, as in {"x": (0, 1)}')
    box = [
        {"name": name, "low": number("domain", low), "high": number("domain", high)}
        for name, (low, high) in sides
    ]
    options = {"domain": box, **options}
    if callable(function):
        target = Function(function, [name for name, _ in sides])
        try:
            net = _design(partial(_native.fit_callable, target, target.name), options, [])
        except _native.Error as error:
            raise error from target.undefined
    else:
        if isinstance(function, str):
            function = _native.samples_file(function) or function
        inputs = [] if isinstance(function, str) else _tables.files(function)
        net = _design(partial(_native.fit, _tables.data(function, "function")), options, inputs)
    if net.summary.shortfall:
        warnings.warn(net.summary.shortfall, stacklevel=2)
    return net


def train(data: Table | Path, scenario: Scenario | None = None, **options: Unpack[Training]) -> Design:
    """Learn a Gelenbe net's weights from a table: those of `scenario`, or of a layered net for `target`.

    The keywords are the flags of `spikewalk train`, and `test` is a table like `data`. The scores are in
    the net's `summary`, each of whose notes is a warning.
    """
    net = learn(data, scenario, options)
    for note in net.summary.notes:
        warnings.warn(note, stacklevel=2)
    return net


def learn(data: Table | Path, scenario: Scenario | None, options: Mapping[str, Any]) -> Design:
    """`train`, without the warnings."""
    rest = dict(options)
    rest |= {key: names(rest.get(key)) for key in ("target", "ignore")}
    rest |= {key: several(rest.get(key)) for key in ("hidden", "test_rows")}
    test = rest.pop("test", None)
    native, files = (None, []) if scenario is None else (scenario._native, scenario._inputs)

    def is_unused(column: str) -> bool:
        return column in rest["ignore"] or (scenario is not None and column not in scenario.parameters)

    tables = (
        _tables.data(data, "data", is_unused),
        None if test is None else _tables.data(test, "test", is_unused),
    )
    return _design(partial(_native.train, native, *tables), rest, [*_tables.files(data, test), *files])


def compile(formula: str | None = None, **options: object) -> Design:
    """Build an Eisman net whose neuron `result` computes a formula.

    The other keywords are the flags of `spikewalk compile`: `root` and `near` ask for a root of a
    polynomial in place of a formula, and `theorem=2.17` for the paper's own net for it.
    """
    return _design(_native.compile, {"formula": formula, **options}, [])
