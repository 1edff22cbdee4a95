//! Looking for long-lived states that a run at a fixed memory has not seen.
//!
//! Feedback can hold a net near one set of frequencies for so long that a run looks settled, though in the long
//! run the net spends much of its time near another. So a few *probes* start away from the measured frequencies,
//! and each must come back soon. These are the overdispersed starts of Gelman and Rubin (Statistical Science,
//! 1992). What they find can lengthen a run and widen its intervals, but is never part of an estimate.

use crate::behaviour::Behaviour;
use crate::levels::blind_spots;
use crate::simulation::Simulation;
use crate::traps::trapped;
use rand::RngExt;
use rayon::prelude::*;
use spikewalk_stats::{
    BlindSpots, Effort, Generator, Halt, Interrupt, Measurement, Replica, Seed, Simulator,
};
use std::f64::consts::FRAC_PI_2;

/// The standard deviations of a level by which probes start away from its mean. Noise takes a net this far so
/// seldom that no run could ever see it.
const FROM_THE_MEAN: f64 = 16.0;
/// The same for the probes that start near the initial frequencies. The net passes those only once.
const FROM_THE_START: f64 = 4.0;
/// A probe is late if it has not come back in the time of so many effective samples, which leaves e⁻³² of an
/// ordinary disturbance.
const LATE: f64 = 16.0;
/// A run that has seen only a few stays elsewhere has effective samples as long as a stay, so no probe is late by
/// that measure. A stay then counts if one more like it would move an estimate by so many standard errors.
const WEIGHTY: f64 = 0.5;
/// A late probe is followed for this share of the budget. A run must last hundreds of times as long as a probe
/// stays away, so a longer stay could not be measured.
const SHARE_OF_BUDGET: f64 = 1.0 / 1024.0;
/// The most rounds of probes. A stay elsewhere has a random length, so the probes of one round that reach another
/// state may all leave it early by chance. They would then miss the state, or understate how long it lasts.
const MOST_ROUNDS: u64 = 16;
/// Probes that have found nothing stop once they have taken this share of the steps of the run itself. They take so
/// many only at a long memory, whose stays are too long to be missed.
const SHARE_OF_RUN: f64 = 0.25;

/// What lies beyond the frequencies that a run has measured.
#[derive(Debug, Clone, PartialEq)]
pub enum OtherState {
    /// The wiring holds these neurons frozen for ever, and chance may freeze them otherwise in another run.
    Trap(Vec<usize>),
    /// The net can stay at other frequencies for much longer than the run's own fluctuations last.
    Passing {
        /// The neurons that were late to come back.
        neurons: Vec<usize>,
        /// The longest stay of a probe.
        time: f64,
        /// For each neuron, the most that one such stay added to the time integral of its level, or took from it.
        areas: Vec<f64>,
    },
    /// These neurons can stay at other frequencies for longer than the budget can measure.
    Lasting(Vec<usize>),
}

impl OtherState {
    /// What a measurement of a net with this state may have missed.
    pub fn blind_spots(&self, simulation: &Simulation, measurement: &Measurement) -> BlindSpots {
        let usual = blind_spots(simulation.memory());
        match self {
            // One replica that meets another fate differs from the rest for as long as it runs.
            Self::Trap(_) => {
                let areas = (0..simulation.names().len()).map(|neuron| (neuron, measurement.time()));
                BlindSpots { episode_areas: areas.collect(), ..usual }
            }
            Self::Passing { time, areas, .. } => BlindSpots {
                circling: *time,
                episode_areas: areas.iter().copied().enumerate().collect(),
                ..usual
            },
            Self::Lasting(_) => usual,
        }
    }
}

/// The neurons that are trapped in some replicas of a measurement, and stay elsewhere in others.
pub fn split_by_traps(simulation: &Simulation, measurement: &Measurement) -> Vec<usize> {
    let wiring = &simulation.0.wiring;
    let mut split = Behaviour::of(measurement, wiring.neurons(), wiring.memory).split;
    if !split.is_empty() {
        let means: Vec<_> = (0..wiring.neurons()).map(|neuron| measurement.replica_means(neuron)).collect();
        let in_replica = |replica| trapped(wiring, &means.iter().map(|own| own[replica]).collect::<Vec<_>>());
        let traps: Vec<_> = (0..measurement.replicas()).map(in_replica).collect();
        split.retain(|&neuron| traps.iter().any(|trapped| trapped[neuron]));
    }
    split
}

/// Sends probes away from a settled measurement, within what it has left of the `budget`. Returns what they
/// found, and their work.
///
/// # Errors
/// An interrupt.
pub fn other_state(
    simulation: &Simulation,
    measurement: &Measurement,
    seed: Seed,
    budget: f64,
    interrupt: &Interrupt,
) -> Result<(Option<OtherState>, Effort), Halt> {
    let home = Home::of(simulation, measurement);
    // An effective sample takes at least two memories, even where nothing moved in the run.
    let sample_time = measurement.sample_time().max(2.0 * f64::from(simulation.memory()));
    let late = LATE * sample_time;
    let time_for = |steps: f64| steps / simulation.total_rate();
    // A long warm-up may itself have been a stay in another state, so a probe gets the time for one too.
    let longest = (late + 2.0 * measurement.warmup).max(time_for(SHARE_OF_BUDGET * budget));

    let (of_the_run, mut effort) = (measurement.effort.steps as f64, Effort::default());
    let (mut late_probes, mut found) = (Vec::new(), None);
    for round in 0..MOST_ROUNDS {
        let seed = seed.stage(round);
        let starts = home.starts(&mut seed.stream(0));
        let affordable = time_for((budget - of_the_run - effort.steps as f64) / starts.len() as f64);
        let is_enough = match found {
            None => effort.steps as f64 > SHARE_OF_RUN * of_the_run,
            // The next run is sized by the longest stay, so it takes many stays to know that.
            Some(OtherState::Passing { .. }) => false,
            Some(OtherState::Trap(_) | OtherState::Lasting(_)) => true,
        };
        if round > 0 && (is_enough || affordable < longest) {
            break;
        }
        let follow = |(index, start): (usize, &Start)| {
            let replica = simulation.replica_from(&start.levels, seed.stream(1 + index as u64));
            let times = [sample_time / 4.0, late, longest.min(affordable)];
            let mut probe = home.follow(replica, &start.levels, times, interrupt)?;
            if start.is_about_the_mean && probe.came_back && probe.late.is_empty() {
                probe.late = home.weighty(&start.levels, &probe.areas, sample_time);
            }
            Ok(probe)
        };
        let latest: Vec<Probe> = starts.par_iter().enumerate().map(follow).collect::<Result<_, Halt>>()?;
        effort = latest.iter().map(|probe| probe.effort).chain([effort]).sum();
        late_probes.extend(latest.into_iter().filter(|probe| !probe.late.is_empty()));
        found = home.conclude(&late_probes);
    }
    Ok((found, effort))
}

/// The state that a run has measured.
struct Home<'a> {
    simulation: &'a Simulation,
    means: Vec<f64>,
    /// The standard deviation of each level.
    deviations: Vec<f64>,
    /// The standard error of each level's time integral, over all replicas.
    area_errors: Vec<f64>,
    /// Whether the wiring holds each neuron frozen.
    trapped: Vec<bool>,
}

/// Where one probe starts.
struct Start {
    levels: Vec<f64>,
    /// Whether it lies about the measured means, where noise may take the net again, and not about the initial state.
    is_about_the_mean: bool,
}

/// How one probe fared.
struct Probe {
    time: f64,
    /// The neurons that were late to come back.
    late: Vec<usize>,
    came_back: bool,
    /// The time integral of each level's difference from its mean.
    areas: Vec<f64>,
    effort: Effort,
}

impl<'a> Home<'a> {
    fn of(simulation: &'a Simulation, measurement: &Measurement) -> Self {
        let neurons = 0..simulation.names().len();
        let means: Vec<f64> = neurons.clone().map(|neuron| measurement.estimate(neuron).mean).collect();
        let time = measurement.time() * measurement.replicas() as f64;
        let area_errors = neurons.clone().map(|neuron| time * measurement.estimate(neuron).error).collect();
        let deviations = neurons.map(|neuron| measurement.variance(neuron).sqrt()).collect();
        Self { simulation, trapped: trapped(&simulation.0.wiring, &means), means, deviations, area_errors }
    }

    /// Moves a neuron's level by so many of its standard deviations, up if that is positive.
    ///
    /// It is moved on the scale of arcsin √level, where the noise of a memory W is 1 / 2√W at every level.
    fn displaced(&self, neuron: usize, level: f64, deviations: f64) -> f64 {
        let mean = self.means[neuron];
        let measured = self.deviations[neuron] / (2.0 * (mean * (1.0 - mean)).sqrt());
        // A frozen level has no measured noise, and `max` passes over the NaN.
        let noise = measured.max(0.5 / f64::from(self.simulation.memory()).sqrt());
        (level.sqrt().asin() + deviations * noise).clamp(0.0, FRAC_PI_2).sin().powi(2)
    }

    /// The frequencies from which the probes start.
    ///
    /// Three start about the means: all levels up, all down, and each towards the farther end, which swaps the
    /// winners and losers of mutual inhibition. Three start about the initial frequencies: all up, all down, and
    /// each way at random.
    fn starts(&self, generator: &mut Generator) -> Vec<Start> {
        let wiring = &self.simulation.0.wiring;
        let from_the_start = trapped(wiring, &wiring.initial);
        let start = |is_about_the_mean, level: &mut dyn FnMut(usize) -> f64| {
            let own =
                |neuron: usize| if from_the_start[neuron] { wiring.initial[neuron] } else { level(neuron) };
            Start { levels: (0..wiring.neurons()).map(own).collect(), is_about_the_mean }
        };
        // Noise never moves a trapped neuron. What matters is whether its other end is a trap too.
        let from_the_mean = |neuron: usize, sign: f64| {
            let distance = if self.trapped[neuron] { f64::INFINITY } else { FROM_THE_MEAN };
            self.displaced(neuron, self.means[neuron], sign * distance)
        };
        let from_initial =
            |neuron: usize, sign: f64| self.displaced(neuron, wiring.initial[neuron], sign * FROM_THE_START);
        vec![
            start(true, &mut |neuron| from_the_mean(neuron, 1.0)),
            start(true, &mut |neuron| from_the_mean(neuron, -1.0)),
            start(true, &mut |neuron| from_the_mean(neuron, (0.5 - self.means[neuron]).signum())),
            start(false, &mut |neuron| from_initial(neuron, 1.0)),
            start(false, &mut |neuron| from_initial(neuron, -1.0)),
            start(false, &mut |neuron| from_initial(neuron, if generator.random() { 1.0 } else { -1.0 })),
        ]
    }

    /// Runs a probe in steps of `interval` until every level has come back, or for the `longest` time. A level
    /// is back once it has come within a standard deviation of its mean, or passed it.
    fn follow(
        &self,
        mut replica: impl Replica,
        start: &[f64],
        [interval, late, longest]: [f64; 3],
        interrupt: &Interrupt,
    ) -> Result<Probe, Halt> {
        let (mut levels, mut areas) = (start.to_vec(), vec![0.0; start.len()]);
        let (mut away, mut were_late, mut time) = ((0..start.len()).collect::<Vec<_>>(), Vec::new(), 0.0);
        while !away.is_empty() && time < longest {
            replica.sample(interval, &mut levels, interrupt)?;
            time += interval;
            for ((area, level), mean) in areas.iter_mut().zip(&levels).zip(&self.means) {
                *area += interval * (level - mean);
            }
            away.retain(|&neuron| {
                let side = (start[neuron] - self.means[neuron]).signum();
                side * (levels[neuron] - self.means[neuron]) > self.deviations[neuron]
            });
            if time >= late && were_late.is_empty() {
                were_late.clone_from(&away);
            }
        }
        Ok(Probe { time, late: were_late, came_back: away.is_empty(), areas, effort: replica.effort() })
    }

    /// The neurons whose `areas` in one probe are [`WEIGHTY`], and are also twice what an ordinary return from the
    /// `start` would leave, which is its distance times half the time of an effective sample.
    fn weighty(&self, start: &[f64], areas: &[f64], sample_time: f64) -> Vec<usize> {
        let distance =
            start.iter().zip(&self.means).map(|(level, mean)| (level - mean).abs()).fold(0.0, f64::max);
        let least = |neuron: usize| (WEIGHTY * self.area_errors[neuron]).max(distance * sample_time);
        (0..areas.len()).filter(|&neuron| areas[neuron].abs() > least(neuron)).collect()
    }

    /// The other state that the `late` probes show, if there are any.
    fn conclude(&self, late: &[Probe]) -> Option<OtherState> {
        let longest = late.iter().max_by(|a, b| a.time.total_cmp(&b.time))?;
        let neurons = longest.late.clone();
        Some(if longest.came_back {
            let largest =
                |neuron: usize| late.iter().map(|probe| probe.areas[neuron].abs()).fold(0.0, f64::max);
            OtherState::Passing {
                neurons,
                time: longest.time,
                areas: (0..self.means.len()).map(largest).collect(),
            }
        } else if neurons.iter().any(|&neuron| self.trapped[neuron]) {
            OtherState::Trap(neurons)
        } else {
            OtherState::Lasting(neurons)
        })
    }
}
