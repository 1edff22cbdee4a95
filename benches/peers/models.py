"""A Gelenbe net in SimPy or in LINE, for main.rs: a job comes in as JSON, and a run goes out."""

import json
import random
import sys
from collections.abc import Generator
from itertools import accumulate
from time import perf_counter
from typing import Any

# LINE keeps a routing matrix over all pairs of stations, which rules out a bigger net.
MOST_STATIONS = 2_000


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


def with_line(job: dict[str, Any]) -> dict[str, Any] | None:
    """A G-network on LINE's discrete-event engine, which stops after a number of spikes."""
    import line_solver as line

    if len(job["neurons"]) > MOST_STATIONS:
        return None
    model = line.Network("net")
    outside, sink = line.Source(model, "outside"), line.Sink(model, "sink")
    stations = [line.Queue(model, f"n{at}", line.SchedStrategy.FCFS) for at in range(len(job["neurons"]))]
    unit, negative = line.OpenClass(model, "unit"), line.Signal(model, "negative", line.SignalType.NEGATIVE)
    routing = model.initRoutingMatrix()
    for column, kind in [(1, unit), (2, negative)]:
        total = sum(neuron[column] for neuron in job["neurons"])
        outside.setArrival(kind, line.Exp(total))
        for station, neuron in zip(stations, job["neurons"], strict=True):
            station.setService(kind, line.Exp(neuron[0]))
            routing.set(kind, kind, outside, station, neuron[column] / total)
    departures = [1.0] * len(stations)
    for source, target, excite, inhibit in job["links"]:
        routing.set(unit, unit if excite else negative, stations[source], stations[target], excite + inhibit)
        departures[source] -= excite + inhibit
    for station, departure in zip(stations, departures, strict=True):
        routing.set(unit, unit, station, sink, departure)
        routing.set(negative, negative, station, sink, 1.0)
    model.link(routing)
    start = perf_counter()
    shares = line.LDES(model, samples=int(job["spikes"]), seed=1).getAvgUtil()
    return {"seconds": perf_counter() - start, "q": [float(row[0]) for row in shares[1:]]}


if __name__ == "__main__":
    print(json.dumps({"simpy": with_simpy, "line": with_line}[sys.argv[1]](json.load(sys.stdin))))
