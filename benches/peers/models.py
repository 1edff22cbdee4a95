"""A Gelenbe net in SimPy or in LINE, for main.rs: a job comes in as JSON, and a run goes out."""

import json
import random
import subprocess
import sys
from collections.abc import Generator
from importlib.metadata import distribution
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

# LINE runs out of memory on the nets with more.
MOST_SYNAPSES = 20_000


def with_simpy(job: dict[str, Any]) -> dict[str, Any]:
    """A plain model: a process for each outside stream, and one for each excited neuron."""
    import simpy

    count = len(job["neurons"])
    world = simpy.Environment()
    potentials, excited, since = [0] * count, [0.0] * count, [0.0] * count
    firing: list[Any] = [None] * count
    routes: list[list[tuple[int, int] | None]] = [[] for _ in range(count)]
    weights: list[list[float]] = [[] for _ in range(count)]
    for source, target, excite, inhibit in job["links"]:
        routes[source].append((target, 1 if excite else -1))
        weights[source].append(excite + inhibit)
    for source in range(count):
        routes[source].append(None)
        weights[source] = [*accumulate(weights[source]), 1.0]

    def signal(neuron: int, step: int) -> None:
        if potentials[neuron] + step < 0:
            return
        potentials[neuron] += step
        if potentials[neuron] == 0:
            excited[neuron] += world.now - since[neuron]
            if firing[neuron] is not world.active_process:
                firing[neuron].interrupt()
        elif potentials[neuron] == step:
            since[neuron], firing[neuron] = world.now, world.process(fire(neuron))

    def fire(neuron: int) -> Generator[Any, Any, None]:
        try:
            while potentials[neuron]:
                yield world.timeout(random.expovariate(job["neurons"][neuron][0]))
                signal(neuron, -1)
                if route := random.choices(routes[neuron], cum_weights=weights[neuron])[0]:
                    signal(*route)
        except simpy.Interrupt:
            pass

    def arrive(neuron: int, step: int, rate: float) -> Generator[Any, Any, None]:
        while rate:
            yield world.timeout(random.expovariate(rate))
            signal(neuron, step)

    for neuron, (_, excitation, inhibition) in enumerate(job["neurons"]):
        world.process(arrive(neuron, 1, excitation))
        world.process(arrive(neuron, -1, inhibition))
    start = perf_counter()
    world.run(until=job["time"])
    return {"seconds": perf_counter() - start, "q": [time / job["time"] for time in excited]}


def line_model(job: dict[str, Any]) -> dict[str, Any]:
    """A G-network in LINE's file format. Its Python classes take minutes to build a thousand stations."""

    def clocks(unit: float, negative: float) -> dict[str, Any]:
        rates = {"unit": unit, "negative": negative}
        return {kind: {"type": "Exp", "params": {"lambda": rate}} for kind, rate in rates.items()}

    neurons = {str(at): neuron for at, neuron in enumerate(job["neurons"])}
    totals = [sum(neuron[column] for neuron in neurons.values()) for column in (1, 2)]
    raising = {name: {"sink": 1.0} for name in neurons}
    lowering: dict[str, dict[str, float]] = {name: {} for name in neurons}
    for source, target, excite, inhibit in job["links"]:
        (raising if excite else lowering)[str(source)][str(target)] = excite + inhibit
        raising[str(source)]["sink"] -= excite + inhibit
    raising["outside"] = {name: neuron[1] / totals[0] for name, neuron in neurons.items()}
    spent = {name: {"sink": 1.0} for name in neurons}
    spent["outside"] = {name: neuron[2] / totals[1] for name, neuron in neurons.items()}
    nodes = [
        {"name": "outside", "type": "Source", "service": clocks(*totals)},
        {"name": "sink", "type": "Sink"},
    ]
    for name, (rate, _, _) in neurons.items():
        nodes.append({"name": name, "type": "Queue", "scheduling": "FCFS", "service": clocks(rate, rate)})
    classes = [
        {"name": "unit", "type": "Open"},
        {"name": "negative", "type": "Signal", "openOrClosed": "Open", "signalType": "negative"},
    ]
    matrix = {"unit,unit": raising, "unit,negative": lowering, "negative,negative": spent}
    routing = {"type": "matrix", "matrix": matrix}
    model = {"type": "Network", "name": "net", "nodes": nodes, "classes": classes, "routing": routing}
    return {"format": "line-model", "version": "1.0", "model": model}


def with_line(job: dict[str, Any]) -> dict[str, Any] | None:
    """LINE's discrete-event engine, which stops after a number of spikes."""
    if len(job["links"]) > MOST_SYNAPSES:
        return None
    engine = distribution("line-solver").locate_file("line_solver/bin/ldes")
    with TemporaryDirectory() as folder:
        model, result = Path(folder, "model.json"), Path(folder, "result.json")
        model.write_text(json.dumps(line_model(job)))
        command = [str(engine), "solve", str(model), "-o", str(result), "-s", str(int(job["spikes"]))]
        subprocess.run(command, check=True, capture_output=True)
        found = json.loads(result.read_text())
    return {"seconds": found["runtime"], "q": [shares[0] for shares in found["metrics"]["UN"][1:]]}


if __name__ == "__main__":
    print(json.dumps({"simpy": with_simpy, "line": with_line}[sys.argv[1]](json.load(sys.stdin))))
