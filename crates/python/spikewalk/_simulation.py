"""One run of a net, advanced by hand."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from . import _native
from ._options import overrides

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray


class Simulation:
    """One run of a net, from `Scenario.simulation`. Its path does not depend on how it is cut into calls."""

    def __init__(self, native: _native.Simulation, values: Mapping[str, float]) -> None:
        self._native = native
        self._values = values

    def advance(self, duration: float) -> None:
        """Run for this much model time."""
        self._native.advance(duration)

    def inject(self, neuron: str | int, units: int = 1) -> None:
        """Add units to the magnitude of a potential, or take them away, as far as there is room.

        Each member of a population gets so many. In an Eisman net, this turns zeros of the neuron's memory
        into ones, or ones into zeros.
        """
        self._native.inject(str(neuron), units)

    def set(self, values: Mapping[str, float | str] | None = None, /, **more: float | str) -> None:
        """Go on with other values of some parameters. The time and the potentials stay."""
        changed = {**self._values, **dict(overrides(values)), **dict(overrides(more))}
        self._native.switch_to(list(changed.items()))
        self._values = changed

    def copy(self, seed: int | None = None) -> "Simulation":
        """A copy with the same future or, given a seed, with a future of its own."""
        return Simulation(self._native.copy(seed), self._values)

    def potential(self, neuron: str | int) -> float:
        """One neuron's entry in `potentials`, or the mean over a population."""
        return self._native.potential(str(neuron))

    @property
    def potentials(self) -> "NDArray[numpy.int64]":
        """The potentials now, in the order of `names`. In an Eisman net, the ones in each memory."""
        import numpy

        return numpy.frombuffer(self._native.potentials(), dtype=numpy.int64)

    @property
    def names(self) -> list[str]:
        """The neurons."""
        return self._native.names()

    @property
    def time(self) -> float:
        """The model time that it has reached."""
        return self._native.time()

    @property
    def seed(self) -> int:
        """The seed that it was made with."""
        return self._native.seed

    @property
    def memory(self) -> int | None:
        """The outputs that an Eisman neuron remembers; `None` in a Gelenbe net."""
        return self._native.memory()

    def __copy__(self) -> "Simulation":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "Simulation":
        return self.copy()

    def __repr__(self) -> str:
        return f"<spikewalk.Simulation: time {self.time:g}, seed {self.seed}>"
