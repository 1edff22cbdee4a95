//! What the units remember, and the readjustment of any unit.
//!
//! Slots are read and overwritten at random, so their order does not matter and counts are all the state.
//!
//! A pulse is 1 if a uniform number is less than its chance. The two are compared digit by digit, in base 2¹⁶,
//! so one random digit decides nearly every pulse, and yet the chance is exact.

use crate::random::{Digits, below, happens};
use crate::wiring::{Unit, Wiring};
use rand::RngExt;
use rand_distr::{Binomial, Distribution};
use spikewalk_model::eisman::MAX_BLOCK;
use spikewalk_stats::Generator;

/// The state of a net.
#[derive(Debug, Clone)]
pub(crate) struct Memories {
    /// The ones in each neuron's memory.
    pub ones: Vec<u32>,
    /// For each source, the first digit of its chance of a 1; a whole [`Digits::BASE`] if a 1 is certain.
    pub first_digits: Vec<u32>,
    /// 2⁸⁰ / memory, rounded up, which turns a count of ones into that digit without a division.
    pub reciprocal: u128,
    /// A block remembers whole patterns. It has a binary tree, numbered from 1 like a heap, whose first level
    /// splits the patterns by the first member's output, the second level by the second member's, and so on.
    /// A node counts those of its patterns in which its member is 1.
    trees: Vec<u32>,
}

/// A unit's new output, and the remembered one that it overwrites. Bit `i` of each is the unit's member `i`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Readjustment {
    pub unit: usize,
    pub new: usize,
    pub old: usize,
}

/// The first digit of `ones` / memory.
#[inline]
pub(crate) fn first_digit(ones: u32, reciprocal: u128) -> u32 {
    ((u128::from(ones) * reciprocal) >> 64) as u32
}

impl Memories {
    /// Every slot is an independent draw at its neuron's frequency.
    pub(crate) fn new(wiring: &Wiring, frequencies: &[f64], generator: &mut Generator) -> Self {
        let mut memories = Self {
            ones: vec![0; wiring.neurons()],
            first_digits: vec![Digits::BASE as u32; wiring.padding() + 1],
            reciprocal: (1_u128 << 80).div_ceil(wiring.memory.into()),
            trees: vec![0; wiring.tree_nodes],
        };
        memories.set_inputs(wiring);
        for unit in &wiring.units {
            memories.fill(unit, wiring.memory, |member, _, patterns| {
                let law = Binomial::new(patterns.into(), frequencies[unit.members[member].neuron]);
                law.expect("a frequency is from 0 to 1").sample(generator) as u32
            });
        }
        memories
    }

    /// Takes the inputs' chances from this wiring.
    pub(crate) fn set_inputs(&mut self, wiring: &Wiring) {
        self.first_digits.truncate(wiring.neurons());
        self.first_digits.extend(wiring.inputs.iter().map(|input| (input.chance * Digits::BASE) as u32));
        self.first_digits.push(Digits::BASE as u32);
    }

    /// Fills a unit's memory, member by member. `split` is given a member, one of the nodes on its level of the
    /// tree counted from 0, and that node's number of patterns. It says in how many of them the member is 1.
    fn fill(&mut self, unit: &Unit, memory: u32, mut split: impl FnMut(usize, usize, u32) -> u32) {
        let mut sizes = vec![memory];
        for (depth, member) in unit.members.iter().enumerate() {
            let ones: Vec<u32> =
                sizes.iter().enumerate().map(|(node, &size)| split(depth, node, size)).collect();
            self.set(member.neuron, ones.iter().sum());
            if unit.members.len() > 1 {
                self.trees[unit.tree + ones.len()..][..ones.len()].copy_from_slice(&ones);
            }
            sizes = sizes.iter().zip(ones).flat_map(|(size, ones)| [size - ones, ones]).collect();
        }
    }

    /// Gives one member of a unit so many `ones`, spread evenly over the patterns of the other members.
    pub(crate) fn set_ones(&mut self, unit: &Unit, member: usize, ones: u32, memory: u32) {
        let members = unit.members.len();
        if members == 1 {
            return self.set(unit.members[0].neuron, ones);
        }
        // The count of each whole pattern, in the order of the tree's leaves: the first member is the highest bit.
        let mut patterns = vec![memory];
        while patterns.len() < 1 << members {
            let level = &self.trees[unit.tree + patterns.len()..];
            patterns = patterns.iter().zip(level).flat_map(|(size, &ones)| [size - ones, ones]).collect();
        }
        let (bit, mut passed, mut given) = (1 << (members - 1 - member), 0, 0);
        for without in (0..patterns.len()).filter(|pattern| pattern & bit == 0) {
            let both = patterns[without] + patterns[without | bit];
            // Rounding the running total, and not each share, makes the shares add up.
            passed += u64::from(both);
            let share = (passed * u64::from(ones) / u64::from(memory)) as u32 - given;
            (patterns[without], patterns[without | bit], given) = (both - share, share, given + share);
        }
        self.fill(unit, memory, |depth, node, _| {
            let leaves = 1 << (members - 1 - depth);
            patterns[(2 * node + 1) * leaves..][..leaves].iter().sum()
        });
    }

    #[inline]
    fn set(&mut self, neuron: usize, ones: u32) {
        self.ones[neuron] = ones;
        self.first_digits[neuron] = first_digit(ones, self.reciprocal);
    }

    /// One pulse from a source. A random digit decides it, unless that equals the first digit of its chance.
    #[inline]
    fn read(&self, wiring: &Wiring, source: usize, digit: u16, generator: &mut Generator) -> bool {
        let (digit, first) = (u32::from(digit), self.first_digits[source]);
        if digit == first { self.break_tie(wiring, source, generator) } else { digit < first }
    }

    /// `weight` times one pulse from a source. Left to itself, the compiler would branch on the pulse.
    #[inline]
    fn weigh(
        &self,
        wiring: &Wiring,
        source: usize,
        weight: i64,
        digit: u16,
        generator: &mut Generator,
    ) -> i64 {
        let (digit, first) = (u32::from(digit), self.first_digits[source]);
        if digit == first && self.break_tie(wiring, source, generator) {
            return weight;
        }
        std::hint::select_unpredictable(digit < first, weight, 0)
    }

    /// Decides a pulse by the digits of its chance after the first.
    #[cold]
    fn break_tie(&self, wiring: &Wiring, source: usize, generator: &mut Generator) -> bool {
        match self.ones.get(source) {
            Some(&ones) => {
                let rest = (u64::from(ones) << 16) % u64::from(wiring.memory);
                u64::from(below(generator.random(), wiring.memory, generator)) < rest
            }
            None => {
                happens((wiring.inputs[source - self.ones.len()].chance * Digits::BASE).fract(), generator)
            }
        }
    }

    /// The most digits that [`Self::decide`] takes for a unit: two for each pattern, its own included, and one for
    /// each pulse.
    pub(crate) fn most_digits(unit: &Unit) -> usize {
        2 * (1 + unit.blocks.len()) + unit.sources.len()
    }

    /// Reads a unit's taps, and picks the output that it will forget.
    #[inline]
    pub(crate) fn decide(&self, wiring: &Wiring, index: usize, digits: &mut Digits) -> Readjustment {
        let unit = &wiring.units[index];
        let [member] = &unit.members[..] else { return self.decide_block(wiring, index, digits) };
        let mut input = 0;
        for (block, weights) in &unit.blocks {
            let pattern = self.recall(&wiring.units[*block], wiring.memory, digits);
            input += weights.iter().enumerate().map(|(bit, w)| w * (pattern >> bit & 1) as i64).sum::<i64>();
        }
        let (digits, generator) = digits.take(1 + unit.sources.len());
        for ((&source, weight), &digit) in unit.sources.iter().zip(&member.weights).zip(&digits[1..]) {
            input += self.weigh(wiring, source as usize, *weight, digit, generator);
        }
        let old = self.read(wiring, member.neuron, digits[0], generator);
        Readjustment { unit: index, new: (input >= member.threshold).into(), old: old.into() }
    }

    fn decide_block(&self, wiring: &Wiring, index: usize, digits: &mut Digits) -> Readjustment {
        let unit = &wiring.units[index];
        let old = self.recall(unit, wiring.memory, digits);
        let (digits, generator) = digits.take(unit.sources.len());
        let mut inputs = [0; MAX_BLOCK];
        for (tap, (&source, &digit)) in unit.sources.iter().zip(digits).enumerate() {
            let pulse = i64::from(self.read(wiring, source as usize, digit, generator));
            for (input, member) in inputs.iter_mut().zip(&unit.members) {
                *input += pulse * member.weights[tap];
            }
        }
        let outputs = unit.members.iter().zip(inputs).map(|(member, input)| input >= member.threshold);
        Readjustment { unit: index, new: outputs.rfold(0, |bits, fires| bits << 1 | usize::from(fires)), old }
    }

    /// A random one of a block's remembered patterns.
    #[inline]
    fn recall(&self, block: &Unit, memory: u32, digits: &mut Digits) -> usize {
        let (mut slot, mut node, mut pattern) = (digits.below(memory), 1, 0);
        for bit in 0..block.members.len() {
            let ones = self.trees[block.tree + node];
            let one = slot < ones;
            slot -= ones * u32::from(!one);
            (node, pattern) = (2 * node + usize::from(one), pattern | usize::from(one) << bit);
        }
        pattern
    }

    /// Overwrites the old output with the new one, and returns the number of neurons that readjusted.
    #[inline]
    pub(crate) fn apply(&mut self, wiring: &Wiring, Readjustment { unit, new, old }: Readjustment) -> u64 {
        let Unit { members, tree, .. } = &wiring.units[unit];
        let (mut new_node, mut old_node) = (1, 1);
        for (bit, member) in members.iter().enumerate() {
            let (new, old) = (new >> bit & 1, old >> bit & 1);
            self.set(member.neuron, self.ones[member.neuron] + new as u32 - old as u32);
            if members.len() > 1 {
                self.trees[tree + new_node] += new as u32;
                self.trees[tree + old_node] -= old as u32;
                (new_node, old_node) = (2 * new_node + new, 2 * old_node + old);
            }
        }
        members.len() as u64
    }
}
