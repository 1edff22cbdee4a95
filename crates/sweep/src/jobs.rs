//! A sweep cut into jobs for other processes or machines. Jobs and their results travel as text.

use crate::order::Order;
use crate::point::{Plan, SweepPoint};
use crate::scenario::fingerprint;
use crate::schedule::{Schedule, gather};
use crate::{Control, Error, Scenario, VERSION};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Something that has a sweep's jobs done elsewhere, such as on a cluster.
pub trait Executor: std::fmt::Debug + Sync {
    /// How many jobs the points should be divided among.
    fn jobs(&self) -> usize;

    /// Has [`sweep_job`] called on each job, and passes each result to `accept` as it arrives. An executor
    /// that is stopped may return early; the sweep then ends as it does after an interrupt.
    ///
    /// # Errors
    /// Those of `accept`.
    fn execute(&self, jobs: Vec<String>, accept: &mut Accept) -> Result<(), Error>;
}

/// The function to which an [`Executor`] passes the result of each job.
pub type Accept<'a> = dyn FnMut(&str) -> Result<(), Error> + 'a;

/// Some points, and all that is needed to do them except the scenario.
#[derive(Serialize, Deserialize)]
struct Job {
    version: String,
    plan: Plan,
    /// An estimate of the number of rows of one point.
    rows: usize,
    /// The values of the swept parameters, by the index of the point.
    points: BTreeMap<u64, Vec<f64>>,
}

#[derive(Serialize, Deserialize)]
struct JobResult {
    /// The fingerprint of the scenario and the plan that the points came from.
    source: String,
    points: Vec<SweepPoint>,
}

fn source(scenario: &Scenario, plan: &Plan) -> String {
    fingerprint(&(scenario.fingerprint(), plan))
}

fn to_text(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key in a job or a result is text or a whole number")
}

fn unreadable(cause: serde_json::Error) -> Error {
    Error::conflict(
        format!("a part of the sweep cannot be read: {cause}"),
        format!("use spikewalk {VERSION} on every machine"),
    )
}

/// The text of the job of doing these points.
pub(crate) fn write_job(plan: &Plan, rows: usize, points: BTreeMap<u64, Vec<f64>>) -> String {
    to_text(&Job { version: VERSION.into(), plan: plan.clone(), rows, points })
}

/// The points in a job's result, which must come from this scenario and plan, and all `belong` to the sweep.
pub(crate) fn read_result(
    text: &str,
    scenario: &Scenario,
    plan: &Plan,
    belongs: impl Fn(&SweepPoint) -> bool,
) -> Result<Vec<SweepPoint>, Error> {
    let result: JobResult = serde_json::from_str(text).map_err(unreadable)?;
    if result.source == source(scenario, plan) && result.points.iter().all(belongs) {
        Ok(result.points)
    } else {
        Err(Error::conflict("a result is from another sweep", "merge only this sweep's own jobs"))
    }
}

/// Does one job of a sweep on so many threads, and returns its result as text.
///
/// # Errors
/// The text is not a job of this version, or the work was interrupted.
pub fn sweep_job(
    scenario: &Scenario,
    job: &str,
    threads: Option<usize>,
    control: Control,
) -> Result<String, Error> {
    let Job { version, plan, rows, points: wanted } = serde_json::from_str(job).map_err(unreadable)?;
    if version != VERSION {
        return Err(Error::conflict(
            format!("this worker has spikewalk {VERSION}"),
            format!("install {version}, which made the job"),
        ));
    }
    let ends = wanted.keys().next().zip(wanted.keys().next_back());
    let span = ends.map_or(0..0, |(&first, &last)| first..last.saturating_add(1));
    let (mut order, mut points) = (Order::new(span.clone()), Vec::new());
    // The job of a resumed sweep has gaps, where points are done already.
    span.filter(|index| !wanted.contains_key(index)).for_each(|index| order.skip(index));

    let values = |index: u64| wanted[&index].clone();
    let schedule = Schedule { scenario, plan: &plan, values: &values, threads, rows };
    schedule.run(&mut order, control, gather(&mut points))?;
    if order.is_complete() {
        Ok(to_text(&JobResult { source: source(scenario, &plan), points }))
    } else {
        Err(Error::Interrupted)
    }
}
