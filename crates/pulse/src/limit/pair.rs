//! One net at two memories, side by side, so that the difference shows the bias.

use crate::behaviour::mean_and_variance;
use crate::coupled::{Coupled, CoupledVolleys};
use crate::criteria::{self, MEMORY_RATIO, VOLLEYS_FROM};
use crate::simulation::Simulation;
use crate::volleys::Volleys;
use rand::SeedableRng;
use spikewalk_model::eisman::Network;
use spikewalk_stats::{
    Effort, Generator, Halt, Interrupt, Layout, Measurement, Paired, Replica, Simulator, Tally,
};

/// The short net's share of the long one's time. Its noise counts for little, and it forgets sooner.
const SHORT_TIME: f64 = 0.25;

/// The state variables are the levels at the long memory. As many further channels hold their extrapolation to
/// an endless one, which cancels the bias of order 1 / memory.
pub(super) struct Pair {
    long: Box<dyn Simulator>,
    short: Box<dyn Simulator>,
}

/// What is measured at two memories.
#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    Net(&'a Network),
    /// Two nets on common random numbers. The neurons of the second follow those of the first.
    Coupled([&'a Network; 2]),
}

impl Subject<'_> {
    pub(super) fn neurons(self) -> usize {
        match self {
            Self::Net(net) => net.names().len(),
            Self::Coupled([first, second]) => first.names().len() + second.names().len(),
        }
    }
}

impl Pair {
    pub(super) fn new(subject: Subject, memory: u32) -> Self {
        let [long, short] = [memory, memory / MEMORY_RATIO as u32].map(|own| -> Box<dyn Simulator> {
            match (subject, memory >= VOLLEYS_FROM) {
                (Subject::Net(net), true) => Box::new(Volleys::new(net, own)),
                (Subject::Net(net), false) => Box::new(Simulation::with_memory(net, own)),
                (Subject::Coupled(nets), true) => Box::new(Paired::new(CoupledVolleys::new(nets, own))),
                (Subject::Coupled(nets), false) => Box::new(Paired::new(Coupled::new(nets, [own; 2]))),
            }
        });
        Self { long, short }
    }
}

impl Simulator for Pair {
    fn layout(&self) -> Layout {
        let state_variables = self.long.layout().state_variables;
        Layout { channels: 2 * state_variables, state_variables }
    }

    fn total_rate(&self) -> f64 {
        self.long.total_rate() + SHORT_TIME * self.short.total_rate()
    }

    fn episode_area(&self, _: usize) -> f64 {
        self.long.episode_area(0)
    }

    fn variable_of(&self, channel: usize) -> Option<usize> {
        Some(channel % self.long.layout().state_variables)
    }

    fn replica(&self, mut generator: Generator) -> Box<dyn Replica + '_> {
        let short = self.short.replica(Generator::from_rng(&mut generator));
        Box::new(Both { long: self.long.replica(generator), short, tally: Tally::new(self.short.layout()) })
    }
}

/// Whether the replicas of a pair stay at different levels, at either memory.
pub(super) fn is_split(measurement: &Measurement, neurons: usize, memory: u32) -> bool {
    (0..neurons).any(|neuron| {
        let (long, limits) = (measurement.replica_means(neuron), measurement.replica_means(neurons + neuron));
        let short: Vec<f64> = long
            .iter()
            .zip(limits)
            .map(|(long, limit)| long - (MEMORY_RATIO - 1.0) * (limit - long))
            .collect();
        let [long, short] = [long, short].map(|means| mean_and_variance(&means).1);
        let within = (measurement.variance(neuron) - long).max(0.0);
        let memories = measurement.time() / f64::from(memory);
        // The variance of a level is inversely proportional to the memory.
        criteria::is_split(long, within, memories)
            || criteria::is_split(short, MEMORY_RATIO * within, memories)
    })
}

/// A replica at each of the two memories.
struct Both<'a> {
    long: Box<dyn Replica + 'a>,
    short: Box<dyn Replica + 'a>,
    /// The short net's.
    tally: Tally,
}

impl Both<'_> {
    fn extrapolate(&self, channels: &mut [f64]) {
        let (longs, limits) = channels.split_at_mut(self.tally.means.len());
        for ((limit, long), short) in limits.iter_mut().zip(&*longs).zip(&self.tally.means) {
            *limit = long + (long - short) / (MEMORY_RATIO - 1.0);
        }
    }
}

impl Replica for Both<'_> {
    fn advance(&mut self, time: f64, tally: &mut Tally, interrupt: &Interrupt) -> Result<(), Halt> {
        self.long.advance(time, tally, interrupt)?;
        self.short.advance(SHORT_TIME * time, &mut self.tally, interrupt)?;
        self.extrapolate(&mut tally.means);
        Ok(())
    }

    /// In an endless memory nothing changes in a finite time.
    fn sample(&mut self, _: f64, _: &mut [f64], _: &Interrupt) -> Result<(), Halt> {
        Err(Halt::Limit("an endless memory has no transient; give the net a fixed memory".into()))
    }

    fn effort(&self) -> Effort {
        [self.long.effort(), self.short.effort()].into_iter().sum()
    }

    /// Stopping the long net stops both, and its part of the steps is its part of the time.
    fn limit_steps(&mut self, most: u64) {
        self.long.limit_steps((most as f64 / (1.0 + SHORT_TIME)) as u64);
    }
}
