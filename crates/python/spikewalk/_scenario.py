"""A scenario, the ways to get one, and the commands that take one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NoReturn, Unpack

from . import _editing, _native, _tables
from ._executors import farm_out
from ._files import Files
from ._options import Grid, Names, Path, Settings, Shared, Training, encode, names, overrides, pairs
from ._result import Result
from ._simulation import Simulation
from ._tables import Table

if TYPE_CHECKING:
    from concurrent.futures import Executor

    import pandas

    from ._design import Design


class _Parameters(dict[str, float]):
    """A dict that refuses changes, since they would not reach the scenario. A copy is an ordinary dict."""

    def _refuse(self, *arguments: object, **keywords: object) -> NoReturn:
        raise TypeError('a scenario never changes; give a command `set={"name": value}` instead')

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[type[dict[str, float]], tuple[dict[str, float]]]:
        return dict, (dict(self),)


class Scenario:
    """A checked net, with its parameters and default settings. Get one from `load` or `build`.

    It never changes, so threads may share it, and it pickles with its tables inside.
    """

    def __init__(self, native: _native.Scenario, inputs: Sequence[Path] = ()) -> None:
        self._native = native
        self._inputs = [*_tables.files(*native.files()), *inputs]

    @property
    def model(self) -> str:
        """The kind of neuron: "gelenbe" or "eisman"."""
        return self._native.model()

    @property
    def parameters(self) -> dict[str, float]:
        """The parameters' own values. They are read-only: `set` overrides them for one command."""
        return _Parameters(self._native.parameters())

    @property
    def neurons(self) -> "pandas.DataFrame":
        """A row for each neuron, members of populations included, with the values that it ended up with."""
        return _editing.frame(self._native, "neurons")

    @property
    def synapses(self) -> "pandas.DataFrame":
        """A row for each synapse or axon, those that rules and edge lists make included."""
        return _editing.frame(self._native, _editing.LINKS[self.model])

    def replace(self, *, set: Mapping[str, float | str] | None = None, **tables: Any) -> "Scenario":
        """A copy with other `neurons`, `synapses` or any other key of `build`.

        Here and in `without` and `join`, the new net holds numbers where this one has formulas: their values
        at `set`. So it has parameters only if it is given new ones.
        """
        if "synapses" in tables:
            tables[_editing.LINKS[self.model]] = tables.pop("synapses")
        return self._rebuilt({**_editing.keys(self._native, overrides(set)), **tables})

    def without(self, neurons: Names, *, set: Mapping[str, float | str] | None = None) -> "Scenario":
        """A copy that lacks these neurons or populations. The spikes that went to them leave the net."""
        return self._rebuilt(_editing.without(_editing.keys(self._native, overrides(set)), names(neurons)))

    def join(self, other: "Scenario", synapses: Table | None = None) -> "Scenario":
        """Both nets as one, with these further synapses. No two of their neurons may share a name."""
        if other.model != self.model:
            raise _native.ScenarioError("a Gelenbe net and an Eisman net cannot be joined")
        parts = [_editing.keys(net._native, []) for net in (self, other)]
        return self._rebuilt(_editing.joined(parts, _editing.LINKS[self.model], synapses))

    def _rebuilt(self, keys: Mapping[str, Any]) -> "Scenario":
        net = build("gelenbe" if self.model == "gelenbe" else "eisman", **keys)
        net._native.check()
        return net

    def simulation(
        self, *, seed: int | None = None, set: Mapping[str, float | str] | None = None
    ) -> Simulation:
        """One run at time 0, to advance, read and change by hand."""
        values = overrides(set)
        return Simulation(self._native.simulation(values, seed), dict(values))

    def run(self, **options: Unpack[Settings]) -> Result:
        """Simulate: estimates with 95% intervals. With `at`, the means at those times."""
        return self._do(self._native.study, options, "run", None)

    def solve(
        self,
        *,
        at: Grid | None = None,
        quantities: Iterable[str] | str | None = None,
        by: str | None = None,
        memory: int | str | None = None,
        sensitivities: bool = False,
        threads: int | None = None,
        **options: Unpack[Shared],
    ) -> Result:
        """Predict from theory alone. With `at`, the means at those times.

        With `sensitivities`, the derivative of each result by each parameter.
        """
        if unknown := sorted(options.keys() - Shared.__optional_keys__):
            raise TypeError(f"solve() takes no keyword `{unknown[0]}`")
        settings = {
            "at": at,
            "quantities": quantities,
            "by": by,
            "memory": memory,
            "threads": threads,
            **options,
        }
        if sensitivities:
            return self._do(self._native.sensitivities, settings)
        return self._do(self._native.study, settings, "solve", None)

    def validate(self, *, expect: Table | Path | None = None, **options: Unpack[Settings]) -> Result:
        """Put theory beside simulation, with a `verdict`.

        `expect` is a table of predictions to use in place of the built-in theory: `name`, then one
        column per quantity.
        """
        table = None if expect is None else _tables.data(expect, "expect")
        return self._do(
            self._native.study, options, "validate", table, inputs=_tables.files(expect), expect=table
        )

    def sweep(
        self,
        *,
        vary: Mapping[str, Grid] | None = None,
        points: Table | Path | None = None,
        expect: Table | Path | None = None,
        mode: Literal["run", "solve", "validate"] = "validate",
        plot: Names | None = None,
        shard: str | None = None,
        executor: "Executor | None" = None,
        jobs: int | None = None,
        **options: Unpack[Settings],
    ) -> Result:
        """Validate, run or solve at every point of a grid, with one `verdict` for all.

        `vary` gives each axis as numbers or as "FROM:TO:POINTS", and `points` is a table with a column
        for each parameter. With `output`, a sweep that was stopped takes up where it left off.
        `expect` is as for `validate`, and its cells may be formulas over the parameters. `plot` chooses
        what the figures draw: quantities, neurons, outputs, or rows such as "potential(a)".

        With an `executor`, the sweep is cut into `jobs`, each of which runs on `threads` threads, one by
        default. Its workers need spikewalk but no files, and the rows are those of a local sweep.
        """
        rest: dict[str, Any] = dict(options)
        values, files = overrides(rest.pop("set", None)), Files.take(rest)
        axes = encode(
            {"vary": dict(pairs("vary", vary, '{"drive": [0.2, 0.6]}')), "mode": mode, "shard": shard}
        )
        table = None if points is None else _tables.data(points, "points")
        theory = None if expect is None else _tables.data(expect, "expect")
        sweep = _native.Sweep(self._native, values, encode(rest), axes, table, theory, names(plot))
        inputs = [*self._inputs, *_tables.files(points, expect)]
        if jobs is not None and (executor is None or jobs < 1):
            raise _native.BadSettingError("`jobs` must be at least 1, and needs an `executor`")

        def command() -> _native.Answer:
            if executor is None:
                return sweep.run(files.open_output(inputs))
            elsewhere = partial(farm_out, executor, rest.get("threads") or 1)
            return sweep.run_elsewhere(elsewhere, jobs, files.open_output(inputs))

        return files.deliver(command, inputs, writes_output=True)

    def compare(
        self,
        other: "Scenario | None" = None,
        *,
        change: Mapping[str, float | str] | None = None,
        **options: Unpack[Settings],
    ) -> Result:
        """Simulate two designs on common random numbers: the rows of `run`, as the second less the first.

        This net is the first. The second is `other`, or else this net again, with the parameters of `change`.
        `set` holds for both. The default precision is a tenth of that of `run`.
        """
        if other is not None and not isinstance(other, Scenario):
            raise TypeError(
                '`other` must be a Scenario; to change a parameter, give `change={"name": value}`'
            )
        changed = overrides(change, "change")
        if other is None and not changed:
            raise _native.BadSettingError(
                'there is only one design; give another, or `change={"name": value}`'
            )
        second = self if other is None else other
        return self._do(
            self._native.compare,
            options,
            second._native,
            changed,
            inputs=second._inputs,
            change=dict(changed) or None,
        )

    def trace(
        self,
        neuron: Names | None = None,
        *,
        time: float,
        warmup: float = 0,
        seed: int | None = None,
        replicas: int | None = None,
        spikes_only: bool = False,
        **options: Unpack[Shared],
    ) -> Result:
        """Record the spikes and potentials of chosen neurons or populations, in `replicas` trials."""
        chosen = {"time": time, "warmup": warmup, "seed": seed, "spikes_only": spikes_only}
        return self._do(
            self._native.trace, {"neurons": names(neuron), "replicas": replicas, **chosen, **options}
        )

    def distribution(
        self,
        neuron: Names | None = None,
        *,
        sojourn: bool = False,
        joint: bool = False,
        down_to: float | None = None,
        **options: Unpack[Settings],
    ) -> Result:
        """Measure quantiles and tails of potentials, and quantiles of inter-spike intervals.

        `sojourn` adds how long units stay in each neuron and in the net. `joint` adds the neurons' joint law.
        `down_to` follows the tails and losses down to a share such as 1e-12, by splitting.
        """
        wanted = {"neurons": names(neuron), "sojourn": sojourn, "joint": joint, "down_to": down_to}
        return self._do(self._native.distribution, options, encode(wanted))

    def inspect(
        self, neuron: str | int | None = None, *, symbolic: bool = False, **options: Unpack[Shared]
    ) -> Result:
        """Describe the net's structure, and an Eisman neuron's polynomials.

        With `symbolic`, the equilibrium polynomial is over the inputs, and not at their values.
        """
        chosen = {"neuron": None if neuron is None else str(neuron), "symbolic": symbolic}
        return self._do(self._native.inspect, {**chosen, **options})

    def train(self, data: Table | Path, **options: Unpack[Training]) -> "Design":
        """A copy of this net with its weights learnt from a table. See `spikewalk.train`."""
        from ._design import train

        return train(data, self, **options)

    def predict(
        self,
        data: Table | Path,
        *,
        spikes: bool = False,
        probabilities: bool = False,
        header: bool | None = None,
        **options: Unpack[Settings],
    ) -> Result:
        """Give the outputs for each row of a table, from theory, and with `spikes` from simulation too.

        `probabilities` adds a column for each class. `header=False` reads a file whose columns have no names.
        """
        parameters = self.parameters
        table = _tables.data(data, "data", is_unused=lambda column: column not in parameters)
        return self._do(
            self._native.predict, options, table, header, spikes, probabilities, inputs=_tables.files(data)
        )

    def to_toml(self) -> str:
        """The text of a scenario file, with every table inline."""
        return self._native.to_toml()

    def to_dot(self, *, set: Mapping[str, float | str] | None = None) -> str:
        """A drawing of the net, for Graphviz."""
        return self._native.to_dot(overrides(set))

    def save(self, path: Path) -> None:
        """Write the scenario file, with every table inline."""
        _native.Destination(path, self._inputs).write_text(self.to_toml())

    def __repr__(self) -> str:
        parameters = "".join(f", {name}={value:g}" for name, value in self.parameters.items())
        return f"<spikewalk.Scenario: {self.model}{parameters}>"

    def __reduce__(self) -> tuple[Callable[..., "Scenario"], tuple[object, ...]]:
        return _unpack, (self._native.pack(), self._inputs)

    def _do(
        self,
        command: Callable[..., _native.Answer],
        options: Mapping[str, Any],
        *arguments: object,
        inputs: Sequence[Path] = (),
        **subject: object,
    ) -> Result:
        rest = dict(options)
        values, files = overrides(rest.pop("set", None)), Files.take(rest)
        given = {"set": dict(values) or None, **subject}
        return files.deliver(
            partial(command, values, encode(rest), *arguments), [*self._inputs, *inputs], given=given
        )


def _unpack(packed: str, inputs: Sequence[Path] = ()) -> Scenario:
    return Scenario(_native.Scenario.unpack(packed), inputs)


def load(path: Path) -> Scenario:
    """Read a scenario file, and the tables that it names."""
    return Scenario(_native.Scenario.load(path))


def parse(text: str, folder: Path = ".") -> Scenario:
    """Read the text of a scenario. The paths in it are relative to `folder`."""
    return Scenario(_native.Scenario.parse(text, folder))


def build(model: Literal["gelenbe", "eisman"], **keys: Any) -> Scenario:
    """Make a scenario from the keys of a scenario file.

    A table such as `neurons` or `synapses` is a data frame, a structured array, a dict of columns or a
    list of dicts. In a dict of columns, a single value fills its column. Names may be integers.
    """
    given = {key: _tables.plain(value, key) for key, value in keys.items() if value is not None}
    return Scenario(_native.Scenario.build(model, given))


def example(name: str) -> Scenario:
    """A bundled scenario."""
    return Scenario(_native.Scenario.example(name))


def examples() -> dict[str, str]:
    """The names of the bundled scenarios, each with what it shows."""
    return dict(_native.examples())
