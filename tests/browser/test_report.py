"""A real report, opened in Chromium."""

import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import sync_playwright

BINARY = os.environ.get("SPIKEWALK", Path(__file__).parents[2] / "target/debug/spikewalk")
NAME = '<b>&"'
SCENARIO = f"""
model = "gelenbe"
neurons = [{{ name = '{NAME}', rate = 2, excitation = 1 }}, {{ name = "other", rate = 1 }}]
synapses = [{{ from = '{NAME}', to = "other", excite = 0.5 }}]
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """A wrong theory puts the name in the verdict's grounds, as well as in the figures and the table."""
    folder = tmp_path_factory.mktemp("report")
    (folder / "net.toml").write_text(SCENARIO)
    (folder / "wrong.csv").write_text('name,q\n"<b>&""",0.7\n')
    line = "validate net.toml --expect wrong.csv --precision 0.01 --seed 1 --report page.html"
    done = subprocess.run([BINARY, *line.split()], cwd=folder, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1, done.stderr
    return (folder / "page.html").as_uri()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need `chromium` on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser, report):
    with browser.new_page() as page:
        page.goto(report)
        yield page


def test_a_name_shows_as_text(page):
    assert page.locator("b").count() == 0
    assert NAME in page.locator("#summary").inner_text()
    assert NAME in page.locator("pre").inner_text()
    for figure in ("q", "net"):
        assert page.locator(f"figure[data-name={figure}] svg").get_by_text(NAME, exact=True).is_visible()


def test_the_verdict_comes_first(page):
    verdict = page.locator("#verdict")
    assert verdict.text_content() == "disagree"
    rest = [part.bounding_box()["y"] for part in page.locator("figure, pre").all()]
    assert verdict.bounding_box()["y"] < min(*rest, page.viewport_size["height"])


def test_a_figure_saves_as_svg(page):
    with page.expect_download() as saving:
        page.locator("figure[data-name=q]").get_by_role("button", name="Save SVG").click()
    assert saving.value.suggested_filename == "q.svg"
    picture = ElementTree.parse(saving.value.path()).getroot()
    assert picture.tag == "{http://www.w3.org/2000/svg}svg"
    assert NAME in picture.itertext()


def test_the_page_asks_for_nothing_but_itself(browser, report):
    requests, complaints = [], []
    with browser.new_page(offline=True) as page:
        page.on("request", lambda request: requests.append(request.url))
        # A request that the page's own policy blocks shows up in the console.
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.goto(report, wait_until="networkidle")
    assert (requests, complaints) == ([report], [])
