"""A sweep on an executor gives the rows of a local one."""

import multiprocessing
import os
import shutil
import weakref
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


class Immediate(Executor):
    """Does each job as it is submitted, and breaks after `limit` of them."""

    def __init__(self, limit=None):
        self.limit, self.futures = limit, []

    def submit(self, work, *arguments):
        if len(self.futures) == self.limit:
            raise OSError("no more workers")
        future = Future()
        future.set_result(work(*arguments))
        self.futures.append(weakref.ref(future))
        return future


def test_a_finished_future_is_dropped_at_once():
    """Dask computes a result again if its worker dies while the future is still held."""
    from spikewalk._executors import farm_out

    class Echo(Immediate):
        def submit(self, work, packed, job, threads):
            return super().submit(str, job)

    executor = Echo()
    for seen, _ in enumerate(farm_out(executor, 1, "", list("abcdef"))):
        assert sum(future() is not None for future in executor.futures) == 6 - seen


def test_with_an_output_a_stopped_sweep_resumes_on_any_executor(net):
    plan = {**SWEEP, "seed": None, "output": "rows.csv"}
    with pytest.raises(OSError, match="no more workers") as stop:
        net.sweep(executor=Immediate(limit=5), **plan)
    assert stop.value.partial.reason.startswith("5 of 18 points are kept") and not Path("rows.csv").exists()
    with pytest.raises(spikewalk.ConflictError, match="another `time`"):
        net.sweep(**{**plan, "time": 5})

    executor = Immediate()
    resumed = net.sweep(executor=executor, **plan)
    assert len(executor.futures) == 13 and resumed.run["seed"] == stop.value.partial.run["seed"]
    local = net.sweep(**{**SWEEP, "seed": resumed.run["seed"], "output": "local.csv"})
    assert content(resumed) == content(local) and not Path("rows.csv.progress").exists()
    assert Path("rows.csv").read_text() == Path("local.csv").read_text()


def test_jobs_pass_over_the_points_that_an_earlier_version_kept():
    shutil.copytree(Path(__file__).parents[1] / "stored/0.1.0", ".", dirs_exist_ok=True)
    drive = [0.2, -1, 1.24, 0.4, 1.245, 0.3, 0.5, 0.6, 0.1, 0.7]
    plan = {"vary": {"drive": drive}, "time": 3000, "output": "validate.csv"}
    resumed = spikewalk.load("net.toml").sweep(executor=Immediate(), jobs=2, **plan)
    assert resumed.counts["done"] == 10 and resumed.run["other_versions"] == {"0.1.0": 3}


def fresh_seed(net):
    return net.sweep(vary={"drive": [1]}, time=1, mode="run", executor=Immediate()).run["seed"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the platform cannot fork")
def test_forked_children_draw_seeds_of_their_own(net):
    seeds = [fresh_seed(net)]
    for _ in range(3):
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
            seeds.append(child.submit(fresh_seed, net).result())
    assert len(set(seeds)) == 4


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="the platform has no named pipes")
@pytest.mark.parametrize("executor", [None, Immediate()])
def test_a_sweep_streams_into_a_named_pipe(net, executor):
    os.mkfifo("pipe")
    with ThreadPoolExecutor(1) as reader:
        text = reader.submit(Path("pipe").read_text)
        result = net.sweep(executor=executor, output="pipe", format="csv", **SWEEP)
    result.save("rows.csv")
    assert text.result() == Path("rows.csv").read_text() and not Path("pipe.progress").exists()
