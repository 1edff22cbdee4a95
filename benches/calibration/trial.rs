//! Repeats `validate` over many seeds, and counts how often it is right.

use rayon::prelude::*;
use spikewalk::scenario::{Cell, Table};
use spikewalk::{Control, Expectation, Instance, Mode, Outcome, Quantity, Settings, Study, Verdict};
use spikewalk_stats::critical_value;
use std::collections::BTreeMap;

/// The level at which the far tail of the single comparisons is checked.
pub(crate) const FAR: f64 = 1e-4;

/// So many out of so many.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Count {
    pub(crate) hits: usize,
    pub(crate) total: usize,
}

impl Count {
    fn add(&mut self, hit: bool) {
        self.hits += usize::from(hit);
        self.total += 1;
    }

    pub(crate) fn share(self) -> f64 {
        self.hits as f64 / self.total as f64
    }
}

/// What the runs of one trial gave.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    verdicts: Vec<Verdict>,
    /// The 95% intervals that held the theory's value, by quantity.
    pub(crate) covered: BTreeMap<Quantity, Count>,
    /// The rows that lay beyond the level [`FAR`].
    pub(crate) far: Count,
}

impl Tally {
    pub(crate) fn verdicts(&self, verdict: Verdict) -> usize {
        self.verdicts.iter().filter(|&&given| given == verdict).count()
    }

    fn add(&mut self, outcome: &Outcome) {
        self.verdicts.extend(outcome.verdict);
        let Some(run) = outcome.run.simulated.as_ref().filter(|run| run.settled) else { return };
        for row in outcome.results.iter() {
            if let (Some(theory), Some(low), Some(deviation)) = (row.theory, row.low, row.deviation) {
                let covered = low <= theory && row.high.is_none_or(|high| theory <= high);
                self.covered.entry(row.quantity).or_default().add(covered);
                self.far.add(deviation > critical_value(FAR, run.freedom));
            }
        }
    }
}

/// Validates a net with seeds 0, 1, 2 and so on, against the theory that `expectation` gives for
/// each seed, or else the built-in one.
fn repeat(
    instance: &Instance,
    settings: &Settings,
    seeds: u64,
    expectation: impl Fn(u64) -> Option<Expectation> + Sync,
) -> Tally {
    let tally = std::sync::Mutex::new(Tally::default());
    (0..seeds).into_par_iter().for_each(|seed| {
        let (settings, expectation) = (Settings { seed: Some(seed), ..settings.clone() }, expectation(seed));
        let study = Study { expectation: expectation.as_ref(), ..Study::new(Mode::Validate, &settings) };
        let outcome = study.execute(instance, Control::default()).expect("the net is sound");
        tally.lock().expect("no run panics").add(&outcome);
    });
    tally.into_inner().expect("no run panics")
}

/// Holds a net against its true theory.
pub(crate) fn honest(instance: &Instance, settings: &Settings, seeds: u64) -> Tally {
    repeat(instance, settings, seeds, |_| None)
}

/// Holds a net against its true q, except for one that is wrong by three times the precision: the
/// one with the widest interval, too high for even seeds and too low for odd ones.
pub(crate) fn misled(instance: &Instance, settings: &Settings, seeds: u64) -> Tally {
    let pilot = Settings { seed: Some(u64::MAX), ..settings.clone() };
    let truth =
        Study::new(Mode::Validate, &pilot).execute(instance, Control::default()).expect("the net is sound");
    let error = 3.0 * truth.run.simulated.as_ref().expect("validate simulates").precision;
    let rows = || truth.results.iter().filter(|row| row.quantity == Quantity::Q);
    let width = |row: &spikewalk::Row| row.high.unwrap_or(1.0) - row.low.unwrap_or(0.0);
    let victim = rows().max_by(|a, b| width(a).total_cmp(&width(b))).expect("a net has a neuron").name;
    repeat(instance, settings, seeds, |seed| {
        let mut table = Table::default();
        for row in rows() {
            let shift = if row.name != victim { 0.0 } else { [error, -error][seed as usize % 2] };
            table.push([("name", row.name.into()), ("q", Cell::Number(row.theory? + shift))]);
        }
        Expectation::new(table).ok()
    })
}
