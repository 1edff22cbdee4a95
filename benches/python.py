"""Times each Python command against the command line, on a small net and on a million synapses.

Usage: python benches/python.py [BINARY], where a release build of the package is installed. The binary
defaults to target/release/spikewalk. Each figure is the least wall time of several runs, from the
files to the rows: a data frame for Python, and CSV for the command line.
"""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

import spikewalk

BINARY = Path(sys.argv[1] if len(sys.argv) > 1 else "target/release/spikewalk").resolve()
SCENARIO = """
model = "gelenbe"
neurons = "neurons.csv"
synapses = "synapses.csv"
parameters = { drive = 0.5 }
defaults = { rate = 2, excitation = "drive" }
"""
SHORT = {"time": 20, "warmup": 5, "seed": 1}
COMMANDS: list[tuple[str, dict[str, Any], str]] = [
    ("solve", {}, ""),
    ("solve", {"sensitivities": True}, "--sensitivities"),
    ("run", SHORT, ""),
    ("validate", SHORT, ""),
    ("run", {"at": "1,2", "replicas": 20, "seed": 1}, ""),
    ("sweep", {"vary": {"drive": [0.2, 0.4]}, **SHORT}, "--vary drive=0.2,0.4"),
    ("trace", {"neuron": "0", **SHORT}, ""),
    ("distribution", {"neuron": "0", **SHORT}, ""),
    ("inspect", {}, ""),
]


def seconds(*works: Callable[[], object], repeats: int = 3) -> list[float]:
    """The least time of each. They take turns, so that a change in the machine's load hits all alike."""
    least = [float("inf")] * len(works)
    for _ in range(repeats):
        for at, work in enumerate(works):
            start = perf_counter()
            work()
            least[at] = min(least[at], perf_counter() - start)
    return least


def command(line: str) -> None:
    done = subprocess.run([BINARY, *line.split()], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if done.returncode not in (0, 1, 3):
        sys.exit(done.stderr.decode())


def compare(label: str, work: Callable[[], object], line: str, repeats: int = 3) -> None:
    ours, theirs = seconds(work, lambda: command(line), repeats=repeats)
    print(f"{label:44}{ours:9.4f}{theirs:9.4f}{ours / theirs:7.3f}", flush=True)


def write_net(neurons: int) -> None:
    """Writes a random net with ten synapses a neuron, and times building it in memory."""
    cells = np.arange(neurons)
    ends = {"from": cells.repeat(10), "to": np.random.default_rng(1).integers(neurons, size=10 * neurons)}
    strengths = {"excite": np.full(10 * neurons, 0.04), "inhibit": np.full(10 * neurons, 0.02)}
    Path("net.toml").write_text(SCENARIO)
    pd.DataFrame({"name": cells}).to_csv("neurons.csv", index=False)
    pd.DataFrame(ends | strengths).to_csv("synapses.csv", index=False)

    def build(kind: type) -> Callable[[], object]:
        synapses = {key: column.astype(kind) for key, column in ends.items()} | strengths
        table = {"name": cells.astype(kind), "rate": 2, "excitation": 0.5}
        return lambda: spikewalk.build("gelenbe", neurons=table, synapses=synapses)

    whole, text, files = seconds(build(int), build(str), lambda: spikewalk.load("net.toml"))
    print(
        f"\n{10 * neurons} synapses: build {whole:.4f} s by number, {text:.4f} s by name; load {files:.4f} s"
    )


def time_commands() -> None:
    for name, options, extra in COMMANDS:
        flags = [f"--{key} {value}" for key, value in options.items() if type(value) in (int, str)]
        form = "" if name == "trace" else "--format csv"
        compare(
            f"{name} {extra}{'--at' if 'at' in options else ''}",
            lambda: getattr(spikewalk.load("net.toml"), name)(**options).to_pandas(),  # noqa: B023
            f"{name} net.toml {' '.join(flags)} {extra} {form}",
        )


def time_one_second() -> None:
    net, time = spikewalk.load("net.toml"), 1e5
    for _ in range(3):
        time = round(time / net.run(time=time, seed=1).timing["seconds"])
    line = f"run net.toml --time {time} --seed 1 --format csv"
    script = f"import spikewalk; print(spikewalk.load('net.toml').run(time={time}, seed=1))"
    compare(
        "a one-second run", lambda: spikewalk.load("net.toml").run(time=time, seed=1).to_pandas(), line, 9
    )
    compare(
        "  with Python's start, printed",
        lambda: subprocess.check_output([sys.executable, "-c", script]),
        line,
        9,
    )


def time_designs(rows: int) -> None:
    x = np.random.default_rng(1).random(rows)
    data = pd.DataFrame({"x": x, "y": np.sqrt(1 + x)})
    data.to_csv("data.csv", index=False)
    compare(f"fit, {rows} rows", lambda: spikewalk.fit(data), "fit data.csv")
    compare(
        f"train, {rows} rows",
        lambda: spikewalk.train(data, target="y", iterations=20, starts=1),
        "train --data data.csv --target y --iterations 20 --starts 1 --output trained.toml",
    )
    compare(
        f"predict, {rows} rows",
        lambda: spikewalk.load("trained.toml").predict(data).to_pandas(),
        "predict trained.toml --data data.csv --format csv",
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    print(f"{'seconds':44}{'Python':>9}{'command':>9}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        compare("compile", lambda: spikewalk.compile("sqrt(x)+1"), "compile sqrt(x)+1")
        time_designs(100)
        time_designs(100_000)
        write_net(10)
        time_one_second()
        time_commands()
        write_net(100_000)
        time_commands()
