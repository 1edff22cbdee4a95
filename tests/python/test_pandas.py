"""Tables and results behave as a pandas user expects."""

import copy
import datetime
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import spikewalk

SECONDS = pd.to_timedelta([1, 2], unit="s")
DAYS = pd.date_range("2020-01-01", periods=2)


def two_neurons(**columns):
    return spikewalk.build("gelenbe", neurons={"name": ["a", "b"], "rate": 4, "excitation": 1, **columns})


@pytest.mark.parametrize(
    "times",
    [
        pd.Series(SECONDS),
        pd.Series(DAYS),
        pd.Series(DAYS.tz_localize("UTC")),
        pd.Series([SECONDS[0], pd.NaT]),
        pd.Series(SECONDS, dtype="category"),
        np.array([1, 2], dtype="m8[ns]"),
        [np.timedelta64(1, "ns"), np.timedelta64(2, "ns")],
        [datetime.timedelta(1), None],
        np.timedelta64(1, "ns"),
    ],
)
def test_dates_and_durations_are_refused_with_advice(times):
    with pytest.raises(TypeError, match=r"`neurons.rate`.*Timedelta\(seconds=1\)"):
        two_neurons(rate=times)


def test_dates_and_durations_are_refused_as_options_but_may_go_unused():
    net, moments = spikewalk.load("net.toml"), np.array([1, 2], dtype="m8[ns]")
    for options in ({"time": moments[0]}, {"at": moments}, {"at": SECONDS}, {"set": {"drive": moments[0]}}):
        with pytest.raises(TypeError, match="durations"):
            net.run(**options)
    with pytest.raises(TypeError, match="durations"):
        net.predict(pd.DataFrame({"drive": SECONDS}))
    assert len(net.predict(pd.DataFrame({"drive": [0.5, 1], "day": DAYS})).to_pandas()) == 2


@pytest.mark.parametrize(
    "names",
    [
        np.array([2.0**53, 1]),
        [1e17, 1.0],
        pd.Series([2**60 + 1, 1], dtype=float),
        np.array([2**24, 1], dtype="f4"),
    ],
)
def test_floats_that_cannot_tell_names_apart_are_refused(names):
    with pytest.raises(spikewalk.ScenarioError, match="integers"):
        two_neurons(name=names)


def test_integers_of_any_size_are_names():
    names = [2**53, 2**53 + 1]
    for given in (names, np.array(names), pd.array(names)):
        assert two_neurons(name=given).solve().to_pandas().name.unique().tolist() == list(map(str, names))


@pytest.mark.parametrize(
    "inhibition",
    [
        pd.array([None, 4]),
        pd.array([None, 4.0]),
        pd.array([None, "4"]),
        pd.Categorical([None, 4]),
        [pd.NA, 4],
    ],
)
def test_a_missing_value_is_an_empty_cell(inhibition):
    rows = two_neurons(inhibition=inhibition).solve().to_pandas()
    assert rows.query("quantity == 'q'").theory.tolist() == pytest.approx([1 / 4, 1 / 8])


def test_a_column_has_its_type_whatever_its_cells():
    net = spikewalk.load("net.toml")
    rows = net.sweep(vary={"drive": [1]}, mode="solve").to_pandas()
    for column in ("note", "verdict", "remark"):
        assert rows[column].isna().all() and not rows[column].str.contains("x", na=False).any()
    assert rows.estimate.dtype == float
    for example, recurrent in ((net, False), (spikewalk.example("mutual-inhibition"), True)):
        flags = example.inspect().to_pandas().recurrent
        assert flags.dtype == bool and (flags == recurrent).all()


def test_a_number_may_be_a_formula_as_on_the_command_line(same_as):
    net = spikewalk.load("net.toml")
    same_as(net.solve(set={"drive": "1/3"}), "solve net.toml --set drive=1/3")
    assert spikewalk.fit("x", domain={"x": (0, "1/4")}).summary.variables[0]["high"] == 0.25


def test_parameters_refuse_a_change_that_would_do_nothing():
    net = spikewalk.load("net.toml")
    with pytest.raises(TypeError, match="set="):
        net.parameters["drive"] = 2
    with pytest.raises(TypeError, match="set="):
        net.parameters.update(drive=2)
    for changed in (net.parameters.copy(), copy.deepcopy(net.parameters)):
        changed["drive"] = 0.5
        assert net.solve(set=changed).run["parameters"] == {"drive": 0.5, "pace": 1.5}


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_result_pickles_whole():
    net, short = spikewalk.load("net.toml"), {"time": 50, "seed": 1}
    trained = spikewalk.train({"x": [0, 1, 2, 3], "y": [0, 1, 4, 9]}, target="y", iterations=3, starts=1)
    restored = pickle.loads(pickle.dumps(trained))
    assert restored.to_toml() == trained.to_toml() and restored.summary.to_dict() == trained.summary.to_dict()

    results = [net.validate(**short), net.trace(**short), net.inspect(), trained.summary]
    for result in [*results, net.sweep(vary={"drive": [1]}, mode="solve")]:
        again = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(result))))
        assert again.to_dict() == result.to_dict() and again.retry() == result.retry()
        assert again._repr_html_() == result._repr_html_() and dir(again) == dir(result)
        pd.testing.assert_frame_equal(again.to_pandas(), result.to_pandas())
        for name, each in (("first", result), ("again", again)):
            each.save(f"{name}.csv")
            each.save_report(f"{name}.html")
        for extension in ("csv", "html"):
            assert Path(f"again.{extension}").read_bytes() == Path(f"first.{extension}").read_bytes()
