"""A result in a form that can be pickled."""

import zlib
from typing import get_args

from . import _native
from ._options import Format


class Snapshot:
    """Everything that the extension's `Answer` can give, worked out in advance. It has the same methods."""

    def __init__(self, answer: _native.Answer, subject: str) -> None:
        # The JSON and the CSV repeat the rows, so they are compressed, at the fastest level.
        self._texts = {form: zlib.compress(answer.text(form).encode(), 1) for form in get_args(Format)}
        self._retry = answer.retry()
        self._facts = answer.facts()
        self._columns = answer.columns()
        self._figures = answer.figures()
        self._html = answer.html(subject)

    def text(self, format: str) -> str:
        return zlib.decompress(self._texts[format]).decode()

    def retry(self) -> str | None:
        return self._retry

    def facts(self) -> str:
        return self._facts

    def columns(self) -> list[tuple[str, str, bytearray, list[str]]]:
        # A data frame takes over the cells, and may change them.
        return [(name, dtype, cells.copy(), words) for name, dtype, cells, words in self._columns]

    def figures(self) -> list[list[str]]:
        return self._figures

    def html(self, subject: str) -> str:
        """The page, which already names its subject."""
        return self._html
