"""Draws the README's figures. Usage: python docs/figures/draw.py, where the package is installed."""

from pathlib import Path

import spikewalk

HERE = Path(__file__).parent

net = spikewalk.example("mutual-inhibition")
net.sweep(vary={"drive": "0.2:3:15"}, precision=0.01, seed=1).figures["q"].save(HERE / "sweep.svg")
net.distribution(precision=0.002, seed=1).figures["tails"].save(HERE / "tails.svg")
