"""Populations, matrices, nets as data frames, stepping by hand, and traces over trials."""

import math

import networkx
import numpy
import pandas
import pytest

import spikewalk

LONE = {"name": "P", "size": 400, "rate": 2, "excitation": 1}


def population(**keys):
    return spikewalk.build("gelenbe", populations=[{**LONE, **keys}])


def relay(**keys):
    return spikewalk.build(
        "eisman",
        parameters={"f": 0.0},
        inputs=[{"name": "x", "frequency": "f"}],
        populations=[{"name": "P", "size": 2, "threshold": 1}],
        connections=[{"from": "x", "to": "P", "rule": "all_to_all", "weight": 1}],
        **keys,
    )


@pytest.mark.parametrize(
    ("law", "sd"),
    [
        ("lognormal(mean = 2, sigma = 0.3)", 2 * math.sqrt(math.expm1(0.09))),
        ("gamma(mean = 2, shape = 4)", 1),
        ("uniform(low = 1, high = 3)", 1 / math.sqrt(3)),
        ("normal(mean = 2, sd = 0.2)", 0.2),
        ("exponential(mean = 2)", 2),
    ],
)
def test_drawn_rates_have_their_law_and_follow_the_rows_seed(law, sd):
    rates, again, other = (population(size=10_000, rate=law, seed=seed).neurons["rate"] for seed in (1, 1, 2))
    assert rates.mean() == pytest.approx(2, abs=0.04 * sd) and rates.std() == pytest.approx(sd, rel=0.06)
    assert rates.equals(again) and not rates.equals(other)


def test_a_populations_rows_are_the_means_of_its_members():
    neurons = {"name": list("abc"), "rate": [2, 4, 8], "excitation": 1, "population": ["P", None, "P"]}
    net = spikewalk.build("gelenbe", neurons=neurons, outputs=[{"name": "o", "value": "q(P)"}])
    result = net.validate(by="population", quantities="q", seed=1)
    rows = result.to_pandas()
    assert result.verdict == "agree" and rows["name"].tolist() == ["b", "P", "o"]
    assert rows["theory"].tolist() == pytest.approx([0.25, 0.3125, 0.3125])
    for by in ("neuron", "population"):
        assert net.validate(by=by, at=[0, 1, 2], seed=1).verdict == "agree"


def test_a_default_population_takes_the_neurons_that_have_none():
    edges = {"from": ["a", "b"], "to": ["b", "c"]}
    keys = {"edges": edges, "wiring": {"share": 0.5}, "defaults": {"rate": 1, "population": "P"}}
    net = spikewalk.build("gelenbe", neurons=[{"name": "b", "population": "Q"}], **keys)
    assert net.neurons["population"].tolist() == ["Q", "P", "P"]
    assert net.inspect().populations == [{"name": "Q", "size": 1}, {"name": "P", "size": 2}]
    unused = spikewalk.build("gelenbe", populations=[{**LONE, "name": "Q"}], defaults={"population": "P"})
    assert 'populations: "Q" of 400\n' in str(unused.inspect())


def test_a_large_population_is_judged_by_its_sum_and_not_by_its_slowest_member():
    def run(load):
        neurons = {"name": range(2000), "rate": 1, "excitation": [load] + [0.5] * 1999, "population": "P"}
        return spikewalk.build("gelenbe", neurons=neurons).validate(by="population", budget=3e7, seed=1)

    result = run(0.75)
    # That member has an effective sample in about 56 units of time, and by itself would need 128 of them.
    assert result.verdict == "agree" and result.run["time"] * result.run["replicas"] < 5000
    # A member that never settles could have any mean, and so could the population.
    assert run(0.999).verdict == "inconclusive"


def test_a_long_table_shows_each_of_a_few_populations():
    net = spikewalk.build("gelenbe", populations=[{**LONE, "name": name, "size": 2} for name in "EI"])
    table = str(net.solve(by="population", at="0:1:200"))
    assert "every population" in table and table.count("  E  ") == table.count("  I  ") == 50


def test_training_keeps_populations_and_the_rates_that_they_drew():
    def train(law):
        members = [{**LONE, "size": 3, "seed": 1, "inhibition": law, "excitation": "x"}]
        outputs = [{"name": "y", "value": "q(P)"}]
        net = spikewalk.build("gelenbe", parameters={"x": 1}, populations=members, outputs=outputs)
        return net, net.train({"x": [0.5, 1], "y": [0.1, 0.2]})

    net, learnt = train("uniform(low = 0, high = 1)")
    assert learnt.neurons[["population", "inhibition"]].equals(net.neurons[["population", "inhibition"]])
    assert learnt.predict({"x": [0.75]}).to_pandas()["theory"][0] == pytest.approx(0.15, abs=1e-3)
    with pytest.raises(spikewalk.Error, match="changes the law"):
        train("uniform(low = 0, high = x)")


def test_a_sweep_and_a_report_take_populations(tmp_path):
    net = spikewalk.build("gelenbe", parameters={"n": 2}, populations=[{**LONE, "size": "n"}])
    swept = net.sweep(vary={"n": [2, 5]}, by="population", quantities="q", seed=1)
    assert swept.verdict == "agree" and swept.to_pandas()["name"].tolist() == ["P", "P"]
    for result in (swept, net.validate(by="population", seed=1), net.run(by="population", at=[1, 2], seed=1)):
        assert result.figures
        result.save_report(tmp_path / "page.html")


def test_a_transients_interval_includes_the_correlations():
    # The units go round a closed ring, so the mean potential never varies, though each member's does.
    ring = [{"from": "P", "to": "P", "rule": "ring(1)", "excite": 1}]
    members = [{"name": "P", "size": 50, "rate": 1, "initial": 2}]
    net = spikewalk.build("gelenbe", populations=members, connections=ring)
    row = net.run(by="population", quantities="potential", at=[5], replicas=100, seed=1).to_pandas().iloc[0]
    assert row["estimate"] == pytest.approx(2) and row["high"] - row["low"] < 0.002


def test_a_populations_transient_follows_the_closed_form_with_few_replicas():
    result = population(capacity=1).run(by="population", quantities="q", at=[0.2, 1], precision=0.01, seed=1)
    rows = result.to_pandas()
    assert result.run["replicas"] < 200 and (rows["high"] - rows["low"]).max() <= 0.02
    assert rows["estimate"].tolist() == pytest.approx([-math.expm1(-3 * t) / 3 for t in (0.2, 1)], abs=0.02)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,3,0\n-1,0,0\n0,0,0\n", "123"),
        (",a,b,c\nb,-1,0,0\na,0,3,0\nc,0,0,0\n", "abc"),
        ("a,b,c\n0,3,0\n-1,0,0\n0,0,0\n", "abc"),
        (",0,1,2\n0,0,3,0\n1,-1,0,0\n2,0,0,0\n", "012"),
        ("0.0e+00 3.0e+00 0\n-1.0e+00 0 0\n0 0 0\n", "123"),
    ],
)
def test_a_matrix_file_as_people_save_it(tmp_path, text, names):
    (tmp_path / "w.csv").write_text(text)
    scenario = 'model = "gelenbe"\nmatrix = "w.csv"\ndefaults = { rate = 1 }\nwiring = { share = 0.8 }'
    net = spikewalk.parse(scenario, tmp_path)
    for each in (net, spikewalk.parse(net.to_toml())):
        assert each.neurons["name"].tolist() == list(names)
        assert each.synapses.values.tolist() == [[*names[:2], 0.8, 0], [*names[1::-1], 0, 0.8]]


def test_values_by_name_go_to_the_neurons_of_those_names():
    weights = pandas.DataFrame(numpy.eye(2), index=["a", "b"], columns=["a", "b"])
    for rate in ({"b": 2, "a": 1}, pandas.Series({"b": 2, "a": 1}), pandas.Series([1, 2])):
        assert spikewalk.from_matrix(weights, rate=rate, share=0.5).neurons["rate"].tolist() == [1, 2]
    masked = spikewalk.from_matrix(numpy.ma.masked_equal([[0, 1], [9, 0]], 9), rate=1, share=0.5)
    assert len(masked.synapses) == 1


def test_a_population_is_injected_and_read():
    sim = population().simulation(seed=1)
    sim.inject("P", 2)
    sim.inject("P[0]", 100)
    assert (sim.potential("P"), sim.potential("P[0]")) == (2.25, 102)


def test_mistakes_are_named(tmp_path):
    (tmp_path / "w.csv").write_text("0,1,2,3\n1,0,2,3\n")
    for words, mistake in [
        ("not square", lambda: spikewalk.parse('model = "gelenbe"\nmatrix = "w.csv"', tmp_path)),
        (r"shape \(2, 3\)", lambda: spikewalk.from_matrix(numpy.ones((2, 3)), rate=1, share=0.5)),
        ("`rate`", lambda: spikewalk.from_matrix(numpy.ones((2, 2)), rate=[1, -1], share=0.5)),
        ("differ in length", lambda: spikewalk.from_matrix([[1, 2], [3]], rate=1)),
        ("value for 7", lambda: spikewalk.from_matrix([[0]], rate=1, excitation={7: 1})),
        ("'w'", lambda: spikewalk.from_networkx(networkx.path_graph(2), weight="w", rate=1, share=1)),
        ('population "P" has no rows', lambda: population().validate(expect={"name": ["P"], "q": [0.5]})),
        ("negative `rate`", lambda: population(rate="normal(mean = 1, sd = 1)").neurons),
        ('population "Q"', lambda: population().trace("Q", time=1)),
        ("population 'Q'", lambda: population().without("Q")),
        ("duration", lambda: population().simulation().advance(-1)),
    ]:
        with pytest.raises(spikewalk.Error, match=words):
            mistake()


@pytest.mark.parametrize("name", ["bipolar", "energy-packets", "step-response", "synchronized", "tables"])
def test_a_net_made_of_its_own_frames_is_the_same_net(name):
    net = spikewalk.example(name)
    copy = net.replace(neurons=net.neurons, synapses=net.synapses)
    assert copy.neurons.equals(net.neurons) and len(copy.synapses) == len(net.synapses)
    try:
        theory = net.solve().to_dict()["results"]
    except spikewalk.NoTheoryError:
        return
    copied = copy.solve().to_dict()["results"]
    assert [row.get("theory") for row in copied] == pytest.approx([row.get("theory") for row in theory])


def test_nets_are_joined_and_lesioned():
    a, b = (spikewalk.build("gelenbe", neurons=[{"name": n, "rate": 4, "excitation": 1}]) for n in "ab")
    both = a.join(b, [{"from": "a", "to": "b", "excite": 1}])
    assert both.solve(quantities="q").to_pandas()["theory"].tolist() == pytest.approx([0.25, 0.5])
    assert both.without("a").solve(quantities="q").to_pandas()["theory"].tolist() == pytest.approx([0.25])


def test_a_path_does_not_depend_on_how_it_is_cut():
    whole, cut = (population().simulation(seed=1) for _ in range(2))
    whole.advance(1000)
    for _ in range(100):
        cut.advance(10)
    assert (whole.potentials == cut.potentials).all() and whole.potentials.mean() == pytest.approx(1, abs=0.3)


def test_an_eisman_net_is_stepped_and_traced():
    sim = relay(memory=10).simulation(seed=1)
    sim.advance(1000)
    sim.inject("P[1]", 3)
    assert sim.potentials.tolist() == [0, 3]
    sim.set(f=1)
    sim.advance(1000)
    assert sim.potentials.tolist() == [10, 10]

    trace = relay(memory=10).trace("P", time=2000, replicas=2, set={"f": 0.25}, seed=1)
    with pytest.warns(match="memory of 10"):
        rows = trace.to_pandas()
    outputs = rows[rows["event"] != "start"]
    assert rows.columns[0] == "replica" and set(rows["replica"]) == {0, 1}
    assert (outputs["event"] == "spike").mean() == pytest.approx(0.25, abs=0.03)
    chosen = {"seed": 1, "set": {"f": 0.25}}
    assert relay().simulation(**chosen).memory == relay().run(**chosen).run["memory"]
