"""The keywords `output`, `format` and `report`, which send a result to files."""

import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

from . import _native
from ._options import Format, Path
from ._result import Result


class Files(NamedTuple):
    """Where a result goes, beside being returned."""

    output: Path | None = None
    format: Format | None = None
    report: Path | None = None

    @classmethod
    def take(cls, options: dict[str, Any]) -> Self:
        """Take these keywords out of a command's options."""
        files = cls(*(options.pop(key, None) for key in cls._fields))
        if files.output is None and files.format is not None:
            raise TypeError("`format` needs `output`; without a file, use to_pandas() or to_dict()")
        return files

    def deliver(
        self, command: Callable[[], _native.Answer], inputs: Sequence[Path], beside: Sequence[Path] = ()
    ) -> Result:
        """Do a command and write the files, which are opened first, so that a bad path costs no time.

        No file may be among the `inputs`, nor among those that the command writes `beside` these.
        """
        paths = [os.path.realpath(path) for path in (self.output, self.report, *beside) if path is not None]
        if len(set(paths)) < len(paths):
            raise _native.Error("`output` and `report` are the same file; give each its own")
        output = None if self.output is None else _native.Destination(self.output, inputs, self.format)
        page = None if self.report is None else _native.Destination(self.report, inputs, None)
        answer = None
        try:
            answer = command()
            result = Result(answer, inputs)
            if output is not None:
                output.write_answer(answer)
            if page is not None:
                page.write_text(result._page())
        except BaseException as stop:
            # Neither Ctrl-C nor a full disk loses what has been computed.
            if isinstance(partial := vars(stop).get("partial", answer), _native.Answer):
                vars(stop)["partial"] = Result(partial, inputs)
            raise
        return result
