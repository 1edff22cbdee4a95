//! One neuron's steady state, given the rates at which signals reach it.

use spikewalk_model::gelenbe::{Batch, Features, Network, Neuron};

/// A load this close to 1 is 1, to within the rounding of the rates that it comes from.
pub(super) const SATURATION: f64 = 1.0 - 1e-13;

/// The rates of a neuron's three clocks.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Rates {
    /// r: spikes per unit of time while excited.
    pub firing: f64,
    /// Signals per unit of time that raise the potential's magnitude.
    pub raising: f64,
    /// Signals per unit of time that lower it.
    pub lowering: f64,
}

impl Rates {
    /// A neuron's own clocks, which count outside signals only.
    pub fn of(neuron: &Neuron) -> Self {
        Self { firing: neuron.rate, raising: neuron.raising().0, lowering: neuron.lowering().0 }
    }

    /// The same for every neuron of a net.
    pub fn all(net: &Network) -> Vec<Self> {
        net.neurons().iter().map(Self::of).collect()
    }
}

/// One neuron in the product form.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NeuronState {
    /// The share of time excited; 1 if saturated.
    pub q: f64,
    /// q before it is clamped: for a saturated neuron, the units that arrive per unit that can leave.
    /// It is infinite if none can.
    pub load: f64,
    /// The mean magnitude of the potential; `None` if saturated.
    pub potential: Option<f64>,
    /// Spikes per unit of time.
    pub firing_rate: f64,
    /// r, λ⁺ and λ⁻: the signals here count those from other neurons too.
    pub rates: Rates,
}

impl NeuronState {
    /// Whether the potential grows without bound.
    pub fn saturated(&self) -> bool {
        self.potential.is_none()
    }
}

/// The balance of one neuron: `raising = q·single + batched·g(q)`, where g(q) is the mean number of
/// units that a batch finds to remove.
#[derive(Clone, Copy)]
pub(super) struct Response<'a> {
    pub(super) rates: Rates,
    /// The chance that a lowering signal pulls a trigger.
    triggered: f64,
    /// The chance that it removes a batch instead.
    untriggered: f64,
    batch: &'a Batch,
}

impl<'a> Response<'a> {
    #[inline]
    pub(super) fn new(neuron: &'a Neuron, rates: Rates) -> Self {
        // Every feature is named, so that a new one must be given its part in the balance. The clocks count
        // only by their rates, and a capacity is left to the exact chain.
        let features @ Features {
            batch,
            triggers,
            capacity: _,
            triggers_by: _,
            removes: _,
            servers: _,
            group: _,
            excitation_batch: _,
            firing: _,
            excitation: _,
            inhibition: _,
        } = neuron.features();
        let (triggered, untriggered) = match &triggers[..] {
            [] => (0.0, 1.0),
            triggers => (triggers.iter().map(|trigger| trigger.probability).sum(), features.untriggered()),
        };
        Self { rates, triggered, untriggered, batch }
    }

    /// The rate of the events that take one unit.
    fn single(&self) -> f64 {
        self.rates.firing + self.rates.lowering * self.triggered
    }

    /// The rate of the signals that take a batch.
    pub(super) fn batched(&self) -> f64 {
        self.rates.lowering * self.untriggered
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
        (self.single() + self.batched() * slope, self.triggered * q + self.untriggered * units)
    }

    /// The q that balances, or past saturation the ratio of inflow to the greatest outflow.
    #[inline]
    pub(super) fn load(&self) -> f64 {
        match self.batch {
            _ if self.rates.raising == 0.0 => 0.0,
            Batch::Fixed(1) => self.rates.raising / (self.rates.firing + self.rates.lowering),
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
        let (rates, load) = (self.rates, self.load());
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
        NeuronState { q, load: load.max(q), potential, firing_rate: q * rates.firing, rates }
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
