//! One point of a sweep: how it is computed, and what is kept of it.

use crate::{
    Control, Error, FrontEnd, Interrupt, Mark, Mode, Outcome, Quantity, Row, Scenario, Settings, Study,
    Verdict,
};
use serde::{Deserialize, Serialize};

/// All that decides a point's result, besides the scenario and the point's own index and values.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Plan {
    pub(super) mode: Mode,
    /// With the seed, and without the threads. The gaps are filled from `[run]` at each point.
    pub(super) settings: Settings,
    /// The front end whose option names the remarks use.
    pub(super) front_end: FrontEnd,
    pub(super) overrides: Vec<(String, f64)>,
    /// The theory to use in place of the built-in one.
    pub(super) expectation: Option<spikewalk_study::Expectation>,
    pub(super) swept: Vec<String>,
    /// The chance of a false alarm at one point, which is the whole sweep's over the number of points.
    pub(super) level: f64,
}

/// A row that owns its name: time, name, quantity, [theory, estimate, low, high], and note.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct OwnedRow(Option<f64>, String, Quantity, [Option<f64>; 4], Option<Mark>);

/// The result at one point of a sweep.
// Its JSON is stored in progress files, so a new field needs `#[serde(default)]`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SweepPoint {
    /// Its place in the whole sweep, from 0.
    pub index: u64,
    /// The value of each swept parameter.
    pub values: Vec<f64>,
    /// Its verdict, allowing for the number of points; `None` if it is invalid or was not validated.
    pub verdict: Option<Verdict>,
    /// Why it is invalid or does not agree, and what else a reader of its numbers must know.
    pub remark: Option<String>,
    /// The events that were simulated for it.
    pub events: u64,
    rows: Vec<OwnedRow>,
}

impl SweepPoint {
    /// Its rows; none if it is invalid.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        self.rows.iter().map(|OwnedRow(time, name, quantity, [theory, estimate, low, high], note)| Row {
            time: *time,
            name,
            quantity: *quantity,
            theory: *theory,
            estimate: *estimate,
            low: *low,
            high: *high,
            note: *note,
            deviation: None,
        })
    }

    /// Whether its values give no net, or none that the study can be done on.
    pub fn is_invalid(&self) -> bool {
        self.rows.is_empty()
    }

    /// The word in the `verdict` column.
    pub fn word(&self) -> Option<&'static str> {
        if self.is_invalid() { Some("invalid") } else { self.verdict.map(Verdict::word) }
    }

    fn enter(&mut self, outcome: Outcome) {
        let keep = |row: Row| {
            OwnedRow(
                row.time,
                row.name.into(),
                row.quantity,
                [row.theory, row.estimate, row.low, row.high],
                row.note,
            )
        };
        self.rows = outcome.results.iter().map(keep).collect();
        self.verdict = outcome.verdict;
        self.events = outcome.run.simulated.map_or(0, |simulated| simulated.events);
        let reason = outcome.reason.filter(|_| outcome.verdict != Some(Verdict::Agree));
        let worst = outcome.findings.first().map(ToString::to_string);
        let inexact = outcome
            .theory
            .filter(|theory| !theory.exact)
            .map(|theory| format!("the {} is an approximation here", theory.method));
        let remarks: Vec<_> =
            [outcome.failure, reason, worst, inexact].into_iter().flatten().chain(outcome.notes).collect();
        self.remark = (!remarks.is_empty()).then(|| remarks.join("; "));
    }
}

impl Plan {
    /// The overrides at a point that has these values.
    pub(super) fn parameters(&self, values: &[f64]) -> Vec<(String, f64)> {
        self.overrides.iter().cloned().chain(self.swept.iter().cloned().zip(values.iter().copied())).collect()
    }

    /// Does a point on the current pool. `None` if it was interrupted, which leaves nothing worth keeping.
    pub(super) fn evaluate(
        &self,
        scenario: &Scenario,
        index: u64,
        values: Vec<f64>,
        interrupt: &Interrupt,
    ) -> Option<SweepPoint> {
        let outcome = scenario.build(&self.parameters(&values)).map_err(Error::from).and_then(|instance| {
            let settings = Settings { front_end: self.front_end, ..self.settings.or(&instance.settings) };
            let study = Study {
                expectation: self.expectation.as_ref(),
                point: index,
                level: self.level,
                ..Study::new(self.mode, &settings)
            };
            study.evaluate(&instance, Control { interrupt, ..Control::default() })
        });
        interrupt.check().ok()?;
        let mut point =
            SweepPoint { index, values, verdict: None, remark: None, events: 0, rows: Vec::new() };
        match outcome.map_err(|error| error.worded_for(self.front_end)) {
            Ok(outcome) => point.enter(outcome),
            // Without its place, the message is the same on a worker that has no files.
            Err(Error::Scenario(error)) => point.remark = Some(error.brief()),
            Err(error) => point.remark = Some(error.to_string()),
        }
        Some(point)
    }
}
