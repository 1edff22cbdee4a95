//! One net at two memories, side by side, so that the difference shows the bias.

use crate::Exact;
use crate::volleys::Volleys;
use rand::SeedableRng;
use spikewalk_model::eisman::Network;
use spikewalk_stats::{Effort, Generator, Halt, Interrupt, Layout, Replica, Simulator, Tally};

/// The long memory over the short one.
pub(super) const STEP: f64 = 8.0;
/// From this long memory on, both nets fire volleys. The short one then has 16 words.
pub(super) const VOLLEYS_FROM: u32 = 8192;
/// The short net's share of the long one's time. Its noise counts for little, and it forgets sooner.
const SHARE: f64 = 0.25;

/// The state variables are the levels at the long memory. As many further channels hold their extrapolation to
/// an endless one, which cancels the bias of order 1 / memory.
pub(super) struct Pair<'a> {
    long: Box<dyn Simulator + 'a>,
    short: Box<dyn Simulator + 'a>,
}

impl<'a> Pair<'a> {
    pub(super) fn new(net: &'a Network, memory: u32) -> Self {
        let [long, short] = [memory, memory / STEP as u32].map(|own| -> Box<dyn Simulator> {
            if memory >= VOLLEYS_FROM {
                Box::new(Volleys::new(net, own))
            } else {
                Box::new(Exact::new(net, own))
            }
        });
        Self { long, short }
    }
}

impl Simulator for Pair<'_> {
    fn layout(&self) -> Layout {
        let state_variables = self.long.layout().state_variables;
        Layout { channels: 2 * state_variables, state_variables }
    }

    fn total_rate(&self) -> f64 {
        self.long.total_rate() + SHARE * self.short.total_rate()
    }

    fn episode_area(&self, _: usize) -> f64 {
        self.long.episode_area(0)
    }

    fn replica(&self, mut generator: Generator) -> Box<dyn Replica + '_> {
        let short = self.short.replica(Generator::from_rng(&mut generator));
        Box::new(Both { long: self.long.replica(generator), short, tally: Tally::new(self.short.layout()) })
    }
}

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
            *limit = long + (long - short) / (STEP - 1.0);
        }
    }
}

impl Replica for Both<'_> {
    fn advance(&mut self, time: f64, tally: &mut Tally, interrupt: &Interrupt) -> Result<(), Halt> {
        self.long.advance(time, tally, interrupt)?;
        self.short.advance(SHARE * time, &mut self.tally, interrupt)?;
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
}
