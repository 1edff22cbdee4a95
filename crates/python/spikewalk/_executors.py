"""A sweep's jobs on a `concurrent.futures.Executor`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from . import _native

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future


def farm_out(executor: "Executor", threads: int, packed: str, jobs: list[str]) -> Iterator[str]:
    """Yield the result of each job as it arrives. Placing and retrying jobs is left to the executor.

    A future is dropped as soon as it completes. Dask would otherwise keep its result on the worker, and
    compute it again if that worker died.
    """
    from concurrent.futures import as_completed

    pending: set[Future[str]] = set()
    try:
        for job in jobs:
            pending.add(executor.submit(_native.sweep_job, packed, job, threads))
        for future in as_completed(pending):
            pending.remove(future)
            yield future.result()
    except (Exception, KeyboardInterrupt):
        # The jobs that did finish are still worth keeping.
        begun = [future for future in pending if not future.cancel()]
        yield from (future.result() for future in begun if future.done() and not future.exception())
        raise
    finally:
        for future in pending:
            future.cancel()
