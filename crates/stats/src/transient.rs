//! Means over replicas at chosen times.

use crate::moments::{Moments, accumulate};
use crate::simulator::{bundle_width, start_bundle};
use crate::{Control, Effort, Estimate, Halt, Progress, Seed, Simulator, critical_value};
use rayon::prelude::*;

/// The groups of replicas whose sums are kept for the joint channels.
const GROUPS: usize = 256;
/// There are fewer groups where they would hold more numbers than this, but no fewer than 16.
const GROUP_VALUES: usize = 16_000_000;
/// About the most numbers that wait to be added to the means.
const WAITING_VALUES: usize = 4_000_000;

/// What a transient is asked to do.
#[derive(Debug, Clone, Copy)]
pub struct TransientPlan<'a> {
    /// The times at which the channels are read. They must not decrease.
    pub times: &'a [f64],
    /// The number of replicas.
    pub replicas: usize,
    /// The family of their random streams.
    pub seed: Seed,
    /// The most steps of all replicas together. There are fewer replicas if it does not pay for all.
    pub budget: f64,
    /// Weighted sums of the simulator's channels, such as a population's mean, to be the channels of the
    /// result in their place. Memory then grows with their number only. `None` keeps the simulator's own.
    pub sums: Option<&'a [Vec<(usize, f64)>]>,
    /// The channels of the result whose correlations [`Transient::combination`] needs, in rising order.
    pub joint: &'a [usize],
}

/// The result of [`transient`].
#[derive(Debug, Clone)]
pub struct Transient {
    /// The work of the replicas that finished.
    pub effort: Effort,
    /// Why not all of them did.
    pub halt: Option<Halt>,
    times: Vec<f64>,
    channels: usize,
    /// Time by time, channel by channel.
    moments: Moments,
    largest: Vec<f64>,
    joint: Vec<usize>,
    /// Replicas are dealt to groups in turn. These are each group's sums, time by time, of the joint channels.
    groups: Vec<Vec<f64>>,
}

impl Transient {
    /// The number of replicas that finished.
    pub fn replicas(&self) -> usize {
        self.moments.weight as usize
    }

    /// The times at which the channels were read.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// The largest value that a channel had in any replica, at the start or at any of the times.
    pub fn largest(&self, channel: usize) -> f64 {
        self.largest[channel]
    }

    /// The mean of a channel at the `instant`-th time. `unit` is what a rare replica that was not
    /// drawn might have added to that channel.
    pub fn estimate(&self, instant: usize, channel: usize, unit: f64) -> Estimate {
        let (at, count) = (instant * self.channels + channel, self.moments.weight);
        self.allowing(
            self.moments.means[at],
            self.moments.scatters[at] / (count * (count - 1.0).max(1.0)),
            unit,
        )
    }

    fn allowing(&self, mean: f64, square: f64, unit: f64) -> Estimate {
        let episode = 0.5 * unit / self.moments.weight;
        Estimate { mean, error: (square + episode * episode).sqrt(), episode, freedom: self.replicas() - 1 }
    }

    /// The mean of a weighted sum of channels at the `instant`-th time, with `unit` as for [`Self::estimate`].
    /// Unless all are joint channels, their errors add as if they moved together, which is an upper bound.
    pub fn combination(&self, instant: usize, terms: &[(usize, f64)], unit: f64) -> Estimate {
        let parts = || terms.iter().map(|&(channel, weight)| (weight, self.estimate(instant, channel, 0.0)));
        let mean = parts().map(|(weight, part)| weight * part.mean).sum();
        let bound: f64 = parts().map(|(weight, part)| weight.abs() * part.error).sum();
        let square =
            self.joint_square(instant, terms).map_or(bound * bound, |square| square.min(bound * bound));
        self.allowing(mean, square, unit)
    }

    /// The squared standard error of a weighted sum, from the spread of the groups.
    fn joint_square(&self, instant: usize, terms: &[(usize, f64)]) -> Option<f64> {
        let place = |&(channel, weight): &(usize, f64)| {
            Some((instant * self.joint.len() + self.joint.binary_search(&channel).ok()?, weight))
        };
        let places: Vec<(usize, f64)> = terms.iter().map(place).collect::<Option<_>>()?;
        let (replicas, groups) = (self.replicas(), self.groups.len().min(self.replicas()));
        if terms.len() < 2 || groups < 2 {
            return None;
        }
        let mut spread = Moments::new(1);
        for (group, sums) in self.groups[..groups].iter().enumerate() {
            let members = (replicas - group).div_ceil(self.groups.len()) as f64;
            spread
                .add(members, [places.iter().map(|&(at, weight)| weight * sums[at]).sum::<f64>() / members]);
        }
        // The estimate will be read with the replicas' degrees of freedom, and has only the groups'.
        let penalty = critical_value(0.01, groups - 1) / critical_value(0.01, replicas - 1);
        Some(penalty * penalty * spread.scatters[0] / (replicas * (groups - 1)) as f64)
    }

    /// Adds one replica's channels, time by time.
    fn add(&mut self, path: &[f64]) {
        let group = self.replicas() % self.groups.len();
        for (instant, values) in path.chunks(self.channels).enumerate() {
            self.largest.iter_mut().zip(values).for_each(|(largest, value)| *largest = value.max(*largest));
            let sums = &mut self.groups[group][instant * self.joint.len()..];
            accumulate(sums, 1.0, self.joint.iter().map(|&channel| values[channel]));
        }
        self.moments.add(1.0, path.iter().copied());
    }
}

/// Runs independent replicas from the initial state, and reads the channels at each of the plan's times.
/// Memory does not grow with the number of replicas.
///
/// # Errors
/// A halt that came before the first replica had finished.
pub fn transient(
    simulator: &dyn Simulator,
    plan: &TransientPlan,
    control: Control,
) -> Result<Transient, Halt> {
    let channels = plan.sums.map_or(simulator.layout().channels, <[_]>::len);
    let (size, joint_size) = (plan.times.len() * channels, plan.times.len() * plan.joint.len());
    let (largest, _) = paths(simulator, &TransientPlan { times: &[0.0], ..*plan }, 0, 1, control)?;
    let mut result = Transient {
        effort: Effort::default(),
        halt: None,
        times: plan.times.to_vec(),
        channels,
        moments: Moments::new(size),
        largest,
        joint: plan.joint.to_vec(),
        groups: vec![
            vec![0.0; joint_size];
            (GROUP_VALUES / joint_size.max(1)).clamp(16, GROUPS).min(plan.replicas)
        ],
    };

    // A bundle is no wider than the budget surely pays for.
    let longest = simulator.total_rate() * plan.times.last().copied().unwrap_or(0.0);
    let lanes = bundle_width(simulator, plan.replicas.min((plan.budget / longest) as usize).max(1));
    let threads = rayon::current_num_threads();
    while result.replicas() < plan.replicas && result.halt.is_none() {
        // Bundles are added in order, so the size of a round changes no result.
        let affordable = (plan.budget / result.effort.steps.max(1) as f64 - 1.0) * result.replicas() as f64;
        let round =
            (WAITING_VALUES / size.max(1)).min(1024).min(affordable as usize).div_ceil(lanes).max(threads);
        let firsts: Vec<usize> = (result.replicas()..plan.replicas).step_by(lanes).take(round).collect();
        let run = |first: usize| paths(simulator, plan, first, lanes.min(plan.replicas - first), control);
        let bundles: Vec<_> = firsts.into_par_iter().map(run).collect();
        let added = bundles.into_iter().try_for_each(|bundle| {
            let (paths, effort) = bundle?;
            paths.chunks(size).for_each(|path| result.add(path));
            result.effort = [result.effort, effort].into_iter().sum();
            // Whether another bundle is run must not depend on its own cost, which would favour cheap paths.
            let (done, next) = (result.replicas(), lanes.min(plan.replicas - result.replicas()));
            let expected = result.effort.steps as f64 * (done + next) as f64 / done as f64;
            if done >= 2 && next > 0 && expected > plan.budget { Err(Halt::Budget) } else { Ok(()) }
        });
        result.halt = added.and(control.interrupt.check()).err();
        let fraction =
            (result.replicas() as f64 / plan.replicas as f64).max(result.effort.steps as f64 / plan.budget);
        (control.progress)(Progress::measuring(fraction.min(1.0), result.effort.events));
    }
    match result.halt {
        Some(halt) if result.replicas() == 0 => Err(halt),
        _ => Ok(result),
    }
}

/// Runs `count` replicas from the `first` on as one bundle. Returns their channels, replica by replica and
/// then time by time.
fn paths(
    simulator: &dyn Simulator,
    plan: &TransientPlan,
    first: usize,
    count: usize,
    control: Control,
) -> Result<(Vec<f64>, Effort), Halt> {
    let own = simulator.layout().channels;
    let channels = plan.sums.map_or(own, <[_]>::len);
    let mut bundle = start_bundle(simulator, plan.seed.stream(first as u64), count);
    bundle.limit_steps(plan.budget as u64);
    let (mut paths, mut values) = (vec![0.0; count * plan.times.len() * channels], vec![0.0; count * own]);
    for (instant, (before, time)) in [0.0].iter().chain(plan.times).zip(plan.times).enumerate() {
        bundle.sample(time - before, &mut values, control.interrupt)?;
        for (values, path) in values.chunks(own).zip(paths.chunks_mut(plan.times.len() * channels)) {
            let place = &mut path[instant * channels..][..channels];
            let Some(sums) = plan.sums else {
                place.copy_from_slice(values);
                continue;
            };
            for (sum, terms) in place.iter_mut().zip(sums) {
                *sum = terms.iter().map(|&(channel, weight)| weight * values[channel]).sum();
            }
        }
    }
    Ok((paths, bundle.effort()))
}
