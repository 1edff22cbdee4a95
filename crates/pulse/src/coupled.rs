//! Two nets on common random numbers.
//!
//! Units of the same name tick together, and read their pulses with the same random digits. A pulse is 1 if its
//! digits lie below its chance, so the two nets give different pulses only as often as their chances differ. Each
//! tick takes as many digits as the net that needs more, which keeps the two in step however they differ.

use crate::levels::{Levels, Process, Stop};
use crate::memories::{Memories, Readjustment};
use crate::random::{Digits, Odds, pulses_by};
use crate::simulation::{Simulation, in_stretches};
use crate::volleys::{Rows, Script, Volleys};
use crate::wiring::Wiring;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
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
        let wirings = [0, 1].map(|design| wiring(nets[design], memories[design]));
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

/// The wiring of one of the nets. An input's rarer pulse may be the 1 in one net and the 0 in the other, so both
/// count the ones.
fn wiring(net: &Network, memory: u32) -> Wiring {
    let inputs = net.parts().inputs.iter().map(|input| Odds { chance: input.frequency(), inverted: false });
    Wiring::with_inputs(net, memory, inputs.collect())
}

/// The units of two nets, each with the `digits` that it takes in a net. Those whose first members have the same
/// name are paired, if they `may_pair` at all.
fn namesakes(
    [first, second]: [&Network; 2],
    may_pair: bool,
    digits: impl Fn(usize, usize) -> usize,
) -> Vec<Namesakes> {
    let mut units: Vec<_> = (0..first.units().len()).map(|unit| [Some(unit), None]).collect();
    for (index, unit) in second.units().iter().enumerate() {
        let namesake = first.names().find(&second.names()[unit.members[0] as usize]);
        let place = namesake.map(|neuron| first.unit_of(neuron) as usize);
        match place.filter(|&place| may_pair && units[place][1].is_none()) {
            Some(place) => units[place][1] = Some(index),
            None => units.push([None, Some(index)]),
        }
    }
    let with_digits = |units: [Option<usize>; 2]| {
        let needed = |design: usize| units[design].map_or(0, |unit| digits(design, unit));
        Namesakes { units, digits: needed(0).max(needed(1)) }
    };
    units.into_iter().map(with_digits).collect()
}

/// The clocks of two nets.
fn clocks(nets: [&Network; 2], wirings: &[Wiring; 2]) -> Vec<Vec<Namesakes>> {
    let updates = nets.map(|net| net.parts().update);
    let digits = |design: usize, unit: usize| Memories::most_digits(&wirings[design].units[unit]);
    let namesakes = namesakes(nets, updates[0] == updates[1], digits).into_iter();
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

/// Two nets that fire volleys together, at the same long memory.
pub(crate) struct CoupledVolleys {
    nets: [Volleys; 2],
    units: Vec<Namesakes>,
}

impl CoupledVolleys {
    pub(crate) fn new(nets: [&Network; 2], memory: u32) -> Self {
        let volleys = nets.map(|net| Volleys::of(wiring(net, memory)));
        Self { units: namesakes(nets, true, |design, unit| volleys[design].digits(unit)), nets: volleys }
    }
}

impl Coupling for CoupledVolleys {
    fn designs(&self) -> [&dyn Simulator; 2] {
        self.nets.each_ref().map(|net| net as &dyn Simulator)
    }

    fn replicas(&self, mut generator: Generator) -> Box<dyn Bundle + '_> {
        let start = Generator::from_rng(&mut generator);
        Box::new(Both([0, 1].map(|design| {
            let script = SharedScript { units: &self.units, design, digits: Digits::new(generator.clone()) };
            self.nets[design].replica_with(start.clone(), |_| script)
        })))
    }
}

/// The volleys of one of the two nets. Each net has a copy of the digits, and draws exactly the same from it.
struct SharedScript<'a> {
    units: &'a [Namesakes],
    design: usize,
    digits: Digits,
}

impl Script for SharedScript<'_> {
    fn round(&mut self, state: &mut Rows) {
        for namesakes in self.units {
            let (digits, generator) = self.digits.take(namesakes.digits);
            let mut seed: u64 = generator.random();
            let Some(unit) = namesakes.units[self.design] else { continue };
            state.volley(unit, digits, |chance| {
                // The draws that an input takes depend on its chance, so each has a stream of its own. A word is
                // one binary digit of 64 uniform numbers, which are then the same in both nets.
                seed = seed.wrapping_add(1);
                let mut stream = Xoshiro256PlusPlus::seed_from_u64(seed);
                pulses_by(chance, |digit| stream.random::<u64>() ^ u64::from(!digit).wrapping_neg())
            });
        }
    }
}

/// A replica of each net. Neither needs to wait for the other, since both follow the same script.
struct Both<P>([Levels<P>; 2]);

impl<P: Process> Bundle for Both<P> {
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
