//! A long memory at a fraction of the cost: 64 readjustments at once, one in each bit of a word.
//!
//! A unit's memory is a row of words. In a *volley* each tap reads 64 slots at a random place, turned by
//! a random number of bits, and the 64 outputs overwrite a random word. So every single pulse still comes
//! from a random slot, independently of the other taps, and meets the real weights and threshold. Only the
//! timing differs from a [`Simulation`](crate::Simulation), by an effect of order 1 / memory: both have the same limit.

use crate::levels::{Levels, Process, SNAPSHOTS_PER_MEMORY, Stop};
use crate::random::{Digits, pulses};
use crate::wiring::{Member, Unit, Wiring};
use spikewalk_model::eisman::Network;
use spikewalk_stats::{Effort, Generator, Halt, Layout, Replica, Simulator};

/// The readjustments in a volley.
const WIDTH: u32 = u64::BITS;
/// The bits that a read takes from a word; the rest come from the neighbouring word. If the bits of a word
/// were always read together, two of them could never be copies of the same earlier pulse. In a net that mostly
/// copies its own pulses, the bias would then not fall as 1 / memory. The mask is a de Bruijn sequence, which
/// separates about half of the pairs of bits at any distance.
const BLEND: u64 = 0x03f7_9d71_b4cb_0a89;
/// The cost of a volley, in single readjustments.
const COST: f64 = 3.0;

/// A simulator in which the units fire volleys in turn, each once in 64 units of time.
pub(crate) struct Volleys {
    wiring: Wiring,
    circuits: Vec<Circuit>,
}

/// A unit, for words of pulses.
struct Circuit {
    /// The sources to read, and whether each is read at the same place as the one before, as are the
    /// members of a block.
    reads: Vec<(usize, bool)>,
    adders: Vec<Adder>,
}

/// A neuron as a binary counter that overflows when the threshold is reached.
struct Adder {
    neuron: usize,
    threshold: u64,
    /// For each read, a mask and the size of its weight. The mask inverts the pulses of an inhibitory axon,
    /// whose weight then counts as positive against a threshold that is as much higher.
    terms: Vec<(u64, u64)>,
}

impl Volleys {
    /// `memory` is a power of two, and at least 128.
    pub(crate) fn new(net: &Network, memory: u32) -> Self {
        Self::of(Wiring::new(net, memory))
    }

    pub(crate) fn of(wiring: Wiring) -> Self {
        Self { circuits: wiring.units.iter().map(|unit| Circuit::new(unit, &wiring)).collect(), wiring }
    }

    /// The random digits that a volley of a unit takes.
    pub(crate) fn digits(&self, unit: usize) -> usize {
        2 * self.circuits[unit].reads.len() + 2
    }

    /// A replica whose first memories come from `generator`, and whose volleys from the `script` that is made of it.
    pub(crate) fn replica_with<S: Script>(
        &self,
        mut generator: Generator,
        script: impl FnOnce(Generator) -> S,
    ) -> Levels<Run<'_, S>> {
        let starts =
            self.wiring.initial.iter().flat_map(|&initial| std::iter::repeat_n(initial, self.words()));
        let rows: Vec<u64> = starts.map(|initial| pulses(initial, &mut generator)).collect();
        let ones =
            rows.chunks(self.words()).map(|row| row.iter().map(|word| word.count_ones()).sum()).collect();
        let read = vec![0; self.circuits.iter().map(|circuit| circuit.reads.len()).fold(0, usize::max)];
        let state = Rows { net: self, rows, ones, read };
        Levels::new(Run { state, script: script(generator), due: 0.0, rounds: 0 }, self.wiring.memory)
    }

    fn words(&self) -> usize {
        (self.wiring.memory / WIDTH) as usize
    }
}

impl Circuit {
    fn new(unit: &Unit, wiring: &Wiring) -> Self {
        let mut reads: Vec<_> = unit.sources.iter().map(|&source| (source as usize, false)).collect();
        for (block, _) in &unit.blocks {
            let members = wiring.units[*block].members.iter().enumerate();
            reads.extend(members.map(|(place, member)| (member.neuron, place > 0)));
        }
        let adder = |member: &Member| {
            let weights = member.weights.iter().chain(unit.blocks.iter().flat_map(|block| &block.1));
            let lowest: i64 = weights.clone().map(|&weight| weight.min(0)).sum();
            let threshold = (member.threshold - lowest).max(0) as u64;
            let term = |&weight: &i64| ((weight >> 63) as u64, weight.unsigned_abs().min(threshold));
            Adder { neuron: member.neuron, threshold, terms: weights.map(term).collect() }
        };
        Self { reads, adders: unit.members.iter().map(adder).collect() }
    }
}

impl Adder {
    fn fires(&self, pulses: &[u64]) -> u64 {
        match self.threshold {
            0 => u64::MAX,
            1..4 => self.overflows::<2>(pulses),
            4..16 => self.overflows::<4>(pulses),
            16..256 => self.overflows::<8>(pulses),
            256..65536 => self.overflows::<16>(pulses),
            _ => self.overflows::<56>(pulses),
        }
    }

    /// Adds in 64 counters at once. Word `k` of the sum holds bit `k` of them all.
    #[inline]
    fn overflows<const BITS: usize>(&self, pulses: &[u64]) -> u64 {
        let spread = |number: u64, bit: usize| (number >> bit & 1).wrapping_neg();
        let mut sum: [u64; BITS] = std::array::from_fn(|bit| spread(self.threshold.wrapping_neg(), bit));
        self.terms.iter().zip(pulses).fold(0, |overflowed, (&(flip, weight), pulses)| {
            let mut carry = 0;
            for (bit, sum) in sum.iter_mut().enumerate() {
                let term = (pulses ^ flip) & spread(weight, bit);
                (*sum, carry) = (*sum ^ term ^ carry, *sum & term | (*sum ^ term) & carry);
            }
            overflowed | carry
        })
    }
}

impl Simulator for Volleys {
    fn layout(&self) -> Layout {
        self.wiring.layout()
    }

    fn total_rate(&self) -> f64 {
        self.wiring.steps_per_time * COST / f64::from(WIDTH)
    }

    /// One pulse raises a level by 1 / memory, for a time of one memory.
    fn episode_area(&self, _: usize) -> f64 {
        1.0
    }

    fn replica(&self, generator: Generator) -> Box<dyn Replica + '_> {
        Box::new(self.replica_with(generator, Digits::new))
    }
}

/// The state of a net.
pub(crate) struct Rows<'a> {
    net: &'a Volleys,
    /// The memories, neuron after neuron.
    rows: Vec<u64>,
    /// The number of ones in each memory.
    ones: Vec<u32>,
    /// The words that the present unit has read.
    read: Vec<u64>,
}

impl Rows<'_> {
    /// One volley of a unit. The `digits` pick the slots, and `input` draws the pulses of an input at its chance.
    #[inline(always)]
    pub(crate) fn volley(&mut self, unit: usize, digits: &[u16], mut input: impl FnMut(f64) -> u64) {
        let (circuit, words, neurons) = (&self.net.circuits[unit], self.net.words(), self.ones.len());
        let mut slots =
            digits.as_chunks().0.iter().map(|&[low, high]| u32::from(high) << 16 | u32::from(low));
        let place = |slot: u32| (slot / WIDTH) as usize & (words - 1);
        let (target, mut slot) = (slots.next().map_or(0, place), 0);
        for ((word, &(source, joined)), fresh) in self.read.iter_mut().zip(&circuit.reads).zip(slots) {
            slot = if joined { slot } else { fresh };
            *word = match source.checked_sub(neurons) {
                None => {
                    let at = source * words + place(slot);
                    (self.rows[at] & BLEND | self.rows[at ^ 1] & !BLEND).rotate_left(slot)
                }
                Some(index) => input(self.net.wiring.inputs[index].chance),
            };
        }
        for adder in &circuit.adders {
            let new = adder.fires(&self.read);
            let old = std::mem::replace(&mut self.rows[adder.neuron * words + target], new);
            self.ones[adder.neuron] = self.ones[adder.neuron] + new.count_ones() - old.count_ones();
        }
    }
}

/// Where a replica's random numbers come from.
pub(crate) trait Script: Send {
    /// Fires one volley of every unit.
    fn round(&mut self, state: &mut Rows);
}

impl Script for Digits {
    fn round(&mut self, state: &mut Rows) {
        for unit in 0..state.net.circuits.len() {
            let (digits, generator) = self.take(state.net.digits(unit));
            state.volley(unit, digits, |chance| pulses(chance, generator));
        }
    }
}

pub(crate) struct Run<'a, S> {
    state: Rows<'a>,
    script: S,
    /// The rounds that time has reached and that are yet to be run.
    due: f64,
    rounds: u64,
}

impl<S: Script> Process for Run<'_, S> {
    fn run(&mut self, time: f64, stop: Stop, mut snapshot: impl FnMut(f64, &[u32])) -> Result<(), Halt> {
        self.due += time / f64::from(WIDTH);
        while self.due >= 1.0 {
            stop.check(self.effort())?;
            let rounds = (self.due as usize).min(self.state.net.words() / SNAPSHOTS_PER_MEMORY).max(1);
            for _ in 0..rounds {
                stop.interrupt.check()?;
                self.script.round(&mut self.state);
                self.rounds += 1;
            }
            snapshot(rounds as f64, &self.state.ones);
            self.due -= rounds as f64;
        }
        Ok(())
    }

    fn ones(&self) -> &[u32] {
        &self.state.ones
    }

    fn effort(&self) -> Effort {
        let time = self.rounds * u64::from(WIDTH);
        Effort {
            events: time * self.state.ones.len() as u64,
            steps: (time as f64 * self.state.net.total_rate()) as u64,
        }
    }
}
