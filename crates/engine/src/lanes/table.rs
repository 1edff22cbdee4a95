//! Draws one transition for each lane, from an alias table that is small enough to sit in vector registers.
//!
//! One random byte picks a cell, and another picks one of the cell's 256 *tickets*. Every ticket is worth
//! the same rate, and a transition gets as many whole tickets as its rate pays for. The few tickets that
//! are left over stand for all the fractions together. A lane that draws one of those makes a second,
//! full-precision draw among the fractions, so every rate is kept exactly.

use crate::alias::{Choice, Choices, pair_up};
use crate::outside;
use crate::signal::Signal;
use fearless_simd::{prelude::*, u8x64};
use spikewalk_model::gelenbe::Network;
use spikewalk_stats::Generator;

/// The replicas that run together: the bytes in the widest vectors. Narrower ones take them in parts.
pub(crate) const LANES: usize = 64;
/// The sizes of table that there are instructions for. The smaller ones are looked up faster.
const SIZES: [usize; 3] = [16, 64, MOST_CELLS];
const MOST_CELLS: usize = 2 * LANES;
const TICKETS_PER_CELL: f64 = 256.0;
/// Stands for the outside, as the source or the target of a transition.
pub(super) const OUTSIDE: u8 = 0x7f;
/// The bit of a target that says that the signal lowers the potential.
pub(super) const LOWERS: u8 = 0x80;

/// One transition in each lane: the source fires if it is excited, and sends a signal to the target.
#[derive(Clone, Copy)]
pub(super) struct Step<S: Simd> {
    pub(super) source: u8x64<S>,
    pub(super) target: u8x64<S>,
}

/// One byte for each cell. A column of 16 cells is repeated, once for each part of a vector.
type Column = [u8; MOST_CELLS];

pub(super) struct Table {
    cells: usize,
    /// The tickets below a cell's cut belong to the transition of the cell's own number, and the others to its alias.
    cuts: Column,
    aliases: Column,
    sources: Column,
    targets: Column,
    /// The number that the leftover tickets have in place of a transition's.
    leftover: u8,
    fractions: (Choices<u8>, Choice),
    total_rate: f64,
}

/// The source, the target and the rate of each transition that can happen.
fn transitions(net: &Network) -> impl Iterator<Item = (u8, u8, f64)> {
    let target = |signal: Signal| signal.target as u8 | if signal.raises() { 0 } else { LOWERS };
    let of_neuron = move |neuron: usize| {
        let (source, rate) = (neuron as u8, net.neurons()[neuron].rate);
        let spikes = net
            .synapses(neuron)
            .iter()
            .map(move |way| (source, target(Signal::along(way)), rate * way.probability));
        let arrivals =
            outside::streams_to(net, neuron).map(|stream| (OUTSIDE, target(stream.signal), stream.rate));
        spikes.chain([(source, OUTSIDE, rate * net.departure(neuron))]).chain(arrivals)
    };
    (0..net.neurons().len()).flat_map(of_neuron).filter(|&(.., rate)| rate > 0.0)
}

impl Table {
    /// Whether a net's transitions and the leftover fit the largest table.
    pub(super) fn can_hold(net: &Network) -> bool {
        transitions(net).nth(MOST_CELLS - 1).is_none()
    }

    pub(super) fn new(net: &Network) -> Self {
        let transitions: Vec<_> = transitions(net).collect();
        let cells =
            SIZES.into_iter().find(|&size| size > transitions.len()).expect("the table can hold the net");
        let total_rate: f64 = transitions.iter().map(|&(.., rate)| rate).sum();
        let tickets = cells as f64 * TICKETS_PER_CELL;
        let paid: Vec<_> = transitions.iter().map(|&(.., rate)| rate / total_rate * tickets).collect();

        let mut whole: Vec<_> = paid.iter().map(|paid| paid.floor()).collect();
        whole.push(tickets - whole.iter().sum::<f64>());
        whole.resize(cells, 0.0);
        // A cell that is full of its own transition is its own alias, whatever its cut.
        let (mut cuts, mut aliases) = (vec![0; cells], (0..cells as u8).collect::<Vec<_>>());
        pair_up(&mut whole, TICKETS_PER_CELL, |light, kept, heavy| {
            (cuts[light], aliases[light]) = (kept as u8, heavy as u8)
        });

        let mut choices = Choices::with_capacity(paid.len());
        let choice = choices.add((0..).zip(paid.iter().map(|paid| paid.fract())));
        let column = |entry: &dyn Fn(usize) -> u8| std::array::from_fn(|at| entry(at % cells));
        Self {
            cells,
            cuts: column(&|cell| cuts[cell]),
            aliases: column(&|cell| aliases[cell]),
            sources: column(&|cell| transitions.get(cell).map_or(OUTSIDE, |transition| transition.0)),
            targets: column(&|cell| transitions.get(cell).map_or(OUTSIDE, |transition| transition.1)),
            leftover: transitions.len() as u8,
            fractions: (choices, choice),
            total_rate,
        }
    }

    /// Steps per unit of time in each lane.
    pub(super) fn total_rate(&self) -> f64 {
        self.total_rate
    }

    /// Turns two random bytes for each lane into a step.
    #[inline(always)]
    pub(super) fn draw<S: Simd>(
        &self,
        simd: S,
        random: &[[u8; LANES]; 2],
        generator: &mut Generator,
    ) -> Step<S> {
        let cell = u8x64::from_slice(simd, &random[0]) & (self.cells - 1) as u8;
        let is_own = u8x64::from_slice(simd, &random[1]).simd_lt(self.look_up(simd, &self.cuts, cell));
        let mut drawn = is_own.select(cell, self.look_up(simd, &self.aliases, cell));
        let leftovers = drawn.simd_eq(self.leftover).to_bitmask();
        if leftovers != 0 {
            let mut numbers = [0; LANES];
            drawn.store_slice(&mut numbers);
            self.draw_fractions(&mut numbers, leftovers, generator);
            drawn = u8x64::from_slice(simd, &numbers);
        }
        Step {
            source: self.look_up(simd, &self.sources, drawn),
            target: self.look_up(simd, &self.targets, drawn),
        }
    }

    /// Draws again in each lane whose bit is set.
    #[cold]
    fn draw_fractions(&self, drawn: &mut [u8; LANES], mut lanes: u64, generator: &mut Generator) {
        while lanes != 0 {
            drawn[lanes.trailing_zeros() as usize] = self.fractions.0.draw(self.fractions.1, generator);
            lanes &= lanes - 1;
        }
    }

    #[inline(always)]
    fn look_up<S: Simd>(&self, simd: S, column: &Column, cell: u8x64<S>) -> u8x64<S> {
        let (low, high) =
            (u8x64::from_slice(simd, &column[..LANES]), u8x64::from_slice(simd, &column[LANES..]));
        match self.cells {
            16 => simd.swizzle_dyn_within_blocks_u8x64(low, cell),
            LANES => simd.swizzle_dyn_u8x64(low, cell),
            _ => simd.concat_swizzle_dyn_u8x64(low, high, cell),
        }
    }
}
