"""Times `spikewalk train` against rnnsim on Fisher's iris flowers, and on large tables.

Usage: python benches/train.py [BINARY], after `pip install rnnsim scikit-learn pandas`. The binary
defaults to target/release/spikewalk. Times are CPU seconds; spikewalk's include starting the program and
its files, and rnnsim's are those of `fit` alone.
"""

import io
import json
import subprocess
import sys
import tempfile
from contextlib import chdir, redirect_stdout
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from time import process_time
from typing import Any

import numpy as np
from rnnsim.model import SequentialRNN
from sklearn.datasets import load_iris
from sklearn.model_selection import train_test_split

BINARY = Path(sys.argv[1] if len(sys.argv) > 1 else "target/release/spikewalk").resolve()


def spikewalk(command: str) -> tuple[Any, float]:
    """The result of a command, and its CPU seconds."""
    before = sum(getrusage(RUSAGE_CHILDREN)[:2])
    output = subprocess.check_output([BINARY, *command.split(), "--format", "json"])
    return json.loads(output), sum(getrusage(RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    training, test = train_test_split(load_iris(as_frame=True).frame, test_size=0.33, random_state=42)

    np.random.seed(0)
    rival = SequentialRNN([4, 9, 3])
    rival.compile()
    inputs, classes = training.drop(columns="target"), np.eye(3)[training.target]
    low, span = inputs.min(), inputs.max() - inputs.min()
    start = process_time()
    with redirect_stdout(io.StringIO()):
        rival.fit(train_data=(((inputs - low) / span).to_numpy(), classes), epochs=50, metrics="acc")
    seconds = process_time() - start
    guesses = rival.rnn.predict(((test[inputs.columns] - low) / span).to_numpy()).argmax(axis=1)
    print(f"rnnsim: {np.mean(guesses == test.target):.0%} in {seconds:.2f} s")

    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        training.to_csv("training.csv", index=False)
        test.to_csv("test.csv", index=False)
        trained, seconds = spikewalk(
            "train --data training.csv --test test.csv --target target --classes -o n.toml"
        )
        print(f"spikewalk: {trained['results'][0]['held_out']['accuracy']:.0%} in {seconds:.2f} s")
        answers, seconds = spikewalk("predict n.toml --data test.csv --spikes --seed 1")
        print(f"spikes as theory: {answers['scores'][0]['agreement']['accuracy']:.0%} in {seconds:.1f} s")

        random = np.random.default_rng(1)
        for rows in (10_000, 100_000):
            a, b, c, d = random.random((4, rows))
            y = np.sin(3 * a) * b + c**2 - d / 2 + random.normal(0, 0.02, rows)
            np.savetxt("big.csv", np.c_[a, b, c, d, y], delimiter=",", header="a,b,c,d,y", comments="")
            trained, seconds = spikewalk("train --data big.csv --target y --threads 1 -o n.toml")
            print(f"{rows} rows: R² {trained['results'][0]['held_out']['r_squared']:.3f} in {seconds:.0f} s")


if __name__ == "__main__":
    main()
