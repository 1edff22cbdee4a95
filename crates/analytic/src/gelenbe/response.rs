//! One neuron's steady state, given the rates at which signals reach it.

use super::birth_death::{BirthDeath, Levels};
use spikewalk_model::gelenbe::{Batch, Features, Network, Neuron, Servers, Timing, Trigger};

/// A load this close to 1 is 1, to within the rounding of the rates that it comes from.
pub(super) const SATURATION: f64 = 1.0 - 1e-13;

/// The number of servers that stands for infinitely many. It is a power of 2, so scaling by it is exact.
const COUNTLESS: f64 = (1u128 << 64) as f64;

/// The step of a finite difference in a rate, as a share of the rate's scale.
const STEP: f64 = 1e-6;

/// The number of a neuron's servers, as the traffic equations count them.
#[inline]
pub(super) fn server_count(servers: Servers) -> f64 {
    servers.count().min(COUNTLESS)
}

/// The rates of a neuron's three clocks.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Rates {
    /// r: spikes per unit of time of one busy server.
    pub firing: f64,
    /// Units per unit of time that come to raise the potential's magnitude.
    pub raising: f64,
    /// Signals per unit of time that lower it.
    pub lowering: f64,
}

impl Rates {
    /// A neuron's own clocks, which count outside signals only.
    pub fn of(neuron: &Neuron) -> Self {
        Self::given(neuron, |_| None)
    }

    /// The same, except for the clocks to which `rate_of` gives another rate.
    pub(super) fn given(neuron: &Neuron, rate_of: impl Fn(&Timing) -> Option<f64>) -> Self {
        let rate = |(long_run, timing): (f64, &Timing)| rate_of(timing).unwrap_or(long_run);
        Self {
            firing: rate((neuron.rate, &neuron.features().firing)),
            raising: rate(neuron.raising()) * neuron.features().excitation_batch.mean(),
            lowering: rate(neuron.lowering()),
        }
    }

    /// The same for every neuron of a net.
    pub fn all(net: &Network) -> Vec<Self> {
        net.neurons().iter().map(Self::of).collect()
    }
}

/// One neuron in the product form.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NeuronState {
    /// The share of time excited; 1 if saturated. A member of a group has its share of the group's units here.
    pub q: f64,
    /// The mean number of busy servers. With one server it is q.
    pub busy: f64,
    /// The busy share of the servers before it is clamped: for a saturated neuron, the units that arrive per unit that can leave.
    /// It is infinite if none can.
    pub load: f64,
    /// The mean magnitude of the potential; `None` if saturated.
    pub potential: Option<f64>,
    /// Spikes per unit of time.
    pub firing_rate: f64,
    /// r, λ⁺ and λ⁻: the signals here count those from other neurons too.
    pub rates: Rates,
    /// What the lowering signals do, on average over their senders.
    pub(super) shares: Shares,
}

impl NeuronState {
    /// Whether the potential grows without bound.
    pub fn saturated(&self) -> bool {
        self.potential.is_none()
    }
}

/// What a lowering signal does to an excited neuron.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Shares {
    /// The chance that it pulls a trigger.
    pub(super) triggered: f64,
    /// The chance that it removes a batch instead.
    pub(super) untriggered: f64,
}

impl Shares {
    /// The shares of a signal for which these triggers hold.
    #[inline]
    pub(super) fn of(triggers: &[Trigger]) -> Self {
        if triggers.is_empty() {
            return Self { triggered: 0.0, untriggered: 1.0 };
        }
        let triggered = triggers.iter().map(|trigger| trigger.probability).sum();
        Self { triggered, untriggered: Trigger::none_of(triggers) }
    }
}

/// The balance of one neuron: `raising = q·single + batched·g(q)`, where g(q) is the mean number of
/// units that a batch finds to remove.
///
/// With several servers, q here stands for the busy share of them. The balance then holds as it is if the neuron
/// is never lowered. Otherwise, and under a capacity, the busy share comes from the neuron's own law.
#[derive(Clone, Copy)]
pub(super) struct Response<'a> {
    pub(super) rates: Rates,
    pub(super) shares: Shares,
    /// The rate at which the total of the neuron's group grows, if that is saturated.
    pub(super) growth: f64,
    batch: &'a Batch,
    servers: Servers,
    capacity: Option<u32>,
}

impl<'a> Response<'a> {
    /// The response without a capacity, to lowering signals that all come from outside.
    #[inline]
    pub(super) fn new(neuron: &'a Neuron, rates: Rates) -> Self {
        // Every feature is named, so that a new one must be given its part in the balance. The clocks and the
        // arriving batches count only by their rates. Senders and groups are known to `Flow`.
        let Features {
            batch,
            triggers,
            servers,
            capacity: _,
            triggers_by: _,
            removes: _,
            group: _,
            excitation_batch: _,
            firing: _,
            excitation: _,
            inhibition: _,
        } = neuron.features();
        Self { rates, shares: Shares::of(triggers), growth: 0.0, batch, servers: *servers, capacity: None }
    }

    /// The response to the signals that reach a neuron in this state.
    pub(super) fn of_state(neuron: &'a Neuron, state: &NeuronState) -> Self {
        Self { shares: state.shares, ..Self::new(neuron, state.rates) }
    }

    /// The same response under a capacity.
    #[inline]
    pub(super) fn with_capacity(self, capacity: Option<u32>) -> Self {
        Self { capacity, ..self }
    }

    /// The spikes per unit of time while every server is busy.
    #[inline]
    pub(super) fn peak_firing(&self) -> f64 {
        self.rates.firing * server_count(self.servers)
    }

    /// The rate of the events that take one unit.
    fn single(&self) -> f64 {
        self.peak_firing() + self.growth + self.rates.lowering * self.shares.triggered
    }

    /// Whether the law of the potential is geometric.
    #[inline]
    pub(super) fn is_geometric(&self) -> bool {
        self.servers == Servers::ONE && self.capacity.is_none()
    }

    /// Whether the balance alone gives the busy share of the servers.
    #[inline]
    pub(super) fn has_balance(&self) -> bool {
        self.capacity.is_none() && (self.servers == Servers::ONE || self.rates.lowering == 0.0)
    }

    /// The neuron as a queue that loses one unit at a time. A batch is taken for as many single signals as it
    /// removes units from a long queue, which is an approximation.
    pub(super) fn queue(&self) -> BirthDeath {
        let ratio = self.balanced_load().min(1.0);
        let units = if ratio > 0.0 { self.slopes(ratio).1 / ratio } else { 1.0 };
        let rates = Rates { lowering: self.rates.lowering * units, ..self.rates };
        BirthDeath { rates, servers: self.servers, capacity: self.capacity }
    }

    /// The law of the potential; `None` if that is geometric, or the neuron is saturated.
    #[inline]
    pub(super) fn own_law(&self) -> Option<Levels> {
        if self.is_geometric() { None } else { self.queue().law() }
    }

    /// The derivatives of a function of the neuron's state by the rates of raising and of lowering signals.
    pub(super) fn differences(&self, function: impl Fn(&NeuronState) -> f64) -> [f64; 2] {
        let Rates { firing, raising, lowering } = self.rates;
        let at = |raising, lowering| {
            function(&Self { rates: Rates { firing, raising, lowering }, ..*self }.state())
        };
        let (here, drain) = (at(raising, lowering), firing + lowering);
        // The differences go upwards only, since a rate may be 0.
        let slope = |moved: &dyn Fn(f64) -> f64, scale: f64| {
            let step = STEP * scale;
            if step > 0.0 {
                (2.0 * (moved(step) - here) - 0.5 * (moved(2.0 * step) - here)) / step
            } else {
                0.0
            }
        };
        [
            slope(&|step| at(raising + step, lowering), if raising > 0.0 { raising } else { drain }),
            slope(&|step| at(raising, lowering + step), drain),
        ]
    }

    /// The units per unit of time that lowering signals remove or move, if the law is geometric.
    pub(super) fn removal_rate(&self, state: &NeuronState) -> f64 {
        match self.potential_under_catastrophes() {
            // This stays accurate where q rounds to 1.
            Some(mean) => self.rates.lowering * self.shares.triggered * state.q + self.batched() * mean,
            None if self.rates.lowering == 0.0 => 0.0,
            None => self.rates.lowering * self.slopes(state.q).1,
        }
    }

    /// The rate of the signals that take a batch.
    pub(super) fn batched(&self) -> f64 {
        self.rates.lowering * self.shares.untriggered
    }

    /// The units per unit of time that batches remove.
    pub(super) fn removed(&self, q: f64) -> f64 {
        self.batched() * found(self.batch, q).0
    }

    /// The inflow less the outflow of units.
    pub(super) fn surplus(&self, q: f64) -> f64 {
        self.rates.raising - q * self.single() - self.removed(q)
    }

    /// The units per unit of time that leave a saturated neuron.
    pub(super) fn greatest_outflow(&self) -> f64 {
        self.single() + self.removed(1.0)
    }

    /// The derivatives of the outflow of units by q and by the rate of lowering signals.
    pub(super) fn slopes(&self, q: f64) -> (f64, f64) {
        let (units, slope) = found(self.batch, q);
        (self.single() + self.batched() * slope, self.shares.triggered * q + self.shares.untriggered * units)
    }

    /// The mean number of units that a batch finds to remove.
    pub(super) fn found(&self, q: f64) -> f64 {
        found(self.batch, q).0
    }

    /// The q that balances, or past saturation the ratio of inflow to the greatest outflow.
    #[inline]
    pub(super) fn load(&self) -> f64 {
        let law = if self.has_balance() { None } else { self.own_law() };
        law.map_or_else(|| self.balanced_load(), |law| law.busy() / server_count(self.servers))
    }

    #[inline]
    fn balanced_load(&self) -> f64 {
        match self.batch {
            _ if self.rates.raising == 0.0 => 0.0,
            Batch::Fixed(1) => self.rates.raising / (self.peak_firing() + self.growth + self.rates.lowering),
            _ => self.batch_load(),
        }
    }

    fn batch_load(&self) -> f64 {
        if let Some(potential) = self.potential_under_catastrophes() {
            return potential / (1.0 + potential);
        }
        let (raising, single) = (self.rates.raising, self.single());
        let most = self.greatest_outflow();
        if raising >= most {
            return raising / most;
        }
        // The outflow is convex, so Newton's method descends to the root from this upper bound.
        let mut q = (raising / (single + self.batched())).min(1.0);
        loop {
            let next = q + self.surplus(q) / self.slopes(q).0;
            if next >= q || next.is_nan() {
                return q;
            }
            q = next;
        }
    }

    /// The mean potential of a neuron that gets catastrophes, and so never saturates. Its balance is a
    /// quadratic in that mean, whose root stays accurate where q rounds to 1.
    fn potential_under_catastrophes(&self) -> Option<f64> {
        let (raising, batched) = (self.rates.raising, self.batched());
        (*self.batch == Batch::All && batched > 0.0).then(|| {
            let margin = self.single() - raising + batched;
            let root = margin.hypot(2.0 * batched.sqrt() * raising.sqrt());
            if margin > 0.0 { 2.0 * raising / (margin + root) } else { (root - margin) / (2.0 * batched) }
        })
    }

    /// The factor by which a relative error in the rates grows in the mean `potential`. Near saturation that
    /// mean is a quotient by a small difference of rates.
    pub(super) fn potential_condition(&self, potential: f64) -> f64 {
        if potential > 0.0 && self.potential_under_catastrophes().is_some() {
            // The derivative of the outflow, single·k/(1 + k) + batched·k, by the mean potential k.
            let slope = self.single() / (1.0 + potential).powi(2) + self.batched();
            (self.rates.raising / (slope * potential)).max(1.0)
        } else {
            1.0 + potential
        }
    }

    /// The neuron's steady state.
    pub(super) fn state(&self) -> NeuronState {
        let (rates, shares, load) = (self.rates, self.shares, self.load());
        if !self.is_geometric() {
            let law = self.own_law();
            let busy = server_count(self.servers) * if law.is_some() { load } else { 1.0 };
            let (q, potential) = law.map_or((1.0, None), |law| (law.at_least(1), Some(law.mean())));
            return NeuronState { q, busy, load, potential, firing_rate: busy * rates.firing, rates, shares };
        }
        let potential = self.potential_under_catastrophes().or_else(|| {
            (load < SATURATION).then(|| match self.batch {
                // Subtracting the rates, the closest pair first, loses less than subtracting q from 1.
                Batch::Fixed(1) if load > 0.0 => {
                    let (more, less) = (rates.firing.max(rates.lowering), rates.firing.min(rates.lowering));
                    rates.raising / (more - rates.raising + less)
                }
                _ => load / (1.0 - load),
            })
        });
        let q = if potential.is_some() { load } else { 1.0 };
        NeuronState { q, busy: q, load: load.max(q), potential, firing_rate: q * rates.firing, rates, shares }
    }
}

/// g(q) = Σ P(size ≥ k)·qᵏ, the mean number of units that a batch removes, and its derivative.
fn found(batch: &Batch, q: f64) -> (f64, f64) {
    let geometric = |p: f64| {
        let rest = ((1.0 - q) + p * q).max(f64::EPSILON.powi(4));
        (q / rest, rest.powi(-2))
    };
    match batch {
        Batch::Fixed(size) => found_by(*size, q),
        Batch::All => geometric(0.0),
        Batch::Geometric { p } => geometric(*p),
        Batch::Listed(sizes) => sizes.iter().fold((0.0, 0.0), |sum, &(size, probability)| {
            let (units, slope) = found_by(size, q);
            (sum.0 + probability * units, sum.1 + probability * slope)
        }),
    }
}

/// q + q² + … + q^size and its derivative, by doubling: no step subtracts.
fn found_by(size: u32, q: f64) -> (f64, f64) {
    let (mut sum, mut slope, mut power, mut terms) = (q, 1.0, q, 1.0);
    for bit in (0..size.ilog2()).rev() {
        let ratio = if q > 0.0 { sum / q } else { 1.0 };
        slope += power * (slope + terms * ratio);
        (sum, power, terms) = (sum + power * sum, power * power, 2.0 * terms);
        if size >> bit & 1 == 1 {
            (slope, terms) = (slope + (terms + 1.0) * power, terms + 1.0);
            power *= q;
            sum += power;
        }
    }
    (sum, slope)
}
