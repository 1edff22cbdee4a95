"""The keywords `output`, `format` and `report`, which send a result to files."""

from collections.abc import Callable, Mapping, Sequence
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

    def open_output(self, inputs: Sequence[Path]) -> tuple[_native.Destination, str] | None:
        """The open output, if one is wanted, and the name of its format."""
        if self.output is None:
            return None
        return _native.Destination(self.output, inputs), _native.output_format(self.output, self.format)

    def deliver(
        self,
        command: Callable[[], _native.Answer],
        inputs: Sequence[Path],
        *,
        writes_output: bool = False,
        given: Mapping[str, Any] | None = None,
    ) -> Result:
        """Do a command and write the files, which are opened first, so that a bad path costs no time.

        No file may be among the `inputs`. A command that `writes_output` itself leaves only the report.
        """
        page = None if self.report is None else _native.Destination.report(self.report, self.output, inputs)
        output = None if writes_output else self.open_output(inputs)
        answer = None
        try:
            answer = command()
            result = Result(answer, inputs, given)
            if output is not None:
                file, chosen = output
                file.write_answer(answer, chosen)
            if page is not None:
                page.write_text(result._page())
        except BaseException as stop:
            # Neither Ctrl-C nor a full disk loses what has been computed.
            if isinstance(partial := vars(stop).get("partial", answer), _native.Answer):
                vars(stop)["partial"] = Result(partial, inputs, given)
            raise
        return result
