//! The net at a fixed memory, simulated exactly, one readjustment at a time.

use crate::levels::{Levels, Process, SNAPSHOTS_PER_MEMORY, Stop};
use crate::memories::{Memories, Readjustment};
use crate::random::Digits;
use crate::truth_tables::TruthTables;
use crate::wiring::Wiring;
use rand::RngExt;
use rand_distr::{Distribution, Poisson};
use spikewalk_model::Names;
use spikewalk_model::eisman::{MAX_MEMORY, Memory, Network, Update};
use spikewalk_stats::{Effort, Generator, Halt, Layout, Replica, Simulator};
use std::ops::RangeInclusive;
use std::sync::Arc;

/// The most ticks that one Poisson draw covers on average.
const LONGEST_DRAW: f64 = 1e9;
/// The readjustments between two snapshots. Fewer would cost less than the snapshot does, and with more an
/// interrupt would be noticed late.
const BETWEEN_SNAPSHOTS: RangeInclusive<f64> = 12.0..=65536.0;
/// The least time between two snapshots, each of which visits every neuron.
const SHORTEST_INTERVAL: f64 = 1.5;

/// Why a net cannot be run as asked.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The net's memory is `"auto"`, in which nothing changes in a finite time.
    #[error("the memory sets the pace of a run, so it must be a whole number, not \"auto\"")]
    EndlessMemory,
    /// A replica was to go on with a net whose state has another shape.
    #[error("a run can go on only with the same neurons, the same blocks and the same memory")]
    OtherNeurons,
}

/// The read-only tables of a net at a fixed memory, which its replicas share. A clone is cheap.
///
/// Each unit readjusts at the ticks of a Poisson clock of rate 1: its own, or with synchronous update one
/// that all share. At time 0 every remembered output is an independent draw at the initial frequencies.
/// For the statistics, channel `i` is the level of neuron `i`.
#[derive(Debug, Clone)]
pub struct Simulation(pub(crate) Arc<Tables>);

#[derive(Debug)]
pub(crate) struct Tables {
    pub wiring: Wiring,
    pub update: Update,
    /// Ticks per unit of time, of all clocks together.
    pub tick_rate: f64,
    names: Arc<Names>,
    truth_tables: TruthTables,
    /// The mean number of ticks between two snapshots.
    pub snapshot_ticks: u64,
}

impl Simulation {
    /// Prepares a net at its own memory.
    ///
    /// # Errors
    /// If that is `"auto"`.
    pub fn new(net: &Network) -> Result<Self, Error> {
        match net.parts().memory {
            Memory::Fixed(memory) => Ok(Self::with_memory(net, memory)),
            Memory::Auto => Err(Error::EndlessMemory),
        }
    }

    /// Prepares a net at this memory, whatever its own is.
    ///
    /// # Panics
    /// If `memory` is not from 1 to [`MAX_MEMORY`].
    pub fn with_memory(net: &Network, memory: u32) -> Self {
        assert!((1..=MAX_MEMORY).contains(&memory), "a memory is from 1 to {MAX_MEMORY}");
        let (wiring, units, update) =
            (Wiring::new(net, memory), net.units().len() as f64, net.parts().update);
        let tick_rate = if update == Update::Synchronous { 1.0 } else { units };
        let interval = (f64::from(memory) / SNAPSHOTS_PER_MEMORY as f64)
            .clamp(BETWEEN_SNAPSHOTS.start() / units, BETWEEN_SNAPSHOTS.end() / units)
            .max(SHORTEST_INTERVAL);
        Self(Arc::new(Tables {
            truth_tables: TruthTables::new(&wiring),
            wiring,
            update,
            tick_rate,
            names: net.names().clone(),
            snapshot_ticks: (tick_rate * interval).ceil() as u64,
        }))
    }

    /// The neurons' names.
    pub fn names(&self) -> &Arc<Names> {
        &self.0.names
    }

    /// The number of past outputs that each unit keeps.
    pub fn memory(&self) -> u32 {
        self.0.wiring.memory
    }

    /// A replica for the statistics, which starts from these frequencies.
    pub(crate) fn replica_from(&self, frequencies: &[f64], mut generator: Generator) -> impl Replica + '_ {
        let memories = Memories::new(&self.0.wiring, frequencies, &mut generator);
        let digits = Digits::new(generator);
        Levels::new(
            Run { tables: &self.0, memories, digits, pending: Vec::new(), readjusted: 0 },
            self.memory(),
        )
    }
}

impl Simulator for Simulation {
    fn layout(&self) -> Layout {
        self.0.wiring.layout()
    }

    fn total_rate(&self) -> f64 {
        self.0.wiring.steps_per_time
    }

    /// One pulse raises a level by 1 / memory, for a time of one memory or until the next snapshot.
    fn episode_area(&self, _: usize) -> f64 {
        (self.0.snapshot_ticks as f64 / self.0.tick_rate / f64::from(self.memory())).max(1.0)
    }

    fn replica(&self, generator: Generator) -> Box<dyn Replica + '_> {
        Box::new(self.replica_from(&self.0.wiring.initial, generator))
    }
}

/// A replica that counts its ticks and does not time them, which is all that averages need.
struct Run<'a> {
    tables: &'a Tables,
    memories: Memories,
    digits: Digits,
    /// The readjustments of a synchronous tick, until all units have read the state before it.
    pending: Vec<Readjustment>,
    /// The readjustments of neurons so far.
    readjusted: u64,
}

impl Run<'_> {
    fn tick(&mut self, ticks: usize) {
        let (memories, Tables { wiring, truth_tables, update, .. }) = (&mut self.memories, self.tables);
        if *update == Update::Asynchronous {
            self.readjusted += truth_tables.readjust(wiring, ticks, memories, &mut self.digits);
            return;
        }
        for _ in 0..ticks {
            self.pending
                .extend((0..wiring.units.len()).map(|unit| memories.decide(wiring, unit, &mut self.digits)));
            self.readjusted +=
                self.pending.drain(..).map(|change| memories.apply(wiring, change)).sum::<u64>();
        }
    }
}

/// Has a `run` `take` a Poisson number of ticks with the `expected` mean, about `gap` at a time.
pub(crate) fn in_stretches<R>(
    run: &mut R,
    generator: impl Fn(&mut R) -> &mut Generator,
    mut expected: f64,
    gap: u64,
    mut take: impl FnMut(&mut R, u64) -> Result<(), Halt>,
) -> Result<(), Halt> {
    // The law is refused once no ticks are expected any more.
    while let Ok(law) = Poisson::new(expected.min(LONGEST_DRAW)) {
        expected = (expected - LONGEST_DRAW).max(0.0);
        let mut left = law.sample(generator(run)) as u64;
        while left > 0 {
            // Uneven gaps keep the snapshots out of step with a net that cycles.
            let ticks = generator(run).random_range(gap.div_ceil(2)..=gap + gap / 2).min(left);
            take(run, ticks)?;
            left -= ticks;
        }
    }
    Ok(())
}

impl Process for Run<'_> {
    /// The clocks' rate does not depend on the state, so an average over ticks is one over time.
    fn run(&mut self, time: f64, stop: Stop, mut snapshot: impl FnMut(f64, &[u32])) -> Result<(), Halt> {
        let (expected, gap) = (time * self.tables.tick_rate, self.tables.snapshot_ticks);
        in_stretches(
            self,
            |run| &mut run.digits.generator,
            expected,
            gap,
            |run, ticks| {
                stop.check(run.effort())?;
                run.tick(ticks as usize);
                snapshot(ticks as f64, &run.memories.ones);
                Ok(())
            },
        )
    }

    fn ones(&self) -> &[u32] {
        &self.memories.ones
    }

    fn effort(&self) -> Effort {
        self.tables.wiring.effort(self.readjusted)
    }
}
