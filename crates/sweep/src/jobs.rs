//! A sweep in parts for other processes or machines, with nothing but text between them.

use crate::scenario::fingerprint;
use crate::{Control, Error, Scenario, Sweep, SweepOutcome, SweepPoint};
use crate::{order::Order, point::Terms, schedule::Schedule};
use serde::{Deserialize, Serialize};
use std::ops::Range;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Consecutive points, and all that is needed to do them except the scenario.
#[derive(Serialize, Deserialize)]
struct Job {
    version: String,
    terms: Terms,
    rows: usize,
    first: u64,
    values: Vec<Vec<f64>>,
}

#[derive(Serialize, Deserialize)]
struct Part {
    /// The fingerprint of the scenario and the terms that the points came from.
    source: String,
    points: Vec<SweepPoint>,
}

fn source(scenario: &Scenario, terms: &Terms) -> String {
    fingerprint(&(scenario.fingerprint(), terms))
}

fn text(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("jobs and parts have only text for keys")
}

fn damaged(cause: serde_json::Error) -> Error {
    Error::conflict(
        format!("a part of the sweep cannot be read: {cause}"),
        format!("use spikewalk {VERSION} on every machine"),
    )
}

impl Sweep<'_> {
    /// The job of doing those of [`Sweep::points`] that lie in `range`, as text for [`sweep_job`].
    /// [`Scenario::pack`] ships the scenario beside it, once for all jobs.
    pub fn job(&self, range: Range<u64>) -> String {
        let range = range.start.max(self.points().start)..range.end.min(self.points().end);
        let (first, values) = (range.start, range.map(|index| self.space.values(index)).collect());
        text(&Job { version: VERSION.into(), terms: self.terms.clone(), rows: self.rows, first, values })
    }

    /// Puts the results of jobs together, in any order and with any repeats. The outcome is that of
    /// [`Sweep::collect`]; where a point is missing it ends there, as after an interrupt.
    ///
    /// # Errors
    /// A result is not from a job of this sweep.
    pub fn merge(&self, results: impl IntoIterator<Item: AsRef<str>>) -> Result<SweepOutcome, Error> {
        let (mut order, expected) = (Order::new(self.points()), source(self.scenario, &self.terms));
        for result in results {
            let part: Part = serde_json::from_str(result.as_ref()).map_err(damaged)?;
            let belongs = |point: &SweepPoint| {
                self.points().contains(&point.index) && point.values == self.space.values(point.index)
            };
            if part.source != expected || !part.points.iter().all(belongs) {
                return Err(Error::conflict(
                    "a result is from another sweep",
                    "merge only this sweep's own jobs",
                ));
            }
            part.points.into_iter().for_each(|point| order.add(point));
        }
        Ok(SweepOutcome::new(self, std::iter::from_fn(|| order.take()).collect()))
    }
}

/// Does a job from [`Sweep::job`] on so many threads, and returns its result as text for [`Sweep::merge`].
///
/// # Errors
/// The text is not a job of this version, or the work was interrupted.
pub fn sweep_job(
    scenario: &Scenario,
    job: &str,
    threads: Option<usize>,
    control: Control,
) -> Result<String, Error> {
    let Job { version, terms, rows, first, values } = serde_json::from_str(job).map_err(damaged)?;
    if version != VERSION {
        return Err(Error::conflict(
            format!("this worker has spikewalk {VERSION}"),
            format!("install {version}, which made the job"),
        ));
    }
    let mut order = Order::new(first..first.saturating_add(values.len() as u64));
    let values = |index: u64| values[(index - first) as usize].clone();
    let points =
        Schedule { scenario, terms: &terms, values: &values, threads, rows }.collect(&mut order, control)?;
    if order.is_complete() {
        Ok(text(&Part { source: source(scenario, &terms), points }))
    } else {
        Err(Error::Interrupted)
    }
}
