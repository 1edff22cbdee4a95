//! Two nets on common random numbers.
//!
//! Units of the same name tick together, and read their pulses with the same random digits. A pulse is 1 if its
//! digits lie below its chance, so the two nets give different pulses only as often as their chances differ. Each
//! tick takes as many digits as the net that needs more, which keeps the two in step however they differ.

use crate::levels::{Levels, Process, Stop};
use crate::memories::{Memories, Readjustment};
use crate::random::{Digits, Odds};
use crate::simulation::{Simulation, in_stretches};
use crate::wiring::Wiring;
use rand::{RngExt, SeedableRng};
use spikewalk_model::eisman::{Network, Update};
use spikewalk_stats::{Bundle, Coupling, Effort, Generator, Halt, Interrupt, Replica, Simulator, Tally};

/// A unit of either net or of both, which readjusts at the ticks of one clock.
#[derive(Debug, Clone, Copy)]
struct Namesakes {
    units: [Option<usize>; 2],
    /// The digits that one readjustment may take.
    digits: usize,
}

/// The read-only tables of two nets that run together, each at a fixed memory.
#[derive(Debug)]
pub struct Coupled {
    simulations: [Simulation; 2],
    wirings: [Wiring; 2],
    /// The units on each clock of rate 1: one, or with synchronous update all of a net.
    clocks: Vec<Vec<Namesakes>>,
    /// The mean number of ticks between two snapshots.
    snapshot_ticks: u64,
}

impl Coupled {
    /// Prepares two nets at these memories, whatever their own are.
    ///
    /// # Panics
    /// If a memory is out of range.
    pub fn new(nets: [&Network; 2], memories: [u32; 2]) -> Self {
        // An input's rarer pulse may be the 1 in one net and the 0 in the other, so both count the ones.
        let wirings = [0, 1].map(|design| {
            let ones = |input: &_| Odds {
                chance: spikewalk_model::eisman::Input::frequency(*input),
                inverted: false,
            };
            Wiring::with_inputs(
                nets[design],
                memories[design],
                nets[design].parts().inputs.iter().map(ones).collect(),
            )
        });
        let simulations = [0, 1].map(|design| Simulation::with_memory(nets[design], memories[design]));
        let clocks = clocks(nets, &wirings);
        let interval = |simulation: &Simulation| simulation.0.snapshot_ticks as f64 / simulation.0.tick_rate;
        let snapshot_ticks =
            (interval(&simulations[0]).min(interval(&simulations[1])) * clocks.len() as f64).ceil();
        Self { simulations, wirings, clocks, snapshot_ticks: snapshot_ticks as u64 }
    }

    /// Each net alone.
    pub fn simulations(&self) -> [&Simulation; 2] {
        self.simulations.each_ref()
    }
}

/// The clocks of two nets. Units are the same if their first members have the same name.
fn clocks(nets: [&Network; 2], wirings: &[Wiring; 2]) -> Vec<Vec<Namesakes>> {
    let [first, second] = nets;
    let updates = nets.map(|net| net.parts().update);
    let mut units: Vec<_> = (0..first.units().len()).map(|unit| [Some(unit), None]).collect();
    for (index, unit) in second.units().iter().enumerate() {
        let namesake = first.names().find(&second.names()[unit.members[0] as usize]);
        let place = namesake.map(|neuron| first.unit_of(neuron) as usize);
        match place.filter(|&place| updates[0] == updates[1] && units[place][1].is_none()) {
            Some(place) => units[place][1] = Some(index),
            None => units.push([None, Some(index)]),
        }
    }
    let namesakes = units.into_iter().map(|units| {
        let needed = |design: usize| {
            units[design].map_or(0, |unit| Memories::most_digits(&wirings[design].units[unit]))
        };
        Namesakes { units, digits: needed(0).max(needed(1)) }
    });
    let (together, apart): (Vec<_>, Vec<_>) =
        namesakes.partition(|it| updates[usize::from(it.units[0].is_none())] == Update::Synchronous);
    apart.into_iter().map(|unit| vec![unit]).chain(Some(together).filter(|units| !units.is_empty())).collect()
}

impl Coupling for Coupled {
    fn designs(&self) -> [&dyn Simulator; 2] {
        self.simulations().map(|simulation| simulation as &dyn Simulator)
    }

    fn replicas(&self, mut generator: Generator) -> Box<dyn Bundle + '_> {
        let [script, start] = [(); 2].map(|()| Generator::from_rng(&mut generator));
        Box::new(Both([0, 1].map(|design| {
            let wiring = &self.wirings[design];
            let memories = Memories::new(wiring, &wiring.initial, &mut start.clone());
            let (script, digits) = (script.clone(), Digits::new(generator.clone()));
            let run =
                Run { nets: self, design, memories, script, digits, pending: Vec::new(), readjusted: 0 };
            Levels::new(run, wiring.memory)
        })))
    }
}

/// One of the two nets.
struct Run<'a> {
    nets: &'a Coupled,
    design: usize,
    memories: Memories,
    /// The stream of the ticks and their digits. Each net has a copy, and draws exactly the same from it.
    script: Generator,
    /// Their own generator serves only the rare draws that the digits leave open, which may differ between the nets.
    digits: Digits,
    pending: Vec<Readjustment>,
    readjusted: u64,
}

impl Run<'_> {
    fn tick(&mut self) {
        let (clocks, wiring) = (&self.nets.clocks, &self.nets.wirings[self.design]);
        for namesakes in &clocks[self.script.random_range(0..clocks.len() as u32) as usize] {
            self.digits.lend(namesakes.digits, &mut self.script, |digits| {
                if let Some(unit) = namesakes.units[self.design] {
                    self.pending.push(self.memories.decide(wiring, unit, digits));
                }
            });
        }
        self.readjusted +=
            self.pending.drain(..).map(|change| self.memories.apply(wiring, change)).sum::<u64>();
    }
}

impl Process for Run<'_> {
    fn run(&mut self, time: f64, stop: Stop, mut snapshot: impl FnMut(f64, &[u32])) -> Result<(), Halt> {
        let (expected, gap) = (time * self.nets.clocks.len() as f64, self.nets.snapshot_ticks);
        in_stretches(
            self,
            |run| &mut run.script,
            expected,
            gap,
            |run, ticks| {
                stop.check(run.effort())?;
                (0..ticks).for_each(|_| run.tick());
                snapshot(ticks as f64, &run.memories.ones);
                Ok(())
            },
        )
    }

    fn ones(&self) -> &[u32] {
        &self.memories.ones
    }

    fn effort(&self) -> Effort {
        self.nets.wirings[self.design].effort(self.readjusted)
    }
}

struct Both<'a>([Levels<Run<'a>>; 2]);

impl Bundle for Both<'_> {
    fn advance(&mut self, time: f64, tallies: &mut [Tally], interrupt: &Interrupt) -> Result<(), Halt> {
        self.0.iter_mut().zip(tallies).try_for_each(|(net, tally)| net.advance(time, tally, interrupt))
    }

    fn sample(&mut self, time: f64, values: &mut [f64], interrupt: &Interrupt) -> Result<(), Halt> {
        let (first, second) = values.split_at_mut(self.0[0].neurons());
        self.0
            .iter_mut()
            .zip([first, second])
            .try_for_each(|(net, values)| net.sample(time, values, interrupt))
    }

    fn effort(&self) -> Effort {
        self.0.iter().map(Replica::effort).sum()
    }

    /// Either net may take all that is left, so that neither stops the other early. That is at most twice as much.
    fn limit_steps(&mut self, most: u64) {
        let left = most.saturating_sub(self.effort().steps);
        self.0.iter_mut().for_each(|net| net.limit_steps(net.effort().steps.saturating_add(left)));
    }
}
