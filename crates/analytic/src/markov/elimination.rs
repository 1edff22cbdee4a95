//! The stationary law by the elimination of Grassmann, Taksar and Heyman (GTH, 1985).
//!
//! Eliminating a state sends every transition into it straight on to where the state leads. The chance of
//! leaving a state is always summed from its transitions, never found as 1 less the chance of staying. So
//! nothing is subtracted, and each probability has a small relative error however far apart the rates are.
//!
//! The states are taken in the order of a [`Dissection`], one front at a time, each in a dense matrix of its
//! own (the multifrontal method).

use super::{
    chain::Chain,
    dissection::{Dissection, Front},
};
use crate::{
    error::Error,
    sparse::Matrix,
    vector::{add, normalize},
};

/// A state whose chance of reaching the remaining ones is below this is put off until later, since dividing
/// by that chance could overflow. In the end only the likeliest part of the chain is left.
const LEAST_EXIT: f64 = 1e-150;
/// Numbers of visits are scaled down when one passes this.
const MOST_VISITS: f64 = 1e20;
/// This many pivots are applied to a row together, while that row is in the cache.
const PANEL: usize = 16;

/// The chances of passing between some states, as a dense matrix whose diagonal means nothing.
pub(super) struct Dense {
    pub(super) states: Vec<u32>,
    pub(super) chances: Vec<f64>,
}

/// What back substitution needs of a front.
struct Eliminated {
    /// The front's states, the eliminated ones first and in order.
    states: Vec<u32>,
    /// Each eliminated state's chance of passing to a later one.
    exits: Vec<f64>,
    /// For each state of the front in turn, its chances of passing to each eliminated one.
    entries: Vec<f64>,
}

/// The stationary law of an irreducible chain.
pub(super) fn eliminate(chain: &Chain, plan: &Dissection) -> Result<Vec<f64>, Error> {
    let mut steps = Vec::with_capacity(plan.fronts.len());
    let last = factor(chain, plan, None, |dense, exits| steps.push(Eliminated::new(dense, exits)))?;
    let mut law = vec![0.0; chain.states()];
    law[last as usize] = 1.0;
    steps.iter().rev().for_each(|step| step.substitute(&mut law));
    // A state's share of the time is its share of the visits times the length of a stay.
    let exit_rates = chain.exit_rates();
    let fastest = exit_rates.iter().copied().fold(0.0, f64::max);
    law.iter_mut().zip(&exit_rates).for_each(|(visits, rate)| *visits *= fastest / rate);
    normalize(&mut law);
    Ok(law)
}

/// Eliminates every state but one, and returns that one. It is `kept`, if that is given.
///
/// `visit` sees each front's matrix and the exit chances of the states eliminated there, which come first. The
/// row of such a state holds, past the diagonal, where it leads; its column holds, below the diagonal, the
/// chances of entering it. The work is done on the chances of the jumps, so the unit of time plays no part.
pub(super) fn factor(
    chain: &Chain,
    plan: &Dissection,
    kept: Option<u32>,
    mut visit: impl FnMut(&Dense, Vec<f64>),
) -> Result<u32, Error> {
    let exit_rates = chain.exit_rates();
    let jumps =
        || chain.rates.entries().map(|(from, to, rate)| (from as u32, to as u32, rate / exit_rates[from]));
    let mut assembler = Assembler {
        outgoing: Matrix::new(chain.states(), jumps().collect()),
        incoming: Matrix::new(chain.states(), jumps().map(|(from, to, chance)| (to, from, chance)).collect()),
        places: vec![0; chain.states()],
        entered: vec![false; chain.states()],
    };
    let mut remainders = Vec::<Dense>::new();
    for front in &plan.fronts {
        let children = remainders.split_off(remainders.len() - front.children);
        let mut dense = assembler.assemble(front, &children);
        let exits = dense.eliminate(dense.states.len() - front.boundary.len(), kept);
        remainders.push(dense.without_first(exits.len()));
        visit(&dense, exits);
    }
    if let [last] = remainders[0].states[..] { Ok(last) } else { Err(Error::Underflow) }
}

/// Gathers the transitions of each front into its matrix.
struct Assembler {
    outgoing: Matrix,
    incoming: Matrix,
    /// Each state's row in the matrix that is being filled.
    places: Vec<usize>,
    /// Whether a state's own transitions have been entered in some matrix.
    entered: Vec<bool>,
}

impl Assembler {
    /// The matrix of a front: its pivots, then the states that its children put off, then its boundary.
    fn assemble(&mut self, front: &Front, children: &[Dense]) -> Dense {
        let inherited = children.iter().flat_map(|child| &child.states);
        let put_off = inherited.filter(|&&state| self.entered[state as usize]);
        let states: Vec<u32> = front.pivots.iter().chain(put_off).chain(&front.boundary).copied().collect();
        states.iter().enumerate().for_each(|(place, &state)| self.places[state as usize] = place);

        let (size, places) = (states.len(), &self.places);
        let mut chances = vec![0.0; size * size];
        for pivot in front.pivots.iter().map(|&pivot| pivot as usize) {
            for (to, chance) in self.outgoing.row(pivot).filter(|&(to, _)| !self.entered[to]) {
                chances[places[pivot] * size + places[to]] += chance;
            }
            for (from, chance) in self.incoming.row(pivot).filter(|&(from, _)| !self.entered[from]) {
                chances[places[from] * size + places[pivot]] += chance;
            }
            self.entered[pivot] = true;
        }
        for child in children {
            let places: Vec<usize> = child.states.iter().map(|&state| places[state as usize]).collect();
            for (from, row) in places.iter().zip(child.chances.chunks(places.len().max(1))) {
                places.iter().zip(row).for_each(|(to, chance)| chances[from * size + to] += chance);
            }
        }
        Dense { states, chances }
    }
}

impl Dense {
    /// Eliminates as many as possible of the first `candidates` states other than `kept`, and returns their exit
    /// chances.
    fn eliminate(&mut self, mut candidates: usize, kept: Option<u32>) -> Vec<f64> {
        let (size, mut exits) = (self.states.len(), Vec::new());
        while exits.len() < candidates {
            let (first, mut stuck) = (exits.len(), false);
            for pivot in first..candidates.min(first + PANEL) {
                self.bypass(pivot, first..pivot);
                let onward = &mut self.chances[pivot * size..][pivot + 1..size];
                let exit: f64 = onward.iter().sum();
                stuck = exit < LEAST_EXIT || kept == Some(self.states[pivot]);
                if stuck {
                    break;
                }
                onward.iter_mut().for_each(|chance| *chance /= exit);
                exits.push(exit);
            }
            for row in exits.len() + usize::from(stuck)..size {
                self.bypass(row, first..exits.len());
            }
            if stuck {
                candidates -= 1;
                self.swap(exits.len(), candidates);
            }
        }
        exits
    }

    fn rows(&self) -> impl Iterator<Item = &[f64]> {
        self.chances.chunks(self.states.len().max(1))
    }

    /// The matrix of the states after the first `count`.
    fn without_first(&self, count: usize) -> Self {
        let mut chances = Vec::with_capacity((self.states.len() - count).pow(2));
        self.rows().skip(count).for_each(|row| chances.extend_from_slice(&row[count..]));
        Self { states: self.states[count..].to_vec(), chances }
    }

    /// Sends the transitions from `row` into each of the earlier `pivots` on to where that pivot leads.
    fn bypass(&mut self, row: usize, pivots: std::ops::Range<usize>) {
        let size = self.states.len();
        let (earlier, row) = self.chances.split_at_mut(row * size);
        for pivot in pivots {
            let chance = row[pivot];
            if chance > 0.0 {
                add(&mut row[pivot + 1..size], chance, &earlier[pivot * size..][pivot + 1..size]);
            }
        }
    }

    fn swap(&mut self, a: usize, b: usize) {
        let size = self.states.len();
        self.states.swap(a, b);
        (0..size).for_each(|column| self.chances.swap(a * size + column, b * size + column));
        self.chances.chunks_mut(size).for_each(|row| row.swap(a, b));
    }
}

impl Eliminated {
    fn new(dense: &Dense, exits: Vec<f64>) -> Self {
        let mut entries = Vec::with_capacity(dense.states.len() * exits.len());
        dense.rows().for_each(|row| entries.extend_from_slice(&row[..exits.len()]));
        Self { states: dense.states.clone(), exits, entries }
    }

    /// Finds the visits to the eliminated states from those to the later ones: as much leaves each as enters.
    fn substitute(&self, visits: &mut [f64]) {
        let done = self.exits.len();
        let mut inflows = vec![0.0; done];
        for (row, state) in self.states.iter().map(|&state| state as usize).enumerate().rev() {
            if row < done {
                visits[state] = inflows[row] / self.exits[row];
            }
            if visits[state] > MOST_VISITS {
                let factor = visits[state].recip();
                visits.iter_mut().chain(&mut inflows).for_each(|value| *value *= factor);
            }
            add(&mut inflows, visits[state], &self.entries[row * done..][..done.min(row)]);
        }
    }
}
