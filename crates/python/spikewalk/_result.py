"""What a command returns."""

import json
import os
import warnings
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _native
from ._options import Format, Path

if TYPE_CHECKING:
    import pandas

_SHOWN_LINES = 160


class Figure:
    """One plot: its `title`, its `caption`, and the picture as `svg`. It shows in a notebook."""

    def __init__(self, title: str, caption: str, svg: str, inputs: Sequence[Path]) -> None:
        self.title = title
        self.caption = caption
        self.svg = svg
        self._inputs = inputs

    def save(self, path: Path) -> None:
        """Write the picture to an SVG file."""
        if not os.fspath(path).lower().endswith(".svg"):
            raise _native.Error(f"a figure is saved as SVG, so end the name {os.fspath(path)!r} with .svg")
        _native.Destination(path, self._inputs, None).write_text(self.svg)

    def __repr__(self) -> str:
        return f"<spikewalk.Figure: {self.title}>"

    def _repr_html_(self) -> str:
        from base64 import b64encode
        from html import escape

        # As an image, the picture keeps its styles and ids to itself, and needs no trusted notebook.
        title, source = escape(self.title), b64encode(self.svg.encode()).decode()
        image = f'<img alt="{title}" src="data:image/svg+xml;base64,{source}">'
        return f"<figure>{image}<figcaption><b>{title}.</b> {escape(self.caption)}</figcaption></figure>"


class Result:
    """The result of a command. It prints as the command line's table, and a notebook adds its figures.

    The keys of its JSON are attributes, such as `verdict`, `notes`, `run` and `timing`, and its rows
    come from `to_pandas`.
    """

    def __init__(self, answer: _native.Answer, inputs: Sequence[Path]) -> None:
        self._answer = answer
        self._inputs = inputs

    @cached_property
    def _facts(self) -> dict[str, Any]:
        facts: dict[str, Any] = json.loads(self._answer.facts())
        return facts

    def __getattr__(self, key: str) -> Any:
        if key.startswith("_"):
            raise AttributeError(key)
        if key not in self._facts:
            known = ", ".join(self._facts)
            raise AttributeError(f"the result has no `{key}`; it has {known}, and rows in to_pandas()")
        return self._facts[key]

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self._facts]

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """The plots, by name."""
        return {
            name: Figure(title, caption, svg, self._inputs)
            for name, title, caption, svg in self._answer.figures()
        }

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows, as in the CSV. A data frame has no place for the `notes`, so each is a warning."""
        import numpy
        import pandas

        for note in self._facts.get("notes", ()):
            warnings.warn(note, stacklevel=2)
        columns = {}
        for name, dtype, cells, words in self._answer.columns():
            values = numpy.frombuffer(cells, dtype=dtype)
            columns[name] = numpy.array([*words, None], dtype=object)[values] if words else values
        return pandas.DataFrame(columns, copy=False)

    def to_dict(self) -> dict[str, Any]:
        """All that `--format json` gives."""
        whole: dict[str, Any] = json.loads(self._answer.text("json"))
        return whole

    def save(self, path: Path, format: Format | None = None) -> None:
        """Write it to a file, by default in the format that the extension stands for."""
        _native.Destination(path, self._inputs, format).write_answer(self._answer)

    def save_report(self, path: Path) -> None:
        """Write the page that `--report` gives: one HTML file with the verdict, figures and numbers."""
        _native.Destination(path, self._inputs, None).write_text(self._page())

    def __str__(self) -> str:
        return self._answer.text("table").rstrip()

    def __repr__(self) -> str:
        lines = str(self).split("\n")
        # The remarks and the verdict stand at the end, so the cut is made before them.
        if len(lines) > _SHOWN_LINES:
            lines[_SHOWN_LINES - 40 : -20] = ["… print() or to_pandas() gives the rest"]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        from html import escape

        return f"<pre>{escape(repr(self))}</pre>" + "".join(f._repr_html_() for f in self.figures.values())

    def _page(self) -> str:
        return self._answer.html(os.path.basename(self._inputs[0]) if self._inputs else "")
