"""What a command returns."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _native
from ._options import Format, Path
from ._snapshot import Snapshot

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
            raise _native.BadSettingError(
                f"a figure is saved as SVG, so end the name {os.fspath(path)!r} with .svg"
            )
        _native.Destination(path, self._inputs).write_text(self.svg)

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

    def __init__(
        self,
        answer: _native.Answer | Snapshot,
        inputs: Sequence[Path],
        given: Mapping[str, Any] | None = None,
    ) -> None:
        self._answer = answer
        self._inputs = inputs
        # The keywords that said what to study, rather than how.
        self._given = given or {}

    def __reduce__(self) -> tuple[type["Result"], tuple[object, ...]]:
        answer = self._answer
        snapshot = answer if isinstance(answer, Snapshot) else Snapshot(answer, self._title)
        return Result, (snapshot, self._inputs, self._given)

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

    def retry(self) -> dict[str, Any] | None:
        """The keywords for a `run` or `validate` that should remove this result's `doubts`.

        It is `None` if there are no doubts, or no setting removes them. The keywords include the seed,
        and any `set` and `expect` that were given.
        """
        settings = self._answer.retry()
        if settings is None:
            return None
        keywords = {**json.loads(settings), **self._given}
        return {key: value for key, value in keywords.items() if value is not None}

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows, as in the CSV. A data frame has no place for the `notes`, so each is a warning."""
        for note in self._facts.get("notes", ()):
            warnings.warn(note, stacklevel=2)
        return data_frame(self._answer.columns())

    def to_neo(self, unit: str = "s") -> Any:
        """A trace's spikes as a `neo.Block`, with a segment for each replica and a train for each neuron.

        `unit` is what one unit of model time stands for. It needs `pip install "spikewalk[neo]"`.
        """
        import neo

        if "span" not in self._facts:
            raise _native.UnsupportedError("only the result of `trace` has spike trains")
        rows = data_frame(self._answer.columns())
        spikes = rows[rows["event"] == "spike"]
        spikes = spikes if "replica" in spikes else spikes.assign(replica=0)
        times, places = spikes["time"].to_numpy(), spikes.groupby(["replica", "name"]).indices
        (start, stop), block = self.span, neo.Block(seed=self.seed)
        for replica in range(self.replicas):
            segment = neo.Segment(name=f"replica {replica}", index=replica)
            segment.spiketrains = [
                neo.SpikeTrain(times[places.get((replica, name), [])], stop, unit, t_start=start, name=name)
                for name in self.neurons
            ]
            block.segments.append(segment)
        return block

    def to_dict(self) -> dict[str, Any]:
        """All that `--format json` gives."""
        whole: dict[str, Any] = json.loads(self._answer.text("json"))
        return whole

    def save(self, path: Path, format: Format | None = None) -> None:
        """Write it to a file, by default in the format that the extension stands for."""
        file = _native.Destination(path, self._inputs)
        chosen = _native.output_format(path, format)
        if isinstance(self._answer, Snapshot):
            file.write_text(self._answer.text(chosen))
        else:
            file.write_answer(self._answer, chosen)

    def save_report(self, path: Path) -> None:
        """Write the page that `--report` gives: one HTML file with the verdict, figures and numbers."""
        _native.Destination(path, self._inputs).write_text(self._page())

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

    @property
    def _title(self) -> str:
        return os.path.basename(self._inputs[0]) if self._inputs else ""

    def _page(self) -> str:
        return self._answer.html(self._title)


def data_frame(columns: Iterable[tuple[str, str, bytearray, list[str]]]) -> "pandas.DataFrame":
    """The data frame of columns as the extension gives them."""
    import pandas

    series = {name: _column(dtype, cells, words) for name, dtype, cells, words in columns}
    return pandas.DataFrame(series, copy=False)


def _column(dtype: str, cells: bytearray, words: list[str]) -> Any:
    """A column of a data frame. Unless it holds numbers, a cell is an index into `words`, or -1."""
    import numpy
    import pandas

    if dtype in ("float64", "int64"):
        return numpy.frombuffer(cells, dtype=dtype)
    indices = numpy.frombuffer(cells, dtype="int64")
    if dtype == "bool":
        flags = pandas.array([*(word == "true" for word in words), None], dtype="boolean")[indices]
        return flags if flags.isna().any() else flags.to_numpy(dtype=bool)
    if dtype == "object":
        return numpy.array([*map(json.loads, words), None], dtype=object)[indices]
    return pandas.Series(numpy.array([*words, None], dtype=object)[indices], dtype=str)
