"""Each command gives the command line's numbers exactly."""

import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import spikewalk

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def net():
    return spikewalk.load("net.toml")


def test_run(net, same_as):
    result = net.run(time=2000, replicas=np.int64(3), seed=2**63 + 1, engine="queue", set={"drive": 0.7})
    same_as(
        result, f"run net.toml --time 2000 --replicas 3 --seed {2**63 + 1} --engine queue --set drive=0.7"
    )


def test_solve(net, same_as, command):
    result = net.solve()
    same_as(result, "solve net.toml")
    assert result.to_pandas().theory[0] == pytest.approx(1 / 2.3, abs=1e-12)
    assert str(result) == command("solve net.toml").rstrip()


def test_validate(net, same_as):
    result = net.validate(precision=0.01, seed=3)
    same_as(result, "validate net.toml --precision 0.01 --seed 3")
    assert result.verdict == "agree"


def test_a_run_without_a_seed_can_be_repeated_from_its_record(net):
    first = net.run(time=500)
    assert net.run(**first.run["settings"]).to_pandas().equals(first.to_pandas())


def test_a_theory_of_ones_own(net, same_as):
    wrong = pd.DataFrame({"name": ["a", "b"], "q": [0.6, None]})
    wrong.to_csv("wrong.csv", index=False)
    for expect in (wrong, wrong.set_index("name"), {"name": "a", "q": 0.6}, Path("wrong.csv")):
        result = net.validate(expect=expect, precision=0.01, seed=1)
        assert result.verdict == "disagree"
        same_as(result, "validate net.toml --expect wrong.csv --precision 0.01 --seed 1")


@pytest.mark.parametrize("at", [[1, 2, 3], range(1, 4), np.linspace(1, 3, 3), "1:3:3"])
def test_transients(net, same_as, at):
    times = at if isinstance(at, str) else "1,2,3"
    same_as(net.run(at=at, replicas=200, seed=1), f"run net.toml --at {times} --replicas 200 --seed 1")


def test_an_eisman_net(same_as):
    result = spikewalk.example("square-root").validate(precision=0.02, seed=1)
    same_as(result, "validate scenarios/square-root.toml --precision 0.02 --seed 1")


def test_trace(net, command):
    text = command("trace net.toml --neuron b --time 50 --warmup 5 --seed 4")
    result = net.trace("b", time=50, warmup=5, seed=4, output="trace.csv")
    rows = pd.read_csv(io.StringIO(text))
    pd.testing.assert_frame_equal(result.to_pandas(), rows, check_exact=True)
    assert Path("trace.csv").read_text() == text
    assert result.to_dict() == {
        "seed": 4,
        "neurons": ["b"],
        "replicas": 1,
        "span": [5.0, 55.0],
        "notes": [],
        "results": rows.to_dict("records"),
    }


def test_distribution(net, same_as):
    result = net.distribution(neuron=["a"], time=2000, seed=1)
    same_as(result, "distribution net.toml --neuron a --time 2000 --seed 1")


def test_rare_tails(net, same_as):
    result = net.distribution("a", down_to=1e-6, precision=0.01, seed=1)
    same_as(result, "distribution net.toml --neuron a --down-to 1e-6 --precision 0.01 --seed 1")
    last = result.to_pandas().query("statistic == 'tail'").iloc[-1]
    assert last["estimate"] <= 1e-6
    assert last["estimate"] == pytest.approx(last["theory"], rel=0.4)


def test_inspect(command):
    net = spikewalk.example("quintic")
    assert net.inspect().to_dict() == json.loads(command("inspect scenarios/quintic.toml --format json"))
    assert net.inspect().rank == net.inspect().to_pandas()["rank"].max()
    assert net.to_dot() == command("inspect scenarios/quintic.toml --format dot")


def test_sweep(net, same_as):
    result = net.sweep(vary={"pace": "1:2:2", "drive": np.array([0.2, 0.6])}, time=500, seed=1, shard="1/2")
    same_as(result, "sweep net.toml --vary pace=1:2:2 --vary drive=0.2,0.6 --time 500 --seed 1 --shard 1/2")


def test_a_sweep_of_listed_points_into_a_file(net, command):
    points = pd.DataFrame({"drive": [0.2, -1, 0.6], "pace": [1, 1, 2]})
    points.to_csv("points.csv", index=False)
    result = net.sweep(points=points, mode="solve", output="rows.csv")
    assert result.counts["invalid"] == 1
    assert Path("rows.csv").read_text() == command(
        "sweep net.toml --points points.csv --mode solve --format csv"
    )
    assert result.to_pandas().equals(net.sweep(points="points.csv", mode="solve").to_pandas())


def test_fit(command):
    net = spikewalk.fit("exp(-x)", domain={"x": (0, 2)}, tolerance=0.01, output="fitted.toml")
    assert Path("fitted.toml").read_text() == command("fit exp(-x) --domain x=0:2 --tolerance 0.01")
    value = net.solve(set={"x": 0.3}).to_pandas().set_index("name").theory["result"]
    assert abs(value - np.exp(-0.3)) <= net.summary.error <= 0.01


def test_fit_to_samples(command):
    samples = pd.DataFrame({"x": np.linspace(0, 1, 40)}).assign(y=lambda table: np.sqrt(1 + table.x))
    samples.to_csv("samples.csv", index=False)
    expected = command("fit samples.csv --tolerance 0.01")
    for source in (samples, "samples.csv"):
        assert spikewalk.fit(source, tolerance=0.01).to_toml() == expected


def test_compile(command):
    assert spikewalk.compile("sqrt(x)+1").to_toml() == command("compile sqrt(x)+1")
    root = spikewalk.compile(root="x^2 - 2", near=1.4)
    assert root.summary.value == pytest.approx(2**0.5)
    assert root.solve().to_pandas().query(
        "name == 'result' and quantity == 'ratio'"
    ).theory.item() == pytest.approx(2**0.5)


@pytest.mark.parametrize("at", [None, "1,2"])
def test_sensitivities(net, same_as, at):
    result = net.solve(sensitivities=True, at=at and [1, 2], set={"drive": 0.7})
    same_as(result, f"solve net.toml --sensitivities --set drive=0.7 {f'--at {at}' if at else ''}")


@pytest.fixture
def data():
    table = pd.DataFrame(np.random.default_rng(1).random((30, 2)), columns=["drive", "other"])
    table = table.assign(y=table.drive * table.other, side=np.where(table.drive > 0.5, "right", "left"))
    table.to_csv("data.csv", index=False)
    return table


def test_train_a_layered_net(data, command):
    line = (
        "train --data data.csv --target side --ignore y --hidden 3 --test-rows 0,5,9 --seed 2 -o theirs.toml"
    )
    scores = json.loads(command(f"{line} --format json"))
    for source in (data, "data.csv"):
        net = spikewalk.train(
            source, target="side", ignore=["y"], hidden=3, test_rows=np.array([0, 5, 9]), seed=2
        )
        assert net.to_toml() == Path("theirs.toml").read_text()
        assert net.summary.to_dict() == scores
    assert net.summary.to_pandas().rows.tolist() == [27, 3]


def test_train_a_scenario(net, data, command):
    trained = net.train(data, test=data, iterations=20, starts=1, output="ours.toml")
    theirs = command("train net.toml --data data.csv --test data.csv --iterations 20 --starts 1")
    assert Path("ours.toml").read_text() == trained.to_toml() == theirs != net.to_toml()


def test_predict(net, data, same_as):
    same_as(net.predict(data), "predict net.toml --data data.csv")
    result = net.predict("data.csv", spikes=True, time=200, seed=1)
    same_as(result, "predict net.toml --data data.csv --spikes --time 200 --seed 1")


def test_every_bundled_example_loads():
    assert spikewalk.examples().keys() == {path.stem for path in Path("scenarios").glob("*.toml")}
    for name in spikewalk.examples():
        assert spikewalk.example(name).to_dot() == spikewalk.load(f"scenarios/{name}.toml").to_dot()


def test_the_package_brings_the_command(command):
    script = Path(sys.executable).with_name("spikewalk")
    line = "run net.toml --time 500 --seed 1 --format csv"
    assert subprocess.check_output([script, *line.split()], text=True) == command(line)
    refused = subprocess.run([script, "run", "absent.toml"], capture_output=True, text=True)
    assert refused.returncode == 2 and "absent.toml" in refused.stderr
