"""A scenario from dicts, arrays and data frames is the one that a file gives."""

import pickle
import shutil
import sys

import numpy as np
import pandas as pd
import pytest

import spikewalk

NEURONS = [
    {"name": "a", "rate": 2, "excitation": "drive", "inhibition": 0.3},
    {"name": "b", "rate": "pace"},
]


def rows(net):
    return net.validate(time=300, seed=1).to_dict()["results"]


@pytest.mark.parametrize(
    "neurons",
    [
        NEURONS,
        {"name": ("a", "b"), "rate": [2, "pace"], "excitation": ["drive", None], "inhibition": [0.3, None]},
        pd.DataFrame(NEURONS),
        pd.DataFrame(NEURONS).set_index("name"),
        pd.DataFrame(NEURONS).astype({"name": "category", "inhibition": "Float64"}),
        {
            "name": np.array(["a", "b"]),
            "rate": np.array([2, "pace"], dtype=object),
            "excitation": ["drive", np.int8(0)],
            "inhibition": np.ma.array([0.3, 9], mask=[False, True]),
        },
    ],
)
@pytest.mark.parametrize(
    "synapses",
    [
        {"from": "a", "to": ["b"], "excite": np.array([0.4], dtype=">f8"), "inhibit": np.float64(0.3)},
        np.rec.fromrecords([("a", "b", 0.4, 0.3)], names="from,to,excite,inhibit"),
    ],
)
def test_every_form_of_table_gives_the_same_net(neurons, synapses):
    net = spikewalk.build(
        "gelenbe",
        parameters={"drive": 1, "pace": 1.5},
        neurons=neurons,
        synapses=synapses,
        outputs=[{"name": "y", "value": "2 * potential(a) - q(b)"}],
        triggers=[],
    )
    assert rows(net) == rows(spikewalk.load("net.toml"))


def test_single_tables_and_top_level_keys():
    net = spikewalk.build(
        "gelenbe",
        parameters={"drive": 0.5},
        limits={"drive": (0, 1)},
        run={"seed": 2**60 + 1, "time": 100},
        sweep={"drive": np.array([0.25, 0.5])},
        defaults={"rate": 2, "excitation": "drive"},
        wiring={"share": 0.5, "keep": {"kind": ["chemical"]}},
        edges={"from": ["a", "b"], "to": ["b", "a"], "kind": ["chemical", "gap"]},
    )
    assert net.run().run["seed"] == 2**60 + 1
    assert net.sweep(mode="solve").to_pandas().query("quantity == 'q'").theory.tolist() == pytest.approx(
        [0.125, 0.1875, 0.25, 0.375]
    )
    axon = {"from": "x", "to": "n", "weight": 1}
    pulses = spikewalk.build(
        "eisman",
        memory=64,
        inputs={"name": "x", "ratio": 2},
        neurons={"name": "n", "threshold": 1},
        axons=axon,
    )
    assert pulses.run(precision=0.05, seed=1).run["memory"] == 64


@pytest.mark.parametrize("first", [0, 720575940600000001])
def test_integers_are_names_with_all_their_digits(first):
    names = first + np.arange(2)
    net = spikewalk.build(
        "gelenbe",
        neurons={"name": names, "rate": 2, "excitation": [1, 0]},
        synapses={"from": names[:1], "to": [str(names[1])], "excite": 0.5},
    )
    q = net.solve().to_pandas().query("quantity == 'q'")
    assert dict(zip(q.name, q.theory, strict=True)) == pytest.approx({str(first): 0.5, str(first + 1): 0.25})
    assert set(net.trace(names[1], time=10, seed=1).to_pandas().name) == {str(first + 1)}


@pytest.mark.parametrize(
    "label", [lambda at: at, lambda at: at.astype(str), lambda at: pd.Series(at.astype(str))]
)
def test_the_python_that_runs_does_not_grow_with_the_net(label):
    def steps(count):
        cells, fan = np.arange(count), 10
        neurons = {"name": label(cells), "rate": 2, "excitation": 0.5}
        targets = (cells[:, None] + np.arange(1, fan + 1)).ravel() % count
        synapses = {
            "from": label(cells.repeat(fan)),
            "to": label(targets),
            "excite": np.full(targets.size, 0.05),
        }
        events = []

        def note(frame, event, argument):
            events.append(event)
            return note

        sys.settrace(note)
        try:
            table = spikewalk.build("gelenbe", neurons=neurons, synapses=synapses).solve().to_pandas()
        finally:
            sys.settrace(None)
        assert np.allclose(table.theory[table.quantity == "q"], 0.5) and len(table) == 3 * count
        return len(events)

    assert steps(20) + 100 > steps(5000)


def test_a_scenario_survives_pickling_and_saving_without_its_files():
    net = spikewalk.load("scenarios/tables.toml")
    shutil.rmtree("scenarios")
    net.save("whole.toml")
    for copy in (
        pickle.loads(pickle.dumps(net)),
        spikewalk.load("whole.toml"),
        spikewalk.parse(net.to_toml()),
    ):
        assert rows(copy) == rows(net)


@pytest.mark.parametrize(
    ("keys", "kind", "message"),
    [
        ({"neurons": {"name": ["a", "b"], "rate": np.ones(3)}}, spikewalk.ScenarioError, "same length"),
        (
            {"neurons": {"name": "a", "rate": 1, "excitation": np.array([np.nan])}},
            ValueError,
            "neurons, row 1",
        ),
        ({"neurons": {"name": "a", "rate": 1, "excitation": float("inf")}}, ValueError, "neurons, row 1"),
        ({"neurons": {"name": "a", "rat": 1}}, spikewalk.ScenarioError, "did you mean `rate`"),
        ({"nuerons": NEURONS}, spikewalk.ScenarioError, "did you mean `neurons`"),
        ({"neurons": NEURONS[:1], "memory": 5}, spikewalk.ScenarioError, "`memory`"),
        ({"neurons": {"name": "a", "rate": [1j]}}, TypeError, "`neurons.rate` holds a complex"),
        ({"neurons": {"name": "a", "rate": np.array([1 + 1j])}}, TypeError, "complex"),
        ({"neurons": {"name": "a", "rate": np.ones((2, 2))}}, TypeError, "shape"),
        ({"neurons": {"name": {"a", "b"}, "rate": [1, 2]}}, TypeError, "set"),
        ({"neurons": [NEURONS[0], "b"]}, TypeError, "must be a dict"),
        ({"neurons": "neurons.csv"}, TypeError, "data frame"),
    ],
)
def test_bad_tables_are_refused_with_their_place(keys, kind, message):
    with pytest.raises(kind, match=message):
        spikewalk.build("gelenbe", **keys)
