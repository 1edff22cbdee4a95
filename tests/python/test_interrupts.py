"""Other threads run during a simulation, and Ctrl-C ends it."""

import signal
import threading
from pathlib import Path

import pytest

import spikewalk

ENDLESS = {"time": 1e11, "seed": 1}


def interrupted(command):
    """The `KeyboardInterrupt` from a command. Another Python thread sends it, which needs the GIL."""
    timer = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
    with pytest.raises(KeyboardInterrupt) as stop:
        timer.start()
        command()
    return stop.value


@pytest.fixture(autouse=True)
def ctrl_c_raises():
    # A process that was started in the background inherits a SIGINT that is ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("method", ["run", "validate", "distribution", "trace"])
def test_ctrl_c_ends_a_command_and_the_next_one_works(method):
    net = spikewalk.load("net.toml")
    interrupted(lambda: getattr(net, method)(**ENDLESS, output="rows.csv"))
    assert not Path("rows.csv").exists()
    assert not net.run(time=100).interrupted


def test_ctrl_c_ends_splitting():
    interrupted(lambda: spikewalk.load("net.toml").distribution("a", down_to=1e-100, budget=1e12))


def test_ctrl_c_ends_predicting_from_spikes():
    interrupted(lambda: spikewalk.load("net.toml").predict({"drive": [0.5]}, spikes=True, **ENDLESS))


def test_a_stopped_sweep_keeps_its_first_points():
    text = Path("net.toml").read_text() + '\nrun = { time = "10^(10 * pace - 8)" }'
    stop = interrupted(lambda: spikewalk.parse(text).sweep(vary={"pace": [1, 1.9]}, seed=1, threads=1))
    assert stop.partial.interrupted and stop.partial.counts["done"] <= 1
