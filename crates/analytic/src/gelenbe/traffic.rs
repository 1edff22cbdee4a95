//! The product form: the traffic equations of a net, solved one recurrent block at a time.

use super::{
    closed::closed_neuron,
    newton::Block,
    response::{NeuronState, Rates, Response},
    tiles::Tiles,
};
use crate::{Error, graph::Components};
use spikewalk_model::gelenbe::{Effect, Network};
use std::sync::OnceLock;

/// From this many synapses on, finding the blocks costs more than a first try without them.
const LARGE: usize = 50_000;
/// Below this, q is too near underflow to have a relative error.
pub(super) const TINY: f64 = 1e-200;

/// The rates of raising and of lowering signals at a neuron, indexed by [`Effect`].
pub(super) type Arrivals = [f64; 2];
pub(super) const RAISE: usize = Effect::Raise as usize;
pub(super) const LOWER: usize = Effect::Lower as usize;

/// A solution of the traffic equations.
#[derive(Debug, Clone, PartialEq)]
pub struct SteadyState {
    /// Each neuron's state.
    pub neurons: Vec<NeuronState>,
    /// The greatest relative change in any q when the equations are applied once more.
    pub residual: f64,
}

/// The product form of a net, at the long-run rates of its clocks and without its capacities.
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
        let tiled = net.synapse_count() >= LARGE && !has_triggers(net, 0..net.neurons().len() as u32);
        let tiles = tiled.then(|| Tiles::new(net));
        Self {
            net,
            blocks: OnceLock::new(),
            tiles,
            seeded: net.neurons().iter().any(super::closed::is_seeded),
        }
    }

    /// The neurons that a neuron sends anything to.
    fn targets(&self, source: usize) -> impl Iterator<Item = u32> {
        let triggers = self.net.neurons()[source].features().triggers.iter().map(|trigger| trigger.target);
        self.net.synapses(source).iter().map(|synapse| synapse.target).chain(triggers)
    }

    pub(super) fn blocks(&self) -> &Components {
        self.blocks.get_or_init(|| Components::new(self.net.neurons().len(), |source| self.targets(source)))
    }

    /// Whether a block's neurons depend on themselves.
    pub(super) fn is_recurrent(&self, members: &[u32]) -> bool {
        members.len() > 1 || self.targets(members[0] as usize).any(|target| target == members[0])
    }

    /// The steady state when the neurons' own clocks have these rates.
    ///
    /// # Errors
    /// As for [`product_form`].
    pub fn solve(&self, rates: &[Rates]) -> Result<SteadyState, Error> {
        if let Some(neuron) = self.seeded.then(|| closed_neuron(self.net, rates)).flatten() {
            return Err(Error::Closed { neuron: self.net.names()[neuron].into() });
        }
        let mut flow = Flow::new(self.net, rates);
        if let Some(tiles) = &self.tiles {
            let mut spikes = vec![0.0; rates.len()];
            // These sweeps are so cheap that slow progress still beats the other way.
            if converges(0.9, || tiles.sweep(&mut flow, &mut spikes)) {
                tiles.settle(&spikes, &mut flow.settled);
                return flow.finish();
            }
        }
        let mut places = Vec::new();
        for members in self.blocks().iter() {
            if !self.is_recurrent(members) {
                let neuron = members[0] as usize;
                flow.q[neuron] = flow.response(neuron, flow.settled[neuron]).load().min(1.0);
            } else if !flow.relax(members) {
                Block::new(members, self.net, &mut places).converge(&mut flow)?;
            }
            flow.settle(members);
        }
        flow.finish()
    }
}

/// The working state of a solve.
pub(super) struct Flow<'a> {
    pub(super) net: &'a Network,
    pub(super) rates: &'a [Rates],
    pub(super) q: Vec<f64>,
    /// Signals from outside and from the blocks that are solved.
    pub(super) settled: Vec<Arrivals>,
    /// Signals from within the block in hand; meaningless for other neurons.
    pub(super) pending: Vec<Arrivals>,
}

impl<'a> Flow<'a> {
    pub(super) fn new(net: &'a Network, rates: &'a [Rates]) -> Self {
        let settled = rates.iter().map(|rates| [rates.raising, rates.lowering]).collect();
        Self { net, rates, q: vec![0.0; rates.len()], settled, pending: Vec::new() }
    }

    #[inline]
    pub(super) fn response(&self, neuron: usize, [raising, lowering]: Arrivals) -> Response<'a> {
        Response::new(&self.net.neurons()[neuron], Rates { raising, lowering, ..self.rates[neuron] })
    }

    /// All the signals that reach a neuron of the block in hand.
    #[inline]
    pub(super) fn arrivals(&self, neuron: usize) -> Arrivals {
        [RAISE, LOWER].map(|effect| self.settled[neuron][effect] + self.pending[neuron][effect])
    }

    /// Sweeps from an empty block for as long as that converges quickly, and says whether it did.
    fn relax(&mut self, members: &[u32]) -> bool {
        self.clear(members);
        members.iter().for_each(|&neuron| self.q[neuron as usize] = 0.0);
        let (triggers, mut hidden) = (has_triggers(self.net, members.iter().copied()), 1.0);
        converges(0.7, || {
            // A change can hide for one sweep in the triggers of a saturated neuron.
            let latest = self.sweep(members, false);
            if triggers { latest.max(std::mem::replace(&mut hidden, latest)) } else { latest }
        })
    }

    /// One sweep from a q that sweeps did not produce.
    pub(super) fn polish(&mut self, members: &[u32]) -> f64 {
        self.clear(members);
        // The first pass primes the spikes, and the second the triggers that those spikes pull.
        self.sweep(members, true);
        self.sweep(members, true);
        self.sweep(members, false)
    }

    fn clear(&mut self, members: &[u32]) {
        self.pending.resize(self.q.len(), [0.0; 2]);
        members.iter().for_each(|&neuron| self.pending[neuron as usize] = [0.0; 2]);
    }

    /// One Gauss–Seidel sweep, which returns the greatest relative change, or with `hold` a pass that
    /// keeps q and only primes `pending` for one.
    ///
    /// A neuron takes what has gathered since its last turn, which is one contribution from each of
    /// its sources, and sends its own. So the synapses are read in the order they are stored in, and
    /// no sum is ever corrected by subtraction.
    fn sweep(&mut self, members: &[u32], hold: bool) -> f64 {
        let mut change: f64 = 0.0;
        for neuron in members.iter().map(|&neuron| neuron as usize) {
            let arrivals = self.arrivals(neuron);
            self.pending[neuron] = [0.0; 2];
            if !hold {
                let q = self.response(neuron, arrivals).load().min(1.0);
                change = change.max(relative(q, std::mem::replace(&mut self.q[neuron], q)));
            }
            let q = self.q[neuron];
            send_spikes(self.net, neuron, q * self.rates[neuron].firing, &mut self.pending);
            send_triggered(self.net, neuron, q * arrivals[LOWER], &mut self.pending);
        }
        change
    }

    /// Sets `pending` to all that the block sends itself at the present q.
    pub(super) fn gather(&mut self, members: &[u32]) {
        self.clear(members);
        let members = || members.iter().map(|&neuron| neuron as usize);
        for neuron in members() {
            send_spikes(self.net, neuron, self.q[neuron] * self.rates[neuron].firing, &mut self.pending);
        }
        for neuron in members() {
            let pulls = self.q[neuron] * self.arrivals(neuron)[LOWER];
            send_triggered(self.net, neuron, pulls, &mut self.pending);
        }
    }

    /// Adds what a solved block sends, to itself and onward, to `settled`.
    fn settle(&mut self, members: &[u32]) {
        let members = || members.iter().map(|&neuron| neuron as usize);
        for neuron in members() {
            send_spikes(self.net, neuron, self.q[neuron] * self.rates[neuron].firing, &mut self.settled);
        }
        for neuron in members() {
            let pulls = self.q[neuron] * self.settled[neuron][LOWER];
            send_triggered(self.net, neuron, pulls, &mut self.settled);
        }
    }

    fn finish(self) -> Result<SteadyState, Error> {
        let states = self.settled.iter().enumerate().map(|(neuron, &all)| self.response(neuron, all).state());
        let neurons: Vec<_> = states.collect();
        let changes = neurons.iter().zip(&self.q).map(|(state, &q)| relative(state.q, q));
        let residual = changes.max_by(f64::total_cmp).unwrap_or(0.0);
        if residual < 1e-11 {
            Ok(SteadyState { neurons, residual })
        } else {
            Err(Error::Unconverged { residual })
        }
    }
}

/// Repeats a sweep for as long as its changes shrink by the factor `pace`, after a few sweeps' grace,
/// and says whether they came down to rounding error.
fn converges(pace: f64, mut sweep: impl FnMut() -> f64) -> bool {
    let (mut allowed, mut before) = (pace.powi(-8), f64::INFINITY);
    loop {
        let change = sweep();
        if change <= 4.0 * f64::EPSILON || (change < 2e-14 && change >= before) {
            return true;
        }
        if change > allowed {
            return false;
        }
        (allowed, before) = (pace * allowed, change);
    }
}

fn has_triggers(net: &Network, mut neurons: impl Iterator<Item = u32>) -> bool {
    neurons.any(|neuron| !net.neurons()[neuron as usize].features().triggers.is_empty())
}

#[inline]
pub(super) fn relative(a: f64, b: f64) -> f64 {
    ((a - b) / a.max(b).max(TINY)).abs()
}

#[inline]
fn send_spikes(net: &Network, source: usize, spikes: f64, arrivals: &mut [Arrivals]) {
    for synapse in net.synapses(source) {
        arrivals[synapse.target as usize][synapse.effect as usize] += spikes * synapse.probability;
    }
}

/// `pulls` is the rate of lowering signals that find the source excited.
#[inline]
fn send_triggered(net: &Network, source: usize, pulls: f64, arrivals: &mut [Arrivals]) {
    for trigger in &net.neurons()[source].features().triggers {
        arrivals[trigger.target as usize][RAISE] += pulls * trigger.probability;
    }
}
