"""What the tests share: a scratch folder with the bundled scenarios, and the command line."""

import io
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
BINARY = Path(os.environ.get("SPIKEWALK", ROOT / "target/debug/spikewalk")).resolve()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test runs in a folder of its own, which holds `scenarios/` and `net.toml`."""
    shutil.copytree(ROOT / "scenarios", tmp_path / "scenarios")
    (tmp_path / "net.toml").write_text("""
        model = "gelenbe"
        parameters = { drive = 1.0, pace = 1.5 }
        neurons = [
            { name = "a", rate = 2, excitation = "drive", inhibition = 0.3 },
            { name = "b", rate = "pace" },
        ]
        synapses = [{ from = "a", to = "b", excite = 0.4, inhibit = 0.3 }]
        outputs = [{ name = "y", value = "2 * potential(a) - q(b)" }]
    """)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command():
    """Runs the native binary, and gives its standard output."""

    def run(line):
        done = subprocess.run([BINARY, *line.split()], capture_output=True, text=True, timeout=300)
        assert done.returncode in (0, 1, 3), done.stderr
        return done.stdout

    return run


def as_keywords(text):
    """The command line's advice, with its flags spelt as Python's keywords."""

    def spell(flag):
        keyword = flag[1].replace("-", "_")
        return f"{keyword}={flag[2]}" if flag[2] else f"`{keyword}`"

    return re.sub(r"--([a-z][a-z-]*)(?: (\d[\d.e-]*))?", spell, text)


@pytest.fixture
def same_as(command):
    """Asserts that a result is the command line's: its JSON, its attributes and its rows."""

    def check(result, line):
        expected, whole = json.loads(as_keywords(command(f"{line} --format json"))), result.to_dict()
        assert whole.keys() == expected.keys()
        for key in expected.keys() - {"timing"}:
            assert whole[key] == expected[key], key
            assert key == "results" or getattr(result, key) == expected[key], key
        rows = pd.read_csv(
            io.StringIO(as_keywords(command(f"{line} --format csv"))),
            dtype=dict.fromkeys(["note", "verdict", "remark"], str),
        )
        pd.testing.assert_frame_equal(result.to_pandas(), rows, check_exact=True)

    return check
