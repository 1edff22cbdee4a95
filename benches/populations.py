"""Measures the speed of populations and of nets in a notebook, and the coverage of populations' intervals.

Usage: python benches/populations.py [PART...], where a release build of the package and SciPy are installed.
The parts are step, notebook, steady and transient; by default all run. Times are CPU seconds on one
thread.
"""

import sys
import warnings
from collections.abc import Callable
from resource import RUSAGE_SELF, getrusage
from time import process_time
from typing import Any

import numpy as np
from scipy import sparse

import spikewalk

SEEDS = range(300)


def timed(label: str, work: Callable[[], Any]) -> Any:
    start = process_time()
    result = work()
    print(f"{label}: {process_time() - start:.2f} s")
    return result


def balanced(size: int, drive: float | str = 0.3) -> spikewalk.Scenario:
    """The net of the guide to populations, at any size."""
    return spikewalk.build(
        "gelenbe",
        defaults={"rate": "lognormal(mean = 1, sigma = 0.1)", "excitation": 0.2},
        populations=[
            {"name": "E", "size": size * 4 // 5, "excitation": drive},
            {"name": "I", "size": size // 5},
        ],
        connections=[
            {"from": "E", "to": "E", "rule": "fan_out(20)", "excite": 0.25},
            {"from": "E", "to": "I", "rule": "fan_out(20)", "excite": 0.1},
            {"from": "I", "to": "E", "rule": "fan_out(80)", "inhibit": 0.8},
            {"from": "I", "to": "I", "rule": "fan_out(20)", "inhibit": 0.2},
        ],
    )


def recurrent(size: int, feedback: float, **keys: Any) -> spikewalk.Scenario:
    """One population that sends this share of its spikes back into itself, and has a mean q near 0.4."""
    members = {"name": "P", "size": size, "rate": 1, "excitation": 0.4 * (1 - feedback), **keys}
    loop = {"from": "P", "to": "P", "rule": "fan_out(19)", "excite": feedback}
    return spikewalk.build("gelenbe", populations=[members], connections=[loop])


def step() -> None:
    """20,000 neurons at 400 times, over 20 firing intervals and to ±0.01."""
    net = balanced(20_000, "steps(0: 0.2, 10: 0.4)")
    options: dict[str, Any] = {"by": "population", "at": "0.05:20:400", "precision": 0.01, "threads": 1}
    timed("a step response", lambda: net.run(seed=1, **options).to_pandas())
    print(timed("the same, validated", lambda: net.validate(seed=1, **options)).verdict)
    print(f"the process has used at most {getrusage(RUSAGE_SELF).ru_maxrss // 1024} MB")


def notebook() -> None:
    """A sparse matrix of ten million synapses, and calls of `advance` in which next to nothing happens."""
    size, random = 100_000, np.random.default_rng(1)
    matrix = sparse.random_array((size, size), density=1e-3, format="csr", rng=random)
    matrix.data -= 0.3
    timed("from_matrix", lambda: spikewalk.from_matrix(matrix, rate=1, excitation=0.1, share=0.8))
    sim = balanced(1000).simulation(seed=1)

    def advance() -> None:
        for _ in range(1_000_000):
            sim.advance(1e-6)

    timed("a million calls of advance", advance)


def cover(label: str, net: spikewalk.Scenario, truth: Any, **options: Any) -> None:
    """Prints the share of the intervals of each quantity that hold the truth, over all the seeds."""
    hits = []
    for seed in SEEDS:
        rows = net.run(by="population", seed=seed, threads=1, **options).to_pandas()
        hits.append((rows["low"] <= truth) & (truth <= rows["high"]))
    shares = rows.assign(hit=np.mean(hits, axis=0)).groupby("quantity", sort=False)["hit"].mean()
    print(f"{label}:", ", ".join(f"{quantity} {share:.1%}" for quantity, share in shares.items()))


def steady() -> None:
    """Against the product form, which is exact."""
    nets = {
        "balanced, 500": balanced(500),
        "balanced, 5,000": balanced(5000),
        "feedback 0.9, 50": recurrent(50, 0.9),
        "feedback 0.9, 1,000": recurrent(1000, 0.9),
    }
    for label, net in nets.items():
        truth = net.solve(by="population", quantities="q,potential").to_pandas()["theory"]
        cover(label, net, truth, quantities="q,potential", precision=0.02)


def transient() -> None:
    """With endless servers the mean has a closed form. Other nets are held against many more trials."""
    times = np.array([1, 3, 10, 30])
    linear = recurrent(200, 0.9, servers="infinite")
    cover(
        "feedback 0.9, 200, linear", linear, 0.4 * -np.expm1(-0.1 * times), quantities="potential", at=times
    )
    options: dict[str, Any] = {"quantities": "q,potential", "at": times}
    nets = {
        "feedback 0.9, 200": recurrent(200, 0.9),
        "balanced, 500, with a step": balanced(500, "steps(0: 0.2, 2: 0.4)"),
    }
    for label, net in nets.items():
        reference = net.run(by="population", replicas=20_000, seed=SEEDS.stop, threads=1, **options)
        cover(label, net, reference.to_pandas()["estimate"], **options)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (step, notebook, steady, transient)}
    warnings.simplefilter("ignore")
    for name in sys.argv[1:] or parts:
        parts[name]()
