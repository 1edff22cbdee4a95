//! Gauss–Seidel sweeps of the traffic equations: each neuron in turn takes the q that balances its signals.

use super::response::{NeuronState, Rates, Response, Shares, server_count};
use crate::vector::relative_change;
use hashbrown::HashMap;
use spikewalk_model::gelenbe::{Effect, Extension, Network, Servers};

/// The rates of raising and of lowering signals at a neuron, indexed by [`Effect`].
pub(super) type Arrivals = [f64; 2];
pub(super) const RAISE: usize = Effect::Raise as usize;
pub(super) const LOWER: usize = Effect::Lower as usize;

/// A solution in the making. Blocks are solved in order, sources first; "the block in hand" is the one that
/// is being solved.
pub(super) struct Flow<'a> {
    pub(super) net: &'a Network,
    pub(super) rates: &'a [Rates],
    /// The busy share of each neuron's servers, as far as it is known. With one server it is the share of time excited.
    pub(super) q: Vec<f64>,
    /// Signals from outside and from the blocks that are solved.
    pub(super) settled: Vec<Arrivals>,
    /// Signals from within the block in hand; meaningless for other neurons.
    pub(super) pending: Vec<Arrivals>,
    /// Whether a neuron with a capacity passes on only what it has room for. Otherwise capacities are ignored.
    pub(super) has_losses: bool,
    /// For each neuron, the rate at which the total of its group grows. Empty if no group is saturated.
    pub(super) growth: &'a [f64],
    /// For each neuron whose triggers depend on the sender, all its lowering synapses: source and probability.
    senders: HashMap<usize, Vec<(u32, f64)>>,
    /// For each neuron with triggers and several servers, the share of time excited over the busy share.
    pub(super) excited_per_busy: HashMap<usize, f64>,
}

impl<'a> Flow<'a> {
    pub(super) fn new(net: &'a Network, rates: &'a [Rates]) -> Self {
        let settled = rates.iter().map(|rates| [rates.raising, rates.lowering]).collect();
        let mut senders: HashMap<usize, Vec<_>> = HashMap::new();
        if net.extensions().contains(Extension::SenderTriggers) {
            for source in 0..rates.len() {
                for synapse in net.synapses(source).iter().filter(|synapse| synapse.effect == Effect::Lower) {
                    let target = synapse.target as usize;
                    if !net.neurons()[target].features().triggers_by.is_empty() {
                        senders.entry(target).or_default().push((source as u32, synapse.probability));
                    }
                }
            }
        }
        let (q, pending, excited_per_busy) = (vec![0.0; rates.len()], Vec::new(), HashMap::new());
        Self { net, rates, q, settled, pending, has_losses: false, growth: &[], senders, excited_per_busy }
    }

    /// A flow whose neurons are as busy as in these `states`, and have sent nothing yet.
    pub(super) fn at(net: &'a Network, rates: &'a [Rates], states: &[NeuronState]) -> Self {
        let mut flow = Self::new(net, rates);
        states.iter().enumerate().for_each(|(neuron, state)| flow.set(neuron, state.q, state.busy));
        flow
    }

    /// Sets a neuron's share of time excited, and its mean number of busy servers.
    #[inline]
    pub(super) fn set(&mut self, neuron: usize, excited: f64, busy: f64) {
        let features = self.net.neurons()[neuron].features();
        self.q[neuron] = busy / server_count(features.servers);
        if features.servers != Servers::ONE && busy > 0.0 && features.has_triggers() {
            self.excited_per_busy.insert(neuron, excited / self.q[neuron]);
        }
    }

    /// Gives a neuron the q that balances these signals.
    #[inline]
    pub(super) fn balance(&mut self, neuron: usize, arrivals: Arrivals) {
        let (response, features) = (self.response(neuron, arrivals), self.net.neurons()[neuron].features());
        if features.servers != Servers::ONE && features.has_triggers() {
            let state = response.state();
            self.set(neuron, state.q, state.busy);
        } else {
            self.q[neuron] = response.load().min(1.0);
        }
    }

    #[inline]
    pub(super) fn response(&self, neuron: usize, [raising, lowering]: Arrivals) -> Response<'a> {
        let own = &self.net.neurons()[neuron];
        let mut response = Response::new(own, Rates { raising, lowering, ..self.rates[neuron] });
        if own.features.is_none() {
            return response;
        }
        response.growth = self.growth.get(neuron).copied().unwrap_or(0.0);
        if self.senders.contains_key(&neuron) {
            let (mut triggered, mut untriggered) = (0.0, 0.0);
            for (sender, rate) in self.lowering_streams(neuron, lowering) {
                let shares = Shares::of(own.features().triggers_for(sender));
                (triggered, untriggered) =
                    (triggered + rate * shares.triggered, untriggered + rate * shares.untriggered);
            }
            let total = triggered + untriggered;
            if total > 0.0 {
                response.shares = Shares { triggered: triggered / total, untriggered: untriggered / total };
            }
        }
        response.with_capacity(own.features().capacity.filter(|_| self.has_losses))
    }

    /// A neuron's spikes per unit of time, if this share of its servers is busy.
    #[inline]
    pub(super) fn spikes(&self, neuron: usize, q: f64) -> f64 {
        q * self.rates[neuron].firing * server_count(self.net.neurons()[neuron].features().servers)
    }

    /// The rates of the lowering signals at a neuron, by sender as far as its triggers tell senders apart.
    /// `total` is their sum.
    pub(super) fn lowering_streams(
        &self,
        neuron: usize,
        total: f64,
    ) -> impl Iterator<Item = (Option<u32>, f64)> {
        let senders = self.senders.get(&neuron);
        let spikes = senders.into_iter().flatten().map(|&(sender, probability)| {
            (Some(sender), probability * self.spikes(sender as usize, self.q[sender as usize]))
        });
        [(None, if senders.is_some() { self.rates[neuron].lowering } else { total })]
            .into_iter()
            .chain(spikes)
    }

    /// The units per unit of time that a neuron's triggers move to each target, at this q of its own and at this
    /// total rate of `lowering` signals.
    pub(super) fn moves(&self, neuron: usize, q: f64, lowering: f64) -> impl Iterator<Item = (u32, f64)> {
        let (features, excited) = (self.net.neurons()[neuron].features(), self.excited(neuron, q));
        self.lowering_streams(neuron, lowering).flat_map(move |(sender, rate)| {
            let triggers = features.triggers_for(sender).iter();
            triggers.map(move |trigger| (trigger.target, excited * rate * trigger.probability))
        })
    }

    /// The chance that a lowering signal finds a neuron with triggers excited, at this q.
    pub(super) fn excited(&self, neuron: usize, q: f64) -> f64 {
        q * self.excited_per_busy.get(&neuron).unwrap_or(&1.0)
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
                let before = self.q[neuron];
                self.balance(neuron, arrivals);
                change = change.max(relative_change(self.q[neuron], before));
            }
            send_spikes(self.net, neuron, self.spikes(neuron, self.q[neuron]), &mut self.pending);
            self.send_moves(neuron, arrivals[LOWER], |flow| &mut flow.pending);
        }
        change
    }

    /// Sets `pending` to all that the block sends itself at the present q.
    pub(super) fn gather(&mut self, members: &[u32]) {
        self.clear(members);
        let members = || members.iter().map(|&neuron| neuron as usize);
        for neuron in members() {
            send_spikes(self.net, neuron, self.spikes(neuron, self.q[neuron]), &mut self.pending);
        }
        for neuron in members() {
            self.send_moves(neuron, self.arrivals(neuron)[LOWER], |flow| &mut flow.pending);
        }
    }

    /// Adds what a solved block sends, to itself and onward, to `settled`.
    pub(super) fn settle(&mut self, members: &[u32]) {
        let members = || members.iter().map(|&neuron| neuron as usize);
        for neuron in members() {
            send_spikes(self.net, neuron, self.spikes(neuron, self.q[neuron]), &mut self.settled);
        }
        for neuron in members() {
            self.send_moves(neuron, self.settled[neuron][LOWER], |flow| &mut flow.settled);
        }
    }

    /// Adds the units that a neuron's triggers move, at this rate of `lowering` signals, to one of the two `sums`.
    #[inline]
    fn send_moves(&mut self, neuron: usize, lowering: f64, sums: fn(&mut Self) -> &mut Vec<Arrivals>) {
        if self.net.neurons()[neuron].features.as_ref().is_some_and(|features| features.has_triggers()) {
            let mut arrivals = std::mem::take(sums(self));
            let moves = self.moves(neuron, self.q[neuron], lowering);
            moves.for_each(|(target, units)| arrivals[target as usize][RAISE] += units);
            *sums(self) = arrivals;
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
    neurons.any(|neuron| net.neurons()[neuron as usize].features().has_triggers())
}

#[inline]
fn send_spikes(net: &Network, source: usize, spikes: f64, arrivals: &mut [Arrivals]) {
    for synapse in net.synapses(source) {
        arrivals[synapse.target as usize][synapse.effect as usize] += spikes * synapse.probability;
    }
}
