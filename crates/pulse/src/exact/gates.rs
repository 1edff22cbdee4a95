//! The asynchronous inner loop, in which a neuron with few axons is a truth table.

use super::state::{Cells, State, lead};
use crate::source::{Digits, share_out};
use crate::wiring::{Unit, Wiring};

/// The most axons of a truth table, which fills one word.
const WIDEST: usize = 6;

/// A lone neuron that reads no block.
#[derive(Clone, Copy)]
struct Gate {
    /// The output for each pattern of pulses, the first cell's being the highest bit.
    table: u64,
    /// Past the last neuron for a unit that is no gate.
    neuron: u32,
    cells: [u32; WIDEST],
}

/// One gate per unit. All read `width` cells, so the loop has no branch that depends on the neuron.
pub(super) struct Gates {
    gates: Vec<Gate>,
    width: usize,
}

impl Gates {
    pub(super) fn new(wiring: &Wiring) -> Self {
        let fits =
            |unit: &Unit| unit.members.len() == 1 && unit.blocks.is_empty() && unit.cells.len() <= WIDEST;
        let width =
            wiring.units.iter().filter(|unit| fits(unit)).map(|unit| unit.cells.len()).fold(3, usize::max);
        let gate = |unit: &Unit| {
            let mut gate = Gate { table: 0, neuron: u32::MAX, cells: [wiring.blank() as u32; WIDEST] };
            if fits(unit) {
                let member = &unit.members[0];
                let fires = |pulses: i64| {
                    let terms = member.weights.iter().zip((0..width).rev());
                    terms.map(|(weight, bit)| weight * (pulses >> bit & 1)).sum::<i64>() >= member.threshold
                };
                gate.table = (0..1 << width).map(|pulses| u64::from(fires(pulses)) << pulses).sum();
                gate.neuron = member.neuron as u32;
                gate.cells[..unit.cells.len()].copy_from_slice(&unit.cells);
            }
            gate
        };
        Self { gates: wiring.units.iter().map(gate).collect(), width }
    }

    /// Readjusts `ticks` units, each chosen at random, and returns the number of neurons in them.
    pub(super) fn readjust(&self, mut ticks: usize, state: &mut State, digits: &mut Digits) -> u64 {
        let (stride, mut neurons) = (3 + self.width, ticks as u64);
        let hurry = [hurry::<6>, hurry::<7>, hurry::<8>, hurry::<9>][self.width - 3];
        while ticks > 0 {
            let done = hurry(&self.gates, digits.peek(stride), ticks, &mut state.cells);
            digits.skip(done * stride);
            ticks -= done;
            if ticks > 0 {
                // The general path starts on the very digits at which the tables stopped.
                let unit = digits.below(self.gates.len() as u32) as usize;
                neurons += state.apply(state.decide(unit, digits)) - 1;
                ticks -= 1;
            }
        }
        neurons
    }
}

/// Makes up to `ticks` readjustments, and stops before the first that a table and `STRIDE` digits do not
/// decide. Two digits choose the unit, one what it forgets, and one each pulse, as in [`State::decide`].
fn hurry<const STRIDE: usize>(gates: &[Gate], stock: &[u16], ticks: usize, cells: &mut Cells) -> usize {
    let (counts, leads, reciprocal) = (&mut cells.counts[..], &mut cells.leads[..], cells.reciprocal);
    let draws = stock.as_chunks::<STRIDE>().0;
    let draws = &draws[..ticks.min(draws.len())];
    let mut readjust = |draw: &[u16; STRIDE]| {
        let gate = gates.get(share_out([draw[0], draw[1]], gates.len() as u32).ok()? as usize)?;
        let count = counts.get_mut(gate.neuron as usize)?;
        let read = |cell: u32, digit: u16| {
            let gap = u32::from(digit).wrapping_sub(*leads.get(cell as usize)?);
            (gap != 0).then_some(gap >> 31)
        };
        let mut pulses = 0;
        for (&cell, &digit) in gate.cells.iter().zip(&draw[3..]) {
            pulses = 2 * pulses + read(cell, digit)?;
        }
        *count = *count + (gate.table >> pulses & 1) as u32 - read(gate.neuron, draw[2])?;
        leads[gate.neuron as usize] = lead(*count, reciprocal);
        Some(())
    };
    draws.iter().position(|draw| readjust(draw).is_none()).unwrap_or(draws.len())
}
