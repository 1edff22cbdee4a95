//! Sweeps, here or as jobs that an executor does elsewhere.

use crate::answer::{self, Answer};
use crate::scenario::{Overrides, Scenario};
use crate::{errors::exception, options, tables::Data, work};
use pyo3::{prelude::*, pybacked::PyBackedStr, types::PyList};
use spikewalk::{Error, Report, Settings, SweepOptions, SweepOutcome};
use std::{path::PathBuf, sync::Arc};

/// By default a sweep is cut into this many jobs, which balances the load on any number of workers up to
/// about as many.
const JOBS: usize = 256;
/// Each job carries the scenario, so a big one gets fewer jobs, to ship about this much in all.
const SHIPPED_BYTES: usize = 1 << 30;

/// A sweep that was asked for.
#[pyclass(frozen, module = "spikewalk._native")]
pub(crate) struct Sweep(Arc<Request>);

struct Request {
    scenario: Arc<spikewalk::Scenario>,
    set: Overrides,
    settings: Settings,
    options: SweepOptions,
}

impl Request {
    fn plan(&self) -> Result<spikewalk::Sweep<'_>, Error> {
        spikewalk::Sweep::new(&self.scenario, &self.set, &self.settings, &self.options)
    }
}

fn answer(outcome: SweepOutcome) -> Answer {
    let failure = outcome.summary.failure();
    Answer::new(outcome, Report::of_sweep).cut_short_by(failure)
}

#[pymethods]
impl Sweep {
    #[new]
    fn new(
        py: Python,
        scenario: &Scenario,
        set: Overrides,
        settings: &str,
        options: &str,
        points: Option<&Bound<PyAny>>,
    ) -> PyResult<Self> {
        let (scenario, settings) = (scenario.0.clone(), options::settings(settings)?);
        let options: SweepOptions = options::read(options)?;
        let points = points.map(|points| Data::new("points", points)).transpose()?;
        work::finish(py, None, move |_| {
            let read = |points: Data| points.or_read(|path| spikewalk::Sweep::read_points(&scenario, path));
            let options = SweepOptions { points: points.map(read).transpose()?, ..options };
            Ok(Self(Arc::new(Request { scenario, set, settings, options })))
        })
    }

    fn collect(&self, py: Python) -> PyResult<Answer> {
        let request = self.0.clone();
        Answer::of(py, request.settings.threads, move |control| request.plan()?.collect(control).map(answer))
    }

    /// Like `collect`, but it writes `path`, and keeps and takes up progress beside it.
    fn save(
        &self,
        py: Python,
        path: PathBuf,
        inputs: Vec<PathBuf>,
        format: Option<&str>,
    ) -> PyResult<Answer> {
        let (request, format) = (self.0.clone(), answer::format_of(&path, format)?);
        Answer::of(py, request.settings.threads, move |control| {
            let sweep = request.plan()?;
            let mut outcome = sweep.merge([""; 0])?;
            outcome.summary =
                sweep.save(&path, format, &inputs, control, |point| outcome.points.push(point.clone()))?;
            Ok(answer(outcome))
        })
    }

    /// Calls `farm_out` with the packed scenario, the jobs and a list to put their results in, and merges
    /// those even if it raises an exception.
    fn spread(&self, py: Python, farm_out: &Bound<PyAny>, jobs: Option<usize>) -> PyResult<Answer> {
        let scenario = self.0.scenario.clone();
        let packed = work::finish(py, Some(1), move |_| Ok(scenario.pack()))?;
        let sweep = py.detach(|| self.0.plan()).map_err(exception)?;
        let (first, count) = (sweep.points().start, sweep.points().end - sweep.points().start);
        let jobs = count.min(jobs.unwrap_or((SHIPPED_BYTES / packed.len()).clamp(1, JOBS)) as u64);
        let start = |job: u64| first + count * job / jobs;
        let jobs: Vec<_> = py.detach(|| (0..jobs).map(|job| sweep.job(start(job)..start(job + 1))).collect());

        let results = PyList::empty(py);
        let stop = farm_out.call1((packed, jobs, &results)).err();
        let results: Vec<PyBackedStr> = results.extract()?;
        answer(py.detach(|| sweep.merge(results)).map_err(exception)?).unless(py, stop)
    }
}

/// Does one job of a sweep, on a worker.
#[pyfunction]
pub(crate) fn sweep_job(py: Python, packed: String, job: String, threads: usize) -> PyResult<String> {
    work::finish(py, Some(threads), move |control| {
        spikewalk::sweep_job(&spikewalk::Scenario::unpack(&packed)?, &job, Some(threads), control)
    })
}
