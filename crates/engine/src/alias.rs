//! Walker's alias method: a weighted choice for the price of one look-up.

use rand::Rng;
use spikewalk_stats::Generator;
use std::hint::select_unpredictable;

/// Tops up every cell whose `mass` is short of its `room` from a cell that has too much.
///
/// The masses must sum to the total room. `pair(light, mass, heavy)` says that cell `light` keeps
/// `mass` for its own outcome and gives the rest to `heavy`'s. Whole masses give exact results.
pub(crate) fn pair_up(
    mass: &mut [f64],
    room: impl Fn(usize) -> f64,
    mut pair: impl FnMut(usize, f64, usize),
) {
    let next_heavy = |mass: &[f64], from: usize| (from..mass.len()).find(|&cell| mass[cell] > room(cell));
    let Some(mut heavy) = next_heavy(mass, 0) else { return };
    for scan in 0..mass.len() {
        let mut light = scan;
        // A donor that runs short is topped up at once if the scan has already passed it.
        while light <= scan && mass[light] < room(light) {
            pair(light, mass[light], heavy);
            mass[heavy] -= room(light) - mass[light];
            if mass[heavy] >= room(heavy) {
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

/// A numbered series of weighted choices, in one allocation.
#[derive(Debug)]
pub(crate) struct Choices<T> {
    /// Choice `i` owns `cells[starts[i]..starts[i + 1]]`.
    starts: Vec<usize>,
    cells: Vec<Cell<T>>,
}

impl<T: Copy> Choices<T> {
    /// From each choice's outcomes and their weights, of which there are about `size` in all.
    pub(crate) fn new(size: usize, choices: impl Iterator<Item = impl Iterator<Item = (T, f64)>>) -> Self {
        let (mut starts, mut cells, mut mass) = (vec![0], Vec::with_capacity(size), Vec::new());
        for outcomes in choices {
            let start = cells.len();
            mass.clear();
            for (outcome, weight) in outcomes.filter(|outcome| outcome.1 > 0.0) {
                cells.push(Cell { cut: u64::MAX, outcomes: [outcome; 2] });
                mass.push(weight);
            }
            let mean = mass.iter().sum::<f64>() / mass.len() as f64;
            let cells = &mut cells[start..];
            pair_up(
                &mut mass,
                |_| mean,
                |light, mass, heavy| {
                    cells[light].cut = (mass / mean * 2f64.powi(64)) as u64;
                    cells[light].outcomes[1] = cells[heavy].outcomes[0];
                },
            );
            starts.push(start + cells.len());
        }
        Self { starts, cells }
    }

    /// Makes a choice, which must have an outcome of positive weight.
    #[inline]
    pub(crate) fn draw(&self, choice: usize, generator: &mut Generator) -> T {
        let (start, end) = (self.starts[choice], self.starts[choice + 1]);
        let spot = u128::from(generator.next_u64()) * (end - start) as u128;
        let cell = &self.cells[start + (spot >> 64) as usize];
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
            let table = Choices::new(0, [weights.iter().copied().enumerate()].into_iter());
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
