//! The product form: the traffic equations of a net, solved one block at a time.
//!
//! A *block* is a strongly connected component: a lone neuron, or a set of neurons that all depend on each
//! other.

use super::{
    closed::{caught_neurons, is_seeded},
    groups,
    newton::Block,
    response::{NeuronState, Rates, SATURATION, server_count},
    sweep::{Flow, converges},
    tiles::Tiles,
    upstream::targets,
};
use crate::{error::Error, vector::relative_change};
use spikewalk_model::gelenbe::{Extension, Network, Servers};
use spikewalk_model::graph::Components;
use std::sync::OnceLock;

/// From this many synapses on, finding the blocks costs more than a first try without them.
const LARGE: usize = 50_000;
/// The greatest residual of a solution.
const MAX_RESIDUAL: f64 = 1e-11;

/// The most rounds in which the growth of saturated groups is adjusted.
const MAX_ROUNDS: usize = 2_000;

/// A solution of the traffic equations.
#[derive(Debug, Clone, PartialEq)]
pub struct SteadyState {
    /// Each neuron's state.
    pub neurons: Vec<NeuronState>,
    /// The greatest relative change in any q when the equations are applied once more.
    pub residual: f64,
}

impl SteadyState {
    /// Applies the equations once more, and accepts the solution if that leaves it alone.
    fn checked(flow: &Flow) -> Result<Self, Error> {
        let states = flow.settled.iter().enumerate().map(|(neuron, &all)| flow.response(neuron, all).state());
        let neurons: Vec<_> = states.collect();
        let servers = |neuron: usize| flow.net.neurons()[neuron].features().servers;
        let runs_away = |&neuron: &usize| {
            servers(neuron) == Servers::Infinite
                && neurons[neuron].load >= SATURATION
                && neurons[neuron].firing_rate > 0.0
        };
        if let Some(neuron) = (0..neurons.len()).find(runs_away) {
            return Err(Error::Runaway { neuron: flow.net.names()[neuron].into() });
        }
        let changes = (0..neurons.len()).map(|neuron| {
            relative_change(neurons[neuron].busy / server_count(servers(neuron)), flow.q[neuron])
        });
        let residual = changes.max_by(f64::total_cmp).unwrap_or(0.0);
        if residual < MAX_RESIDUAL {
            Ok(Self { neurons, residual })
        } else {
            Err(Error::Unconverged { residual })
        }
    }

    /// An estimate of the relative error of each q and of each rate of signals.
    pub(super) fn error(&self) -> f64 {
        // The slowest sweeps that are accepted remove a tenth of the error each.
        10.0 * self.residual + 2.0 * f64::EPSILON * (self.neurons.len() as f64).sqrt()
    }
}

/// The product form of a net, at the long-run rates of its clocks and without its capacities.
/// [`predict`](super::predict) says where it is exact.
///
/// # Errors
/// [`Error::Closed`] if the steady state depends on the initial potentials, and
/// [`Error::Unconverged`] if floating point cannot resolve it.
pub fn product_form(net: &Network) -> Result<SteadyState, Error> {
    Traffic::new(net).solve(&Rates::all(net))
}

/// The traffic equations of one wiring, to be solved for any rates of its neurons' clocks.
#[derive(Debug)]
pub struct Traffic<'a> {
    pub(super) net: &'a Network,
    blocks: OnceLock<Components>,
    /// For a large net without triggers.
    tiles: Option<Tiles>,
    /// Whether units can enter other than by a steady stream.
    seeded: bool,
}

impl<'a> Traffic<'a> {
    /// The equations of this net's synapses and signals.
    pub fn new(net: &'a Network) -> Self {
        let tiled = net.synapse_count() >= LARGE && net.extensions().iter().all(fits_tiles);
        let tiles = tiled.then(|| Tiles::new(net));
        Self { net, blocks: OnceLock::new(), tiles, seeded: net.neurons().iter().any(is_seeded) }
    }

    pub(super) fn blocks(&self) -> &Components {
        self.blocks
            .get_or_init(|| Components::new(self.net.neurons().len(), |source| targets(self.net, source)))
    }

    /// Whether a block's neurons depend on themselves.
    pub(super) fn is_recurrent(&self, members: &[u32]) -> bool {
        members.len() > 1 || targets(self.net, members[0] as usize).any(|target| target == members[0])
    }

    /// The steady state when the neurons' own clocks have these rates.
    ///
    /// # Errors
    /// As for [`product_form`].
    pub fn solve(&self, rates: &[Rates]) -> Result<SteadyState, Error> {
        match self.caught_neurons(rates).first() {
            Some(&neuron) => Err(Error::Closed { neuron: self.net.names()[neuron].into() }),
            None => self.solve_from_empty(rates),
        }
    }

    /// The neurons among which units that no stream brings can stay for ever.
    pub(super) fn caught_neurons(&self, rates: &[Rates]) -> Vec<usize> {
        if self.seeded { caught_neurons(self.net, rates) } else { Vec::new() }
    }

    /// The steady state of the net if it starts without units.
    pub(super) fn solve_from_empty(&self, rates: &[Rates]) -> Result<SteadyState, Error> {
        self.solve_groups(rates, false)
    }

    /// The same, except that each neuron with a capacity passes on only what it has room for, as if its signals
    /// were Poisson. That is an approximation.
    pub(super) fn solve_with_losses(&self, rates: &[Rates]) -> Result<SteadyState, Error> {
        self.solve_groups(rates, true)
    }

    /// Solves the equations again and again, until they agree with the growth of the saturated groups.
    fn solve_groups(&self, rates: &[Rates], has_losses: bool) -> Result<SteadyState, Error> {
        let mut growth = vec![0.0; if self.net.groups().is_empty() { 0 } else { rates.len() }];
        // Each group's share of the way that a round goes, and how far off its growth was before.
        let mut steps = vec![(1.0_f64, 0.0); self.net.groups().len()];
        let mut residual = 0.0_f64;
        for _ in 0..MAX_ROUNDS {
            let mut flow = Flow::new(self.net, rates);
            (flow.has_losses, flow.growth) = (has_losses, &growth);
            let mut state = self.solve_flow(flow)?;
            residual = 0.0;
            for (group, (length, before)) in self.net.groups().iter().zip(&mut steps) {
                let members = || group.members.iter().map(|&member| member as usize);
                let present = growth[group.members[0] as usize];
                let gap = groups::growth(group, &state.neurons) - present;
                for Rates { firing, lowering, .. } in members().map(|member| state.neurons[member].rates) {
                    residual = residual
                        .max(relative_change(firing + lowering + present + gap, firing + lowering + present));
                }
                // Inhibition between groups can make the rounds overshoot.
                *length = if gap * *before < 0.0 { *length / 2.0 } else { (1.2 * *length).min(1.0) };
                *before = gap;
                members().for_each(|member| growth[member] = present + *length * gap);
            }
            if residual < MAX_RESIDUAL / 100.0 {
                groups::share_potentials(self.net, &mut state.neurons);
                return Ok(SteadyState { residual: state.residual + residual, ..state });
            }
        }
        Err(Error::Unconverged { residual })
    }

    fn solve_flow(&self, mut flow: Flow) -> Result<SteadyState, Error> {
        if let Some(tiles) = &self.tiles {
            let mut spikes = vec![0.0; flow.q.len()];
            // These sweeps are so cheap that slow progress still beats finding the blocks.
            if converges(0.9, || tiles.sweep(&mut flow, &mut spikes)) {
                tiles.settle(&spikes, &mut flow.settled);
                return SteadyState::checked(&flow);
            }
        }
        let mut places = Vec::new();
        for members in self.blocks().iter() {
            if !self.is_recurrent(members) {
                let neuron = members[0] as usize;
                flow.balance(neuron, flow.settled[neuron]);
            } else if !flow.relax(members) {
                Block::new(members, self.net, &mut places).converge(&mut flow)?;
            }
            flow.settle(members);
        }
        SteadyState::checked(&flow)
    }
}

/// Whether [`Tiles`] hold all that a net with this extension sends. They hold the synapses only.
fn fits_tiles(extension: Extension) -> bool {
    match extension {
        Extension::Triggers | Extension::SenderTriggers => false,
        Extension::BatchArrivals | Extension::SwitchingRate | Extension::SineRate => true,
        Extension::Servers | Extension::Group | Extension::InterruptedFiring => true,
        Extension::BatchRemoval | Extension::Catastrophe | Extension::Capacity | Extension::Delays => true,
        Extension::RenewalFiring | Extension::RenewalArrivals | Extension::ReplayedArrivals => true,
        Extension::ScheduledRate | Extension::PeriodicRate => true,
    }
}
