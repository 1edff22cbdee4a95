"""Tables and figures in a notebook."""

from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import spikewalk

NAME = '<b>&"'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def test_every_result_shows_its_table_and_figures_with_names_as_text():
    neurons = {"name": [NAME], "rate": 2, "excitation": "drive"}
    net = spikewalk.build("gelenbe", parameters={"drive": 1}, neurons=neurons)
    short = {"time": 300, "seed": 1}
    sorter = spikewalk.train({"x": [0, 1, 2, 3], NAME: [NAME, NAME, "b", "b"]}, target=NAME)
    for result in (
        sorter.summary,
        sorter.predict({"x": [0, 3]}, spikes=True, **short),
        net.solve(sensitivities=True),
        net.solve(sensitivities=True, at=[1, 2]),
        net.validate(**short),
        net.trace(**short),
        net.distribution(**short),
        net.sweep(vary={"drive": [0.2, 0.6]}, **short),
        net.inspect(),
        spikewalk.compile("sqrt(2)").summary,
        spikewalk.fit("x", domain={"x": (0, 1)}, tolerance=0.05).summary,
    ):
        page = Page(result._repr_html_())
        assert repr(result) in page.text
        assert page.tags.count("img") == page.tags.count("b") == len(result.figures) > 0


def test_the_page_is_the_command_lines_and_a_figure_saves_as_svg(command):
    result = spikewalk.load("net.toml").validate(time=300, seed=1, report="ours.html")
    command("validate net.toml --time 300 --seed 1 --report theirs.html")
    assert Path("ours.html").read_text() == Path("theirs.html").read_text()
    result.figures["q"].save("q.svg")
    assert ElementTree.parse("q.svg").getroot().tag.endswith("svg")


def test_a_long_result_is_cut_before_its_verdict():
    result = spikewalk.load("net.toml").sweep(vary={"drive": "0.1:1:200"}, mode="solve")
    assert len(repr(result).splitlines()) < 200 < len(str(result).splitlines())
    assert repr(result).splitlines()[-1] == str(result).splitlines()[-1]
