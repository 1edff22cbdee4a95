"""Mistakes are exceptions that name the cause, and cost no file."""

import os
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import spikewalk
from spikewalk._options import Settings, Shared


@pytest.mark.parametrize(
    ("method", "options", "kind", "message"),
    [
        ("run", {"tiem": 10}, TypeError, "unknown keyword `tiem`, expected one of `time`"),
        ("run", {"tiem": None}, TypeError, "`tiem`"),
        ("run", {"time": "long"}, TypeError, "`time`.*expected a number"),
        ("run", {"time": object()}, TypeError, "`time`"),
        ("run", {"time": float("nan")}, spikewalk.Error, "`time` must be finite"),
        ("run", {"time": -1}, spikewalk.BadSettingError, "`time` must be from"),
        ("run", {"seed": -1}, ValueError, "`seed`.*from 0 upward"),
        ("run", {"threads": 0}, ValueError, "`threads`"),
        ("run", {"engine": "fast"}, ValueError, "`engine`.*`queue`"),
        ("run", {"set": {"driv": 1}}, spikewalk.ScenarioError, "did you mean `drive`"),
        ("run", {"set": {"drive": float("nan")}}, ValueError, "drive"),
        ("run", {"set": {"drive": "high"}}, TypeError, "`set`"),
        ("run", {"set": "drive=1"}, TypeError, "`set` must be a dict"),
        ("run", {"format": "csv"}, TypeError, "needs `output`"),
        ("run", {"output": "x", "format": "xml"}, ValueError, "table, json or csv"),
        ("run", {"output": "x", "report": "./x"}, spikewalk.ConflictError, "same file"),
        ("run", {"output": "absent/rows.csv", "time": 1e15}, FileNotFoundError, "absent"),
        ("run", {"output": "rows.xlsx"}, spikewalk.BadSettingError, "cannot be written as .xlsx"),
        ("distribution", {"at": [1, 2]}, spikewalk.BadSettingError, "steady states; leave out `at`"),
        ("solve", {"time": 10}, TypeError, "`time`"),
        ("validate", {"expect": {"name": "c", "q": 0.5}}, spikewalk.ScenarioError, 'no neuron "c"'),
        ("predict", {"data": np.ones((3, 2))}, TypeError, "`data` must be a path, a data frame"),
        ("train", {"data": {"drive": [1], "y": [1]}, "hiden": 3}, TypeError, "`hiden`"),
        ("trace", {"neuron": "c", "time": 1}, spikewalk.Error, 'no neuron "c"'),
        ("sweep", {"vary": {"driv": [1]}}, spikewalk.ScenarioError, "did you mean `drive`"),
        ("sweep", {"vary": {"drive": []}}, ValueError, "`vary"),
        ("sweep", {"vary": {"drive": [-1]}}, spikewalk.Error, "no point is valid"),
    ],
)
def test_a_wrong_keyword(method, options, kind, message):
    with pytest.raises(kind, match=message):
        getattr(spikewalk.load("net.toml"), method)(**options)


def test_the_typed_keywords_are_the_librarys():
    with pytest.raises(TypeError) as refusal:
        spikewalk.load("net.toml").run(nonsense=1)
    known = set(re.findall(r"`(\w+)`", str(refusal.value))) - {"nonsense"}
    assert known == Settings.__optional_keys__ - Shared.__optional_keys__


def test_a_wrong_file_shows_its_line_and_crosses_processes():
    Path("bad.toml").write_text('model = "gelenbe"\n[[neurons]]\nname = "a"\nrat = 2\n')
    with pytest.raises(spikewalk.ScenarioError, match="bad.toml:4") as refusal:
        spikewalk.load("bad.toml")
    assert type(pickle.loads(pickle.dumps(refusal.value))) is spikewalk.ScenarioError


def test_no_input_is_overwritten_even_from_another_folder(folder):
    net, path = spikewalk.load("net.toml"), folder / "net.toml"
    text = path.read_text()
    os.chdir("scenarios")
    for write in (
        lambda: net.solve(output=path),
        lambda: net.solve(report=path),
        lambda: net.solve().save(path),
        lambda: net.solve().save_report(path),
        lambda: net.sweep(vary={"drive": [1]}, output=path),
        lambda: net.save(path),
    ):
        with pytest.raises(spikewalk.Error, match="input"):
            write()
    assert path.read_text() == text


def test_a_failed_command_leaves_its_output_as_it_was(folder):
    Path("rows.csv").write_text("earlier")
    before = set(folder.iterdir())
    with pytest.raises(spikewalk.Error):
        spikewalk.load("net.toml").run(time=-1, output="rows.csv")
    assert Path("rows.csv").read_text() == "earlier" and set(folder.iterdir()) == before


def test_notes_are_not_lost_on_the_way_to_a_data_frame():
    result = spikewalk.example("saturated").solve()
    with pytest.warns(UserWarning, match="flooded"):
        result.to_pandas()


def test_the_class_of_an_error_gives_its_kind():
    net, pulses = spikewalk.load("net.toml"), spikewalk.example("square-root")
    periodic = {"name": "a", "rate": 2, "excitation": "steps(0: 1, 5: 0.2, period = 10)"}
    no_theory = spikewalk.build("gelenbe", neurons=[periodic])
    for command, kind in (
        (no_theory.solve, spikewalk.NoTheoryError),
        (lambda: net.run(replicas=0), spikewalk.BadSettingError),
        (lambda: pulses.distribution(), spikewalk.UnsupportedError),
        (lambda: net.run(time=1e50), spikewalk.LimitError),
        (lambda: net.solve(output="net.toml"), spikewalk.ConflictError),
    ):
        with pytest.raises(spikewalk.Error) as refusal:
            command()
        again = pickle.loads(pickle.dumps(refusal.value))
        assert type(refusal.value) is type(again) is kind and "action" in again.remedy
    assert spikewalk.Error("bare").remedy is None


def test_an_inconclusive_run_gives_the_keywords_for_another_try():
    net = spikewalk.load("net.toml")
    result = net.validate(time=200, replicas=8, precision=0.02, seed=1, set={"drive": 0.5})
    assert result.verdict == "inconclusive"
    for _ in range(4):
        if keywords := result.retry():
            result = net.validate(**keywords)
    assert result.verdict == "agree" and result.retry() is None
    assert result.run["parameters"]["drive"] == 0.5 and result.run["seed"] == 1


def test_no_message_names_a_flag():
    net = spikewalk.load("net.toml")
    wide = spikewalk.build("gelenbe", neurons={"name": np.arange(300), "rate": 2, "excitation": 1})
    texts = [str(result) for result in (net.validate(time=5, seed=1), wide.solve(), wide.inspect())]
    texts += net.sweep(vary={"drive": [1]}, time=5, seed=1).notes
    for command in (
        lambda: net.sweep(),
        lambda: net.run(at=[1], time=1),
        lambda: spikewalk.compile("cbrt(x)"),
        lambda: spikewalk.compile(root="x^2 - 3*x + 2"),
        lambda: spikewalk.train({"x": [1, 2]}),
        lambda: spikewalk.fit("x"),
        lambda: spikewalk.fit("x", domain={"x": (0, 1)}, threads=0),
    ):
        with pytest.raises(spikewalk.Error) as refusal:
            command()
        texts.append(str(refusal.value))
    assert not [text for text in texts if re.search(r"--[a-z]", text)]


def test_a_trace_has_the_notes_on_its_net():
    net = spikewalk.build("gelenbe", neurons=[{"name": "a", "rate": 2, "excitation": 1, "batch": 3}])
    trace = net.trace(time=1)
    assert trace.notes and trace.notes == net.solve().notes and trace.notes[0] in str(trace)
