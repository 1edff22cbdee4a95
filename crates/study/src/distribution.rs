//! The distributions behind the means: quantiles and tails of potentials, and inter-spike intervals.

use crate::follow::Follower;
use crate::gelenbe::{period, predict};
use crate::observation::Goal;
use crate::threads::with_threads;
use crate::{Cell, Control, Error, Instance, Mode, Quantity, RunRecord, Settings, Simulated, Study};
use rayon::prelude::*;
use serde::Serialize;
use spikewalk_engine::{Cause, Event};
use spikewalk_stats::{Halt, Quantiles, Seed, Spread};

/// The most histograms of neurons, over all replicas. Each takes up to a few hundred kilobytes.
const MAX_HISTOGRAMS: usize = 1024;
/// Without a given time, about this many events are followed.
const EVENTS: f64 = 2e7;
const QUANTILES: [f64; 6] = [0.1, 0.5, 0.75, 0.9, 0.99, 0.999];
/// The most levels at which a tail is given.
const LEVELS: f64 = 12.0;
/// Histograms count whole numbers, so a replica's time is cut into this many parts.
const TICKS: f64 = (1u64 << 46) as f64;
/// The stage of the seed, apart from the run that finds the warm-up and from its pilots.
const STAGE: u64 = u64::MAX;

/// One point of a distribution.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Statistic {
    /// The neuron.
    pub name: String,
    /// `potential`, whose magnitude is meant, or `interval`, the time from one spike to the next.
    pub quantity: &'static str,
    /// `quantile`, or `tail` for the share of time at a level or above.
    pub statistic: &'static str,
    /// The quantile's share, or the tail's level.
    pub at: f64,
    /// The geometric law's value, where the product form holds.
    pub theory: Option<f64>,
    /// The simulated value.
    pub estimate: f64,
    /// The lower end of its 95% interval.
    pub low: Option<f64>,
    /// The upper end; `None` if the run saw too little of the tail.
    pub high: Option<f64>,
}

/// The result of [`distribution`].
#[derive(Debug, Clone, Serialize)]
pub struct Distribution {
    /// What else a reader of the numbers must know.
    pub notes: Vec<String>,
    /// The numbers, neuron by neuron.
    pub results: Vec<Statistic>,
    /// The run that found the warm-up and the length. Its settings repeat the whole.
    pub run: RunRecord,
}

/// What one replica saw of one neuron.
struct Record {
    potentials: Quantiles,
    intervals: Quantiles,
    /// The potential, and the time from which it has held.
    held: (u64, f64),
    last_spike: Option<f64>,
}

impl Record {
    fn hold_until(&mut self, time: f64, run: &Simulated) {
        let tick = |time: f64| ((time - run.warmup).max(0.0) / run.time * TICKS) as u64;
        self.potentials.record(self.held.0 as f64, tick(time).saturating_sub(tick(self.held.1)));
    }

    fn see(&mut self, event: Event, run: &Simulated) {
        self.hold_until(event.time, run);
        self.held = (event.potential, event.time);
        if matches!(event.cause, Cause::Fired { .. })
            && let Some(before) = self.last_spike.replace(event.time)
            && event.time >= run.warmup
        {
            self.intervals.record(event.time - before, 1);
        }
    }
}

fn record(
    follower: &Follower,
    run: &Simulated,
    replica: usize,
    control: Control,
) -> Result<Vec<Record>, Halt> {
    let fresh = |&index: &usize| {
        let neuron = &follower.net.neurons()[index];
        let intervals = Quantiles::new(1e-7 / neuron.rate.max(1.0 / run.time));
        Record {
            potentials: Quantiles::new(1.0),
            intervals,
            held: (neuron.initial.into(), 0.0),
            last_spike: None,
        }
    };
    let mut records: Vec<_> = follower.neurons.iter().map(fresh).collect();
    let (generator, end) =
        (Seed::new(run.seed, 0).stage(STAGE).stream(replica as u64), run.warmup + run.time);
    follower.follow(generator, end, control, &mut |event| {
        records[follower.neurons.partition_point(|&neuron| neuron < event.neuron)].see(event, run);
        Ok(())
    })?;
    records.iter_mut().for_each(|record| record.hold_until(end, run));
    Ok(records)
}

/// Measures the distributions of the named neurons of a Gelenbe net, or of all for no names.
///
/// An ordinary run finds the warm-up and the length. The queue engine then follows the neurons event
/// by event, and the intervals come from the differences between its replicas.
///
/// # Errors
/// A setting or a name is wrong, or the work was interrupted.
pub fn distribution(
    instance: &Instance,
    neurons: &[String],
    settings: &Settings,
    control: Control,
) -> Result<Distribution, Error> {
    // The times in the scenario's own `[run]` table are meant for other jobs, and are passed over.
    if settings.at.is_some() && settings.at != instance.settings.at {
        let remedy = crate::Remedy::adjust("leave out", "at");
        return Err(Error::bad_setting("`distribution` gives steady states", remedy));
    }
    let settings = Settings { at: None, ..settings.clone() };
    let follower =
        Follower::new(instance, neurons, MAX_HISTOGRAMS / Goal::new(&settings, 0, instance)?.replicas)?;
    let outcome = Study::new(Mode::Run, &settings).execute(instance, control)?;
    let mut run = outcome.run.simulated.clone().expect("a run simulates");
    if settings.time.is_none() {
        let enough = (run.time + run.warmup) * EVENTS / run.events as f64;
        run.time =
            run.time.min(period(follower.net).map_or(enough, |period| period * (enough / period).ceil()));
    }
    let records: Vec<_> = with_threads(settings.threads, || {
        let replicas =
            (0..run.replicas).into_par_iter().map(|replica| record(&follower, &run, replica, control));
        Ok(replicas.collect::<Result<_, _>>()?)
    })?;

    let law = predict(follower.net, &[]).ok().filter(|prediction| prediction.product_law);
    let mut results = Vec::new();
    for (at, &neuron) in follower.neurons.iter().enumerate() {
        let name = &follower.net.names()[neuron];
        let spread =
            |pick: fn(&Record) -> &Quantiles| Spread::new(records.iter().map(|all| pick(&all[at])).collect());
        if outcome.results.find(name, Quantity::Potential).is_some_and(|row| row.estimate.is_some()) {
            let q = law.as_ref().map(|law| law.values[Quantity::GELENBE.len() * neuron]).filter(|&q| q < 1.0);
            // A potential's time comes in episodes, each about a firing interval long.
            let episodes = run.time * run.replicas as f64 * follower.net.neurons()[neuron].rate;
            results.extend(potentials(name, &spread(|record| &record.potentials), episodes, q));
        }
        let intervals = spread(|record| &record.intervals);
        results.extend(quantiles(name, "interval", &intervals, intervals.pooled.weight() as f64, |_| None));
    }
    Ok(Distribution { notes: outcome.notes, results, run: outcome.run })
}

fn quantiles(
    name: &str,
    quantity: &'static str,
    spread: &Spread,
    episodes: f64,
    theory: impl Fn(f64) -> Option<f64>,
) -> Vec<Statistic> {
    let statistic = |at: f64| {
        let (estimate, low, high) = spread.quantile(at, episodes)?;
        Some(Statistic {
            name: name.into(),
            quantity,
            statistic: "quantile",
            at,
            theory: theory(at),
            estimate,
            low,
            high,
        })
    };
    QUANTILES.into_iter().filter_map(statistic).collect()
}

fn potentials(name: &str, spread: &Spread, episodes: f64, q: Option<f64>) -> Vec<Statistic> {
    let geometric = |share: f64| q.map(|q| (((1.0 - share).ln() / q.ln()).ceil() - 1.0).max(0.0));
    let mut results = quantiles(name, "potential", spread, episodes, geometric);
    let top = spread.pooled.quantile(0.9999).unwrap_or(0.0).max(1.0);
    let stride = (top / LEVELS).ceil();
    results.extend((0..(top / stride).ceil() as u32).map(|step| {
        let at = 1.0 + stride * f64::from(step);
        let (estimate, low, high) = spread.tail(at, episodes);
        let (theory, low, high) = (q.map(|q| q.powf(at)), Some(low), Some(high));
        Statistic {
            name: name.into(),
            quantity: "potential",
            statistic: "tail",
            at,
            theory,
            estimate,
            low,
            high,
        }
    }));
    results
}

impl Statistic {
    /// The names of the columns.
    pub const COLUMNS: [&'static str; 8] =
        ["name", "quantity", "statistic", "at", "theory", "estimate", "low", "high"];

    /// The cells, in the order of the columns.
    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        let numbers = [Some(self.at), self.theory, Some(self.estimate), self.low, self.high].map(Cell::from);
        [&*self.name, self.quantity, self.statistic].map(Cell::Text).into_iter().chain(numbers)
    }
}
