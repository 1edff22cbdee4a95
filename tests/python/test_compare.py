"""Two designs on common random numbers, and the choice of what a sweep draws."""

import pickle

import pytest

import spikewalk


def test_a_change_and_a_second_net_give_the_same_differences(tmp_path):
    net = spikewalk.example("single-neuron")
    changed = net.compare(change={"drive": "1 + 1/50"}, seed=1, report=tmp_path / "page.html")
    other = net.compare(net.replace(set={"drive": 1.02}), seed=1)
    rows = changed.to_pandas()
    assert rows.equals(other.to_pandas())
    # q is drive / 2.
    assert rows["estimate"][0] == pytest.approx(0.01, abs=0.0012)
    assert changed.run["precision"] == 0.0005
    assert list(pickle.loads(pickle.dumps(changed)).figures) == ["q", "potential", "firing_rate"]
    assert "Comparison" in (tmp_path / "page.html").read_text()


def test_set_holds_for_both_designs_and_a_retry_keeps_the_change():
    net = spikewalk.example("single-neuron")
    short = net.compare(set={"drive": 0.5}, change={"drive": 0.6}, budget=2e4, seed=1)
    assert short.changes == [{"name": "drive", "first": 0.5, "second": 0.6}]
    assert short.doubts and net.compare(**short.retry()).changes == short.changes


def test_mistakes_are_named():
    net = spikewalk.example("single-neuron")
    with pytest.raises(spikewalk.BadSettingError, match="only one design"):
        net.compare()
    with pytest.raises(TypeError, match="change="):
        net.compare({"drive": 2})
    with pytest.raises(spikewalk.ScenarioError, match="drive"):
        net.compare(change={"driv": 2})
    with pytest.raises(spikewalk.UnsupportedError, match="same model"):
        net.compare(spikewalk.example("square-root"))


def test_a_sweep_draws_what_is_chosen():
    net = spikewalk.example("mutual-inhibition")
    assert list(net.sweep(vary={"drive": [0.2, 0.6]}, mode="solve", plot="potential(b)").figures) == [
        "potential"
    ]
    with pytest.raises(spikewalk.BadSettingError, match="`quantities`"):
        net.sweep(vary={"drive": [0.2, 0.6]}, mode="solve", plot=["q", "loss"])
