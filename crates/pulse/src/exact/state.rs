//! What the units remember, and the readjustment of any unit.

use crate::source::{Digits, below, happens};
use crate::wiring::{Unit, Wiring};
use rand::RngExt;
use rand_distr::{Binomial, Distribution};
use spikewalk_stats::Generator;

pub(super) struct State<'a> {
    pub cells: Cells<'a>,
    /// For each block a binary tree, numbered like a heap, that splits its remembered patterns by one
    /// member after another. A node counts those of its patterns in which its member is 1.
    trees: Vec<u32>,
}

/// The sources of single pulses.
pub(super) struct Cells<'a> {
    wiring: &'a Wiring<'a>,
    /// The ones in each neuron's memory.
    pub counts: Vec<u32>,
    /// The first digit of each cell's chance of a 1; a whole [`Digits::BASE`] if that is certain.
    pub leads: Vec<u32>,
    /// 2⁸⁰ / memory, rounded up, which turns a count into its exact lead without a division.
    pub reciprocal: u128,
}

/// A unit's new output, and the remembered one that it overwrites.
pub(super) struct Change {
    unit: usize,
    new: usize,
    old: usize,
}

/// The first digit of `count` / memory.
#[inline]
pub(super) fn lead(count: u32, reciprocal: u128) -> u32 {
    ((u128::from(count) * reciprocal) >> 64) as u32
}

impl Cells<'_> {
    /// One pulse from a cell. A random digit decides it, unless that ties with the cell's lead.
    #[inline]
    fn read(&self, cell: usize, digit: u16, generator: &mut Generator) -> bool {
        let (digit, lead) = (u32::from(digit), self.leads[cell]);
        if digit == lead { self.break_tie(cell, generator) } else { digit < lead }
    }

    /// What one pulse from a cell adds to a drive. Left to itself, the compiler would branch on the pulse.
    #[inline]
    fn weigh(&self, cell: usize, weight: i64, digit: u16, generator: &mut Generator) -> i64 {
        let (digit, lead) = (u32::from(digit), self.leads[cell]);
        if digit == lead && self.break_tie(cell, generator) {
            return weight;
        }
        std::hint::select_unpredictable(digit < lead, weight, 0)
    }

    #[cold]
    fn break_tie(&self, cell: usize, generator: &mut Generator) -> bool {
        let Wiring { memory, ref inputs, .. } = *self.wiring;
        match self.counts.get(cell) {
            Some(&count) => {
                let rest = (u64::from(count) << 16) % u64::from(memory);
                u64::from(below(generator.random(), memory, generator)) < rest
            }
            None => happens((inputs[cell - self.counts.len()].chance * Digits::BASE).fract(), generator),
        }
    }

    /// Overwrites an `old` output of a neuron with a `new` one.
    #[inline]
    fn overwrite(&mut self, neuron: usize, old: bool, new: bool) {
        self.set(neuron, self.counts[neuron] + u32::from(new) - u32::from(old));
    }

    #[inline]
    fn set(&mut self, neuron: usize, count: u32) {
        self.counts[neuron] = count;
        self.leads[neuron] = lead(count, self.reciprocal);
    }
}

impl<'a> State<'a> {
    pub(super) fn new(wiring: &'a Wiring<'a>, generator: &mut Generator) -> Self {
        let neurons = &wiring.net.parts().neurons;
        let counts = vec![0; neurons.len()];
        let inputs = wiring.inputs.iter().map(|input| (input.chance * Digits::BASE) as u32);
        let leads = counts.iter().copied().chain(inputs).chain([Digits::BASE as u32]).collect();
        let mut cells =
            Cells { wiring, counts, leads, reciprocal: (1_u128 << 80).div_ceil(wiring.memory.into()) };
        let mut trees = vec![0; wiring.branches];
        for unit in &wiring.units {
            let mut sizes = vec![wiring.memory];
            for member in &unit.members {
                let law = |size: u32| Binomial::new(size.into(), neurons[member.neuron].initial);
                let draw = |&size: &u32| law(size).expect("a checked frequency").sample(generator) as u32;
                let ones: Vec<u32> = sizes.iter().map(draw).collect();
                cells.set(member.neuron, ones.iter().sum());
                if unit.members.len() > 1 {
                    trees[unit.tree + ones.len()..][..ones.len()].copy_from_slice(&ones);
                }
                sizes = sizes.iter().zip(ones).flat_map(|(size, ones)| [size - ones, ones]).collect();
            }
        }
        Self { cells, trees }
    }

    pub(super) fn counts(&self) -> &[u32] {
        &self.cells.counts
    }

    /// Reads a unit's taps, and picks the output that it will forget.
    #[inline]
    pub(super) fn decide(&self, index: usize, digits: &mut Digits) -> Change {
        let units = &self.cells.wiring.units;
        let unit = &units[index];
        let [member] = &unit.members[..] else { return self.decide_block(index, digits) };
        let mut drive = 0;
        for (block, weights) in &unit.blocks {
            let pattern = self.recall(&units[*block], digits);
            drive += weights.iter().enumerate().map(|(bit, w)| w * (pattern >> bit & 1) as i64).sum::<i64>();
        }
        let (digits, generator) = digits.take(1 + unit.cells.len());
        for ((&cell, weight), &digit) in unit.cells.iter().zip(&member.weights).zip(&digits[1..]) {
            drive += self.cells.weigh(cell as usize, *weight, digit, generator);
        }
        let old = self.cells.read(member.neuron, digits[0], generator);
        Change { unit: index, new: (drive >= member.threshold).into(), old: old.into() }
    }

    fn decide_block(&self, index: usize, digits: &mut Digits) -> Change {
        let unit = &self.cells.wiring.units[index];
        let old = self.recall(unit, digits);
        let (digits, generator) = digits.take(unit.cells.len());
        let mut drives = [0; spikewalk_model::eisman::MAX_BLOCK];
        for (tap, (&cell, &digit)) in unit.cells.iter().zip(digits).enumerate() {
            let pulse = i64::from(self.cells.read(cell as usize, digit, generator));
            drives
                .iter_mut()
                .zip(&unit.members)
                .for_each(|(drive, member)| *drive += pulse * member.weights[tap]);
        }
        let outputs = unit.members.iter().zip(drives).map(|(member, drive)| drive >= member.threshold);
        Change { unit: index, new: outputs.rfold(0, |bits, fires| bits << 1 | usize::from(fires)), old }
    }

    /// A random one of a block's remembered patterns.
    #[inline]
    fn recall(&self, block: &Unit, digits: &mut Digits) -> usize {
        let (mut slot, mut node, mut pattern) = (digits.below(self.cells.wiring.memory), 1, 0);
        for bit in 0..block.members.len() {
            let ones = self.trees[block.tree + node];
            let one = slot < ones;
            slot -= ones * u32::from(!one);
            (node, pattern) = (2 * node + usize::from(one), pattern | usize::from(one) << bit);
        }
        pattern
    }

    /// Makes a change, and returns the number of neurons that readjusted.
    #[inline]
    pub(super) fn apply(&mut self, Change { unit, new, old }: Change) -> u64 {
        let Unit { members, tree, .. } = &self.cells.wiring.units[unit];
        let (mut gains, mut loses) = (1, 1);
        for (bit, member) in members.iter().enumerate() {
            let (new, old) = (new >> bit & 1, old >> bit & 1);
            self.cells.overwrite(member.neuron, old == 1, new == 1);
            if members.len() > 1 {
                self.trees[tree + gains] += new as u32;
                self.trees[tree + loses] -= old as u32;
                (gains, loses) = (2 * gains + new, 2 * loses + old);
            }
        }
        members.len() as u64
    }
}
