//! Gauss–Seidel sweeps of the traffic equations: each neuron in turn takes the q that balances its signals.

use super::response::{Rates, Response};
use crate::vector::relative_change;
use spikewalk_model::gelenbe::{Effect, Network};

/// The rates of raising and of lowering signals at a neuron, indexed by [`Effect`].
pub(super) type Arrivals = [f64; 2];
pub(super) const RAISE: usize = Effect::Raise as usize;
pub(super) const LOWER: usize = Effect::Lower as usize;

/// A solution in the making. Blocks are solved in order, sources first; "the block in hand" is the one that
/// is being solved.
pub(super) struct Flow<'a> {
    pub(super) net: &'a Network,
    pub(super) rates: &'a [Rates],
    /// Each neuron's share of time excited, as far as it is known.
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
    pub(super) fn relax(&mut self, members: &[u32]) -> bool {
        self.clear(members);
        members.iter().for_each(|&neuron| self.q[neuron as usize] = 0.0);
        let (triggers, mut hidden) = (has_triggers(self.net, members.iter().copied()), 1.0);
        converges(0.7, || {
            // A saturated neuron's q stands still while its triggers pass a change on, so with triggers
            // two sweeps in a row must be quiet.
            let latest = self.sweep(members, false);
            if triggers { latest.max(std::mem::replace(&mut hidden, latest)) } else { latest }
        })
    }

    /// One sweep after something else, such as a Newton step, has changed q. It returns the greatest relative
    /// change.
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

    /// One Gauss–Seidel sweep, which returns the greatest relative change in q. With `hold`, q stays as it
    /// is, and the pass only fills `pending` for a later sweep.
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
                change = change.max(relative_change(q, std::mem::replace(&mut self.q[neuron], q)));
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
    pub(super) fn settle(&mut self, members: &[u32]) {
        let members = || members.iter().map(|&neuron| neuron as usize);
        for neuron in members() {
            send_spikes(self.net, neuron, self.q[neuron] * self.rates[neuron].firing, &mut self.settled);
        }
        for neuron in members() {
            let pulls = self.q[neuron] * self.settled[neuron][LOWER];
            send_triggered(self.net, neuron, pulls, &mut self.settled);
        }
    }
}

/// Repeats a sweep for as long as its changes shrink by the factor `contraction`, after a few sweeps' grace,
/// and says whether they came down to rounding error.
pub(super) fn converges(contraction: f64, mut sweep: impl FnMut() -> f64) -> bool {
    let (mut allowed, mut before) = (contraction.powi(-8), f64::INFINITY);
    loop {
        let change = sweep();
        if change <= 4.0 * f64::EPSILON || (change < 2e-14 && change >= before) {
            return true;
        }
        if change > allowed {
            return false;
        }
        (allowed, before) = (contraction * allowed, change);
    }
}

fn has_triggers(net: &Network, mut neurons: impl Iterator<Item = u32>) -> bool {
    neurons.any(|neuron| !net.neurons()[neuron as usize].features().triggers.is_empty())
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
