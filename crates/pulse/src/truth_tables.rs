//! The asynchronous inner loop, in which a neuron with few axons is a truth table.

use crate::memories::{Memories, first_digit};
use crate::random::{Digits, scale_down};
use crate::wiring::{Unit, Wiring};

/// The most axons of a truth table, whose 2⁶ rows then fill one word.
const WIDEST: usize = 6;
/// The digits that a readjustment uses besides one for each pulse: two choose the unit, and one the output
/// that it forgets.
const OTHER_DIGITS: usize = 3;

/// A lone neuron that reads no block.
#[derive(Debug, Clone, Copy)]
struct Table {
    /// The output for each pattern of pulses, the first source's being the highest bit of the pattern.
    outputs: u64,
    /// Past the last neuron for a unit that has no table.
    neuron: u32,
    sources: [u32; WIDEST],
}

/// One table per unit. All read `width` sources, so the loop has no branch that depends on the neuron.
#[derive(Debug)]
pub(crate) struct TruthTables {
    tables: Vec<Table>,
    width: usize,
}

impl TruthTables {
    pub(crate) fn new(wiring: &Wiring) -> Self {
        let fits =
            |unit: &Unit| unit.members.len() == 1 && unit.blocks.is_empty() && unit.sources.len() <= WIDEST;
        let width =
            wiring.units.iter().filter(|unit| fits(unit)).map(|unit| unit.sources.len()).fold(3, usize::max);
        let table = |unit: &Unit| {
            let mut table =
                Table { outputs: 0, neuron: u32::MAX, sources: [wiring.padding() as u32; WIDEST] };
            if fits(unit) {
                let member = &unit.members[0];
                let fires = |pulses: i64| {
                    let terms = member.weights.iter().zip((0..width).rev());
                    terms.map(|(weight, bit)| weight * (pulses >> bit & 1)).sum::<i64>() >= member.threshold
                };
                table.outputs = (0..1 << width).map(|pulses| u64::from(fires(pulses)) << pulses).sum();
                table.neuron = member.neuron as u32;
                table.sources[..unit.sources.len()].copy_from_slice(&unit.sources);
            }
            table
        };
        Self { tables: wiring.units.iter().map(table).collect(), width }
    }

    /// Readjusts `ticks` units, each chosen at random, and returns the number of neurons in them.
    pub(crate) fn readjust(
        &self,
        wiring: &Wiring,
        mut ticks: usize,
        memories: &mut Memories,
        digits: &mut Digits,
    ) -> u64 {
        let (digits_each, mut neurons) = (OTHER_DIGITS + self.width, ticks as u64);
        let look_up = [look_up::<6>, look_up::<7>, look_up::<8>, look_up::<9>][self.width - 3];
        while ticks > 0 {
            let done = look_up(&self.tables, digits.peek(digits_each), ticks, memories);
            digits.skip(done * digits_each);
            ticks -= done;
            if ticks > 0 {
                // The general path must start on the very digits at which the tables stopped. Fresh ones
                // would make ties, and units without a table, come up too seldom.
                let unit = digits.below(self.tables.len() as u32) as usize;
                neurons += memories.apply(wiring, memories.decide(wiring, unit, digits)) - 1;
                ticks -= 1;
            }
        }
        neurons
    }
}

/// Makes up to `ticks` readjustments, and returns how many. It stops before the first that a table and
/// `DIGITS` digits do not decide. The digits are used in the same order as by [`Memories::decide`].
fn look_up<const DIGITS: usize>(
    tables: &[Table],
    stock: &[u16],
    ticks: usize,
    memories: &mut Memories,
) -> usize {
    let (ones, first_digits) = (&mut memories.ones[..], &mut memories.first_digits[..]);
    let reciprocal = memories.reciprocal;
    let draws = stock.as_chunks::<DIGITS>().0;
    let draws = &draws[..ticks.min(draws.len())];
    let mut readjust = |draw: &[u16; DIGITS]| {
        let table = tables.get(scale_down([draw[0], draw[1]], tables.len() as u32).ok()? as usize)?;
        let ones = ones.get_mut(table.neuron as usize)?;
        // The pulse is the sign bit of the difference, and a tie leaves it open.
        let read = |source: u32, digit: u16| {
            let difference = u32::from(digit).wrapping_sub(*first_digits.get(source as usize)?);
            (difference != 0).then_some(difference >> 31)
        };
        let mut pulses = 0;
        for (&source, &digit) in table.sources.iter().zip(&draw[OTHER_DIGITS..]) {
            pulses = 2 * pulses + read(source, digit)?;
        }
        *ones = *ones + (table.outputs >> pulses & 1) as u32 - read(table.neuron, draw[2])?;
        first_digits[table.neuron as usize] = first_digit(*ones, reciprocal);
        Some(())
    };
    draws.iter().position(|draw| readjust(draw).is_none()).unwrap_or(draws.len())
}
