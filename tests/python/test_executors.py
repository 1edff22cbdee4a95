"""A sweep on an executor gives the rows of a local one."""

import multiprocessing
import os
import shutil
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

import spikewalk

SWEEP = {"vary": {"drive": "0.2:1.2:6", "pace": [1, -1, 2]}, "time": 1000, "seed": 5}


def content(result):
    whole = result.to_dict()
    del whole["timing"]
    return whole


@pytest.fixture
def net():
    """A scenario whose files are gone, as they are for a worker on another machine."""
    Path("away").mkdir()
    Path("away/synapses.csv").write_text("from,to,excite\na,b,0.4\nb,a,0.1\n")
    Path("away/net.toml").write_text("""
        model = "gelenbe"
        parameters = { drive = 1, pace = 1 }
        neurons = [{ name = "a", rate = 2, excitation = "drive" }, { name = "b", rate = "pace" }]
        synapses = "synapses.csv"
    """)
    net = spikewalk.load("away/net.toml")
    shutil.rmtree("away")
    return net


@pytest.mark.parametrize("jobs", [None, 1, 5])
def test_threads(net, jobs):
    with ThreadPoolExecutor(2) as executor:
        assert content(net.sweep(executor=executor, jobs=jobs, **SWEEP)) == content(net.sweep(**SWEEP))
        shard = {**SWEEP, "shard": "2/3"}
        assert content(net.sweep(executor=executor, jobs=jobs, **shard)) == content(net.sweep(**shard))


@pytest.mark.parametrize("start", multiprocessing.get_all_start_methods())
def test_processes_started_after_a_local_sweep(net, start):
    local = content(net.sweep(**SWEEP))
    with ProcessPoolExecutor(2, multiprocessing.get_context(start)) as executor:
        assert content(net.sweep(executor=executor, **SWEEP)) == local


def test_all_jobs_share_one_fresh_seed(net):
    with ThreadPoolExecutor(2) as executor:
        spread = net.sweep(executor=executor, **{**SWEEP, "seed": None})
    assert content(spread) == content(net.sweep(**{**SWEEP, "seed": spread.run["seed"]}))


def test_a_broken_executor_leaves_the_first_points_and_cancels_the_rest(net):
    class Breaking(Executor):
        futures = []

        def submit(self, work, *arguments):
            if len(self.futures) == 4:
                raise OSError("no more workers")
            self.futures.append(Future())
            if len(self.futures) <= 2:
                self.futures[-1].set_result(work(*arguments))
            return self.futures[-1]

    with pytest.raises(OSError, match="no more workers") as stop:
        net.sweep(executor=Breaking(), **SWEEP)
    assert stop.value.partial.interrupted and stop.value.partial.counts["done"] == 2
    assert [future.cancelled() for future in Breaking.futures] == [False, False, True, True]


def test_dask_also_when_a_worker_dies(net, folder):
    grave = folder / "grave"

    def doomed(work, *arguments):
        """The first time round, the worker does the job and dies before it can hand it in."""
        result = work(*arguments)
        if not grave.exists():
            grave.write_text(str(os.getpid()))
            os._exit(1)
        return result

    class Mortal(Executor):
        submitted = 0

        def submit(self, *job):
            self.submitted += 1
            return executor.submit(doomed, *job) if self.submitted == 9 else executor.submit(*job)

    loopback = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": folder}
    loopback["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **loopback) as cluster,
        Client(cluster) as client,
    ):
        executor, local = client.get_executor(), content(net.sweep(**SWEEP))
        assert content(net.sweep(executor=executor, **SWEEP)) == local
        workers = set(client.run(os.getpid).values())
        assert len(workers) == 2 and os.getpid() not in workers

        assert content(net.sweep(executor=Mortal(), **SWEEP)) == local
        assert int(grave.read_text()) in workers
