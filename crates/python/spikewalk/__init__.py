"""Simulate stochastic spiking networks, and check their theory against the simulation.

>>> import spikewalk
>>> net = spikewalk.build("gelenbe", neurons=[{"name": "a", "rate": 2, "excitation": 1}])
>>> net.validate(seed=1).verdict
'agree'

Each command of `spikewalk --help` is a method of `Scenario` or a function here, and its flags are the
keyword arguments.
"""

from ._design import Design, compile, fit, train
from ._graphs import from_matrix, from_networkx
from ._native import (
    VERSION,
    BadSettingError,
    ConflictError,
    Error,
    LimitError,
    NoTheoryError,
    ScenarioError,
    UnsupportedError,
)
from ._result import Figure, Result
from ._scenario import Scenario, build, example, examples, load, parse
from ._simulation import Simulation

__version__ = VERSION
__all__ = [
    "BadSettingError",
    "ConflictError",
    "Design",
    "Error",
    "Figure",
    "LimitError",
    "NoTheoryError",
    "Result",
    "Scenario",
    "ScenarioError",
    "Simulation",
    "UnsupportedError",
    "build",
    "compile",
    "example",
    "examples",
    "fit",
    "from_matrix",
    "from_networkx",
    "load",
    "parse",
    "train",
]
