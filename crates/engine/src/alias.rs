//! Walker's alias method: a weighted choice for the price of one look-up.

use crate::memory;
use rand::Rng;
use spikewalk_stats::Generator;
use std::hint::select_unpredictable;

/// Tops up every cell whose `mass` is short of its `room` from a cell that has too much.
///
/// The masses must average `room`. `pair(light, mass, heavy)` says that cell `light` keeps `mass`
/// for its own outcome and gives the rest to `heavy`'s. Whole masses give exact results.
pub(crate) fn pair_up(mass: &mut [f64], room: f64, mut pair: impl FnMut(usize, f64, usize)) {
    let next_heavy = |mass: &[f64], from: usize| (from..mass.len()).find(|&cell| mass[cell] > room);
    let Some(mut heavy) = next_heavy(mass, 0) else { return };
    for scan in 0..mass.len() {
        let mut light = scan;
        // A donor that runs short is topped up at once if the scan has already passed it.
        while light <= scan && mass[light] < room {
            pair(light, mass[light], heavy);
            mass[heavy] -= room - mass[light];
            if mass[heavy] >= room {
                break;
            }
            let Some(next) = next_heavy(mass, heavy + 1) else { return };
            (light, heavy) = (heavy, next);
        }
    }
}

#[derive(Debug, Clone, Copy)]
struct Cell<T> {
    /// The first outcome's share of the cell, in units of 2⁻⁶⁴.
    cut: u64,
    outcomes: [T; 2],
}

/// One weighted choice among the [`Choices`] that issued it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Choice {
    start: u32,
    cells: u32,
}

/// The tables of many weighted choices, in one allocation.
#[derive(Debug)]
pub(crate) struct Choices<T> {
    cells: Vec<Cell<T>>,
    /// Scratch space for [`Self::add`].
    mass: Vec<f64>,
}

impl<T: Copy> Choices<T> {
    /// With room for so many outcomes in all.
    pub(crate) fn with_capacity(outcomes: usize) -> Self {
        Self { cells: memory::reserve(outcomes), mass: Vec::new() }
    }

    /// Adds a choice among outcomes with weights.
    pub(crate) fn add(&mut self, outcomes: impl Iterator<Item = (T, f64)>) -> Choice {
        let start = self.cells.len();
        self.mass.clear();
        for (outcome, weight) in outcomes.filter(|outcome| outcome.1 > 0.0) {
            self.cells.push(Cell { cut: u64::MAX, outcomes: [outcome; 2] });
            self.mass.push(weight);
        }
        let cells = &mut self.cells[start..];
        let mean = self.mass.iter().sum::<f64>() / cells.len() as f64;
        let pair = |light: usize, mass: f64, heavy: usize| {
            cells[light].cut = (mass / mean * 2f64.powi(64)) as u64;
            cells[light].outcomes[1] = cells[heavy].outcomes[0];
        };
        pair_up(&mut self.mass, mean, pair);
        Choice { start: start as u32, cells: self.mass.len() as u32 }
    }

    /// Makes a choice, which must have an outcome of positive weight.
    #[inline(always)]
    pub(crate) fn draw(&self, choice: Choice, generator: &mut Generator) -> T {
        self.pick(choice, generator.next_u64())
    }

    /// The outcome that these random bits stand for.
    #[inline(always)]
    pub(crate) fn pick(&self, choice: Choice, bits: u64) -> T {
        let spot = u128::from(bits) * u128::from(choice.cells);
        let cell = &self.cells[choice.start as usize + (spot >> 64) as usize];
        select_unpredictable((spot as u64) < cell.cut, cell.outcomes[0], cell.outcomes[1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_outcome_keeps_its_probability(decades in prop::collection::vec(-12.0..0.0, 1..40)) {
            let weights: Vec<f64> = decades.iter().map(|&decade| 10f64.powf(decade)).collect();
            let mut table = Choices::with_capacity(0);
            table.add(weights.iter().copied().enumerate());
            let mut shares = vec![0.0; weights.len()];
            for cell in &table.cells {
                shares[cell.outcomes[0]] += cell.cut as f64;
                shares[cell.outcomes[1]] += (u64::MAX - cell.cut) as f64;
            }
            let scale = weights.iter().sum::<f64>() / (2f64.powi(64) * weights.len() as f64);
            for (share, weight) in shares.iter().zip(&weights) {
                prop_assert!((share * scale / weight - 1.0).abs() < 1e-6);
            }
        }
    }
}
