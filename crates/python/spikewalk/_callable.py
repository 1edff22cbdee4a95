"""A Python function as the target of `fit`."""

import inspect
import math
from collections.abc import Callable, Sequence
from typing import SupportsFloat


class Function:
    """Calls a user's function with a list of the variables' values, as the extension does."""

    def __init__(self, function: Callable[..., SupportsFloat], variables: Sequence[str]) -> None:
        self._function = function
        self._keywords = variables if _has_parameters(function, variables) else None
        self.name = f"the Python function {getattr(function, '__name__', type(function).__name__)}"
        self.undefined: Exception | None = None
        """The last exception that was taken to mean that the function has no value at a point."""

    def __call__(self, values: list[float]) -> float:
        try:
            if self._keywords is None:
                value = self._function(*values)
            else:
                value = self._function(**dict(zip(self._keywords, values, strict=True)))
        # Where a formula gives NaN, Python raises one of these or returns a complex number.
        except (ArithmeticError, ValueError) as error:
            self.undefined = error
            return math.nan
        return math.nan if isinstance(value, complex) and value.imag else float(value)


def _has_parameters(function: Callable[..., object], names: Sequence[str]) -> bool:
    """Whether the function takes exactly these names as keywords."""
    try:
        inspect.signature(function).bind(**dict.fromkeys(names))
    except (TypeError, ValueError):
        return False
    return set(names) <= inspect.signature(function).parameters.keys()
