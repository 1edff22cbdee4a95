"""What reproduces the two papers, from Python."""

import math

import numpy as np
import pytest

import spikewalk


def value_of(net, **inputs):
    return net.solve(set=inputs).to_pandas().query("name == 'result'").theory.iloc[-1]


@pytest.mark.parametrize(
    "function", [lambda x, y: x / y, lambda y, x: x / y, lambda first, second: first / second, np.divide]
)
def test_a_function_gets_its_arguments_by_name_or_in_order(function):
    net = spikewalk.fit(function, domain={"x": (0, 1), "y": (1, 2)}, theorem=9, tolerance=0.001)
    assert value_of(net, x=0.3, y=1.6) == pytest.approx(0.3 / 1.6, abs=0.001)


def test_a_function_may_have_a_removable_singularity():
    net = spikewalk.fit(lambda x: math.sin(x) / x, domain={"x": (0, 3)}, tolerance=0.01)
    assert value_of(net, x=0) == pytest.approx(1, abs=0.01)


def test_a_failure_in_the_function_reaches_the_caller():
    with pytest.raises(spikewalk.Error, match="undefined at x = -1") as raised:
        spikewalk.fit(math.sqrt, domain={"x": (-1, 1)})
    assert "math domain" in str(raised.value.__cause__) or "nonnegative" in str(raised.value.__cause__)
    with pytest.raises(KeyError):
        spikewalk.fit(lambda x: {}[x], domain={"x": (0, 1)})
    with pytest.raises(TypeError):
        spikewalk.fit(lambda x: None, domain={"x": (0, 1)})


def test_eismans_options_are_keywords():
    root = spikewalk.example("square-root")
    assert root.inspect(symbolic=True).equilibrium["polynomial"] == "x^2 - ratio(x)"
    # With a memory of 1 the two feedback axons cancel, and the net outputs its input.
    late = root.solve(at=[100], memory=1).to_pandas().query("quantity == 'ratio'")
    assert late.theory.item() == pytest.approx(2)
    with pytest.raises(spikewalk.Error, match="memory=64"):
        root.solve(at=[1])
    paper = spikewalk.compile(root="x^2 - 3*x + 1", theorem=2.17)
    assert [root["stability"] for root in paper.inspect().structural["roots"]] == ["stable", "unstable"]
