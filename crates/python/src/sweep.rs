//! Sweeps, here or as jobs that an executor does elsewhere.

use crate::scenario::{Overrides, Scenario};
use crate::{answer::Answer, destination::Destination};
use crate::{errors::exception, options, tables::Data, work};
use pyo3::prelude::*;
use spikewalk::{Accept, Control, Error, Executor, Format, Plotted, Report, Settings, SweepOptions};
use std::sync::{Arc, OnceLock};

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
    plot: Vec<String>,
}

impl Request {
    fn plan(&self) -> Result<spikewalk::Sweep<'_>, Error> {
        spikewalk::Sweep::new(&self.scenario, &self.set, &self.settings, &self.options)
    }
}

type Output = Option<(spikewalk::Destination, Format)>;

fn take(output: Option<(PyRef<Destination>, String)>) -> PyResult<Output> {
    output.map(|(file, format)| Ok((file.take()?, options::format_named(&format)?))).transpose()
}

/// Does a sweep and keeps its points in memory. With an output, it also does what the command line does.
fn perform(
    sweep: spikewalk::Sweep,
    plot: &[String],
    output: Output,
    control: Control,
) -> Result<Answer, Error> {
    let plotted = Plotted::new(plot, &sweep)?;
    let outcome = match output {
        None => sweep.collect(control)?,
        Some((file, format)) => {
            let mut outcome = sweep.merge([""; 0])?;
            outcome.summary =
                sweep.write(file, format, control, |point| outcome.points.push(point.clone()))?;
            outcome
        }
    };
    let failure = outcome.summary.failure().map(Error::failed);
    Ok(Answer::new(outcome, move |outcome| Report::of_sweep_with(outcome, &plotted)).failed(failure))
}

/// A Python generator function that has jobs done, as the library's [`Executor`].
#[derive(Debug)]
struct PythonExecutor {
    farm_out: Py<PyAny>,
    packed: String,
    jobs: usize,
    /// The exception that stopped the jobs. It is raised again once the sweep has kept what it can.
    raised: OnceLock<PyErr>,
}

impl Executor for PythonExecutor {
    fn jobs(&self) -> usize {
        self.jobs
    }

    fn execute(&self, jobs: Vec<String>, accept: &mut Accept) -> Result<(), Error> {
        let ended = Python::attach(|py| -> PyResult<_> {
            let results = self.farm_out.bind(py).call1((&self.packed, jobs))?;
            for result in results.try_iter()? {
                if let Err(error) = accept(result?.extract()?) {
                    // Closing the generator cancels the jobs that have not begun.
                    results.call_method0("close")?;
                    return Ok(Err(error));
                }
            }
            Ok(Ok(()))
        });
        ended.unwrap_or_else(|raised| {
            self.raised.get_or_init(|| raised);
            Ok(())
        })
    }
}

#[pymethods]
impl Sweep {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are the keywords of the method in Python")]
    fn new(
        py: Python,
        scenario: &Scenario,
        set: Overrides,
        settings: &str,
        options: &str,
        points: Option<&Bound<PyAny>>,
        expect: Option<&Bound<PyAny>>,
        plot: Vec<String>,
    ) -> PyResult<Self> {
        let (scenario, settings) = (scenario.0.clone(), options::settings(settings)?);
        let options: SweepOptions = options::read(options)?;
        let points = points.map(|points| Data::new("points", points)).transpose()?;
        let expect = expect.map(|expect| Data::new("expect", expect)).transpose()?;
        work::finish(py, None, move |_| {
            let expectation = expect.map(Data::into_expectation).transpose()?;
            let read = |points: Data| points.or_read(|path| spikewalk::Sweep::read_points(&scenario, path));
            let options = SweepOptions { points: points.map(read).transpose()?, expectation, ..options };
            Ok(Self(Arc::new(Request { scenario, set, settings, options, plot })))
        })
    }

    /// Does the sweep on this machine. `output` is an open file and the name of its format.
    fn run(&self, py: Python, output: Option<(PyRef<Destination>, String)>) -> PyResult<Answer> {
        let (request, output) = (self.0.clone(), take(output)?);
        Answer::of(py, request.settings.threads, move |control| {
            perform(request.plan()?, &request.plot, output, control)
        })
    }

    /// Like `run`, but elsewhere. `farm_out` is called with the packed scenario and the jobs, and yields
    /// their results.
    fn run_elsewhere(
        &self,
        py: Python,
        farm_out: Py<PyAny>,
        jobs: Option<usize>,
        output: Option<(PyRef<Destination>, String)>,
    ) -> PyResult<Answer> {
        let (scenario, output) = (self.0.scenario.clone(), take(output)?);
        let packed = work::finish(py, Some(1), move |_| Ok(scenario.pack()))?;
        let jobs = jobs.unwrap_or((SHIPPED_BYTES / packed.len()).clamp(1, JOBS));
        let executor = PythonExecutor { farm_out, packed, jobs, raised: OnceLock::new() };
        // This stays on the caller's thread, so that Ctrl-C reaches `farm_out` while it waits.
        let answer = py.detach(|| {
            perform(self.0.plan()?.with_executor(&executor), &self.0.plot, output, Control::default())
        });
        answer.map_err(exception)?.unless(py, executor.raised.into_inner())
    }
}

/// Does one job of a sweep, on a worker.
#[pyfunction]
pub(crate) fn sweep_job(py: Python, packed: String, job: String, threads: usize) -> PyResult<String> {
    work::finish(py, Some(threads), move |control| {
        spikewalk::sweep_job(&spikewalk::Scenario::unpack(&packed)?, &job, Some(threads), control)
    })
}
