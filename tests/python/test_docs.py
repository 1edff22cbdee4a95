"""The Python examples in the docs run, and print what they show."""

import doctest
import re
from pathlib import Path

import pytest

import spikewalk

ROOT = Path(__file__).parents[2]
PAGES = [page for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")] if "```pycon" in page.read_text()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page(page):
    blocks = re.findall(r"```pycon\n(.*?)```", page.read_text(), re.DOTALL)
    test = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page.name, str(page), 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(
        test
    )
    assert tried and not failed


def test_the_packages_own_example():
    failed, tried = doctest.testmod(spikewalk)
    assert tried and not failed
