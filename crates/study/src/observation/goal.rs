//! What a simulation is to achieve: the settings, checked and with their defaults.

use super::reader::Reader;
use super::readout::{Channels, Readout};
use crate::rows::Index;
use crate::scenario::Grid;
use crate::text::rounded;
use crate::{Error, Instance, Quantity, Remedy, Settings};
use spikewalk_model::Network;
use spikewalk_stats::Seed;

/// The most replicas.
const MAX_REPLICAS: usize = 10_000_000;
/// The most replicas times neurons that are held at once, which is about 10 GB of batches.
const MAX_STATES: usize = 100_000_000;
/// The most rows of a transient.
const MAX_TRANSIENT_ROWS: u64 = 10_000_000;
/// The most events that a given time may hold in one replica. They would take years.
const MAX_EVENTS: f64 = 1e16;
/// The precision that a run of a given length must reach, if none is asked for.
const COARSE: f64 = 0.05;
/// The precision at which a small net takes a few milliseconds, which are not worth sharing among threads.
const ONE_BUNDLE_PRECISION: f64 = 0.003;
/// The mean of so many neurons is nearly normal in a run in which that of each alone is still skewed.
const LARGE_SET: usize = 1000;
/// A comparison's default precision is so many times as fine as that of a run.
const FINER_COMPARISON: f64 = 10.0;

/// The settings of one simulation of one net.
#[derive(Debug, Clone)]
pub(crate) struct Goal<'n> {
    pub(crate) instance: &'n Instance,
    /// The settings as given, with the seed filled in and the threads left out.
    pub(crate) settings: Settings,
    pub(crate) seed: Seed,
    pub(crate) replicas: usize,
    pub(crate) precision: f64,
    /// The times of a transient; empty for a steady state.
    pub(crate) times: Vec<f64>,
    /// The rows that are wanted.
    pub(crate) index: Index,
}

/// A seed for a user who gave none. It is short enough to retype.
pub fn fresh_seed() -> u64 {
    use rand::{RngExt, rand_core::UnwrapErr, rngs::SysRng};
    // The system is asked each time: forked processes would all inherit one state of `rand::rng()`.
    UnwrapErr(SysRng).random_range(1..1_000_000_000)
}

fn check(key: &'static str, value: Option<f64>, least: f64, most: f64) -> Result<(), Error> {
    match value {
        Some(value) if !(least..=most).contains(&value) => {
            let cause = format!("`{key}` must be from {least:e} to {most:e}, not {}", rounded(value, 15));
            Err(Error::bad_setting(cause, Remedy::adjust("change", key)))
        }
        _ => Ok(()),
    }
}

/// Refuses a stretch of model time that no run would get through.
fn check_length(network: &Network, time: f64) -> Result<(), Error> {
    let least_flow = match network {
        // A net that no signal raises may come to rest, and then any time is soon over.
        Network::Gelenbe(net) => net.neurons().iter().map(|neuron| neuron.raising().0).sum(),
        Network::Eisman(net) => net.names().len() as f64,
    };
    if least_flow * time > MAX_EVENTS {
        let cause = format!(
            "at this net's rates a time of {time:e} holds more than {MAX_EVENTS:e} events, which would take years"
        );
        return Err(Error::limit(cause, "ask for less time, or check the unit of the rates"));
    }
    Ok(())
}

fn transient_times(grid: &Grid, instance: &Instance, index: &Index) -> Result<Vec<f64>, Error> {
    if let Some(flow) = index.needed(&instance.outputs, Quantity::is_flow).first() {
        let cause = format!(
            "`{}` is counted over a stretch of time, so it has no value at an instant",
            flow.quantity
        );
        return Err(Error::unsupported(cause, Remedy::adjust("leave it out, or leave out", "at")));
    }
    let rows = grid.points() * index.width() as u64;
    if rows > MAX_TRANSIENT_ROWS {
        let cause = format!("a transient may have {MAX_TRANSIENT_ROWS} rows, and this one has {rows}");
        return Err(Error::limit(cause, Remedy::adjust("ask for fewer times in", "at")));
    }
    let times = grid.values();
    times.iter().try_for_each(|&time| check("at", Some(time), 0.0, 1e100))?;
    if times.is_sorted_by(|a, b| a < b) {
        Ok(times)
    } else {
        Err(Error::bad_setting("the times in `at` must rise", "put them in order, each once"))
    }
}

impl<'n> Goal<'n> {
    pub(crate) fn new(settings: &Settings, point: u64, instance: &'n Instance) -> Result<Self, Error> {
        check("time", settings.time, 1e-100, 1e100)?;
        check("warmup", settings.warmup, 0.0, 1e100)?;
        check("precision", settings.precision, 1e-6, 1.0)?;
        check("output_precision", settings.output_precision, 1e-100, 1e100)?;
        check("budget", settings.budget, 1.0, 1e19)?;
        let (neurons, transient) = (instance.network.names().len(), settings.at.is_some());
        if transient && (settings.time.is_some() || settings.warmup.is_some()) {
            return Err(Error::bad_setting(
                "a transient starts at 0 and ends at its last time",
                Remedy::adjust("leave out", if settings.time.is_some() { "time" } else { "warmup" }),
            ));
        }

        // The work grows with the number of neurons and the inverse square of the precision.
        let precision = settings.precision.unwrap_or(match neurons {
            _ if settings.time.is_some() || (transient && settings.replicas.is_some()) => COARSE,
            ..=100 if !transient => 0.005,
            ..=2_000 => 0.01,
            2_001..=10_000 => 0.02,
            _ => COARSE,
        });
        // A group's q is a sum of channels, whose error in a transient is known only to about a tenth.
        let has_groups = matches!(&instance.network, Network::Gelenbe(net) if !net.groups().is_empty());
        let margin = if has_groups { 1.5 } else { 1.0 };
        let enough = match neurons {
            // A share of replicas has a standard deviation of at most 1/2.
            _ if transient => (margin * precision.powi(-2)).ceil().max(100.0) as usize,
            ..=500_000 => 8,
            // Each replica has its own warm-up and memory, which here are most of the cost.
            _ => 4,
        };
        let replicas = settings.replicas.unwrap_or(enough);
        let most = if transient { MAX_REPLICAS } else { (MAX_STATES / neurons).clamp(8, 100_000) };
        let least = 1 + usize::from(transient);
        if !(least..=most).contains(&replicas) {
            let cause = format!("`replicas` must be from {least} to {most} here, not {replicas}");
            return Err(Error::bad_setting(cause, Remedy::adjust("change", "replicas")));
        }

        let mut index = Index::new(instance, settings)?;
        let times = settings
            .at
            .as_ref()
            .map(|grid| transient_times(grid, instance, &index))
            .transpose()?
            .unwrap_or_default();
        index.times.clone_from(&times);
        check_length(
            &instance.network,
            [settings.warmup, settings.time, times.last().copied()].iter().flatten().sum(),
        )?;
        let seed = settings.seed.unwrap_or_else(fresh_seed);
        let settings = Settings { seed: Some(seed), threads: None, ..settings.clone() };
        Ok(Self { instance, settings, seed: Seed::new(seed, point), replicas, precision, times, index })
    }

    /// The goal for one design of a comparison.
    pub(crate) fn of_comparison(settings: &Settings, instance: &'n Instance) -> Result<Self, Error> {
        let mut goal = Self::new(settings, 0, instance)?;
        let finer = if settings.precision.is_none() { FINER_COMPARISON } else { 1.0 };
        goal.precision /= finer;
        if !goal.times.is_empty() && settings.replicas.is_none() {
            // A difference of two shares may have twice the standard deviation of either.
            goal.replicas = (goal.replicas * (2.0 * finer).powi(2) as usize).min(MAX_REPLICAS);
        }
        Ok(goal)
    }

    /// The replicas of a steady state, for a simulator that runs `lanes` of them together on one thread. A
    /// finer precision makes the run so long that more warm-ups cost little, and then it gets up to eight
    /// such bundles, to share among the threads.
    pub(crate) fn default_replicas(&self, lanes: usize) -> usize {
        let bundles = ((ONE_BUNDLE_PRECISION / self.precision).powi(2) as usize).clamp(1, 8);
        match lanes {
            // Such a run is short, so its warm-ups are much of the cost.
            1 if self.reads_only_large_sets() => self.replicas.min(4),
            1 => self.replicas,
            _ => lanes * bundles,
        }
    }

    /// Whether every row and output is about a [`LARGE_SET`] of neurons together.
    pub(crate) fn reads_only_large_sets(&self) -> bool {
        let read = self.instance.outputs.iter().flat_map(|output| output.readings());
        let is_large =
            |owner| self.index.sets.get(owner).is_some_and(|(_, set)| set.members.len() >= LARGE_SET);
        self.index.owners.iter().copied().chain(read.map(|reading| reading.neuron)).all(is_large)
    }

    /// The reader of the wanted rows.
    pub(crate) fn reader<'a>(&'a self, readout: &'a dyn Readout, channels: &'a dyn Channels) -> Reader<'a> {
        Reader { readout, sets: &self.index.sets, channels }
    }

    /// The most steps, on an engine whose step costs `cost` times the fastest one's. The default is
    /// some ten seconds' worth, or `per_neuron` for each neuron if that is more.
    pub(crate) fn budget(&self, cost: f64, per_neuron: f64) -> f64 {
        let neurons = self.instance.network.names().len() as f64;
        self.settings.budget.unwrap_or(f64::max(4e9 / cost, per_neuron * neurons))
    }
}
