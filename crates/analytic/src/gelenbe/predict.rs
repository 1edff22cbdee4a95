//! Chooses the theory that applies to a net, and names it.

use super::{NeuronState, Rates, SteadyState, Traffic, exact_law, product_form};
use crate::Error;
use spikewalk_model::{
    Quantity,
    gelenbe::{Batch, Network, Neuron, Shape, Timing},
};
use statrs::function::gamma::ln_gamma;

/// The theory behind a prediction.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Method {
    /// The product form, where it is exact.
    ProductForm,
    /// The net's own Markov chain.
    ExactChain {
        /// The number of its states.
        states: usize,
    },
    /// The product form, with the Pollaczek–Khinchine mean for neurons whose firing is not exponential.
    PollaczekKhinchine,
    /// The product form, where it is not exact.
    Approximation {
        /// Why it is not, as a clause.
        reason: String,
    },
}

impl Method {
    /// Whether a simulation must agree with it.
    pub fn is_exact(&self) -> bool {
        !matches!(self, Self::Approximation { .. })
    }
}

impl std::fmt::Display for Method {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::ProductForm => write!(f, "product form"),
            Self::ExactChain { states } => write!(f, "exact Markov chain of {states} states"),
            Self::PollaczekKhinchine => write!(f, "Pollaczek–Khinchine formula"),
            Self::Approximation { reason } => write!(f, "product form as an approximation ({reason})"),
        }
    }
}

/// What a theory says of one neuron.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Forecast {
    /// The share of time excited.
    pub q: Option<f64>,
    /// The mean potential, negative for a negative neuron; `None` if saturated.
    pub potential: Option<f64>,
    /// Spikes per unit of time.
    pub firing_rate: Option<f64>,
    /// Whether the potential grows without bound.
    pub saturated: bool,
}

impl Forecast {
    pub(super) fn steady(neuron: &Neuron, q: f64, magnitude: Option<f64>) -> Self {
        // Adding zero turns −0 into 0.
        let potential = magnitude.map(|magnitude| neuron.polarity.sign() * magnitude + 0.0);
        let q = q.min(1.0) + 0.0;
        Self { q: Some(q), potential, firing_rate: Some(q * neuron.rate), saturated: magnitude.is_none() }
    }

    /// The value of a quantity, if it has one.
    pub fn value(&self, quantity: Quantity) -> Option<f64> {
        match quantity {
            Quantity::Q => self.q,
            Quantity::Potential => self.potential,
            Quantity::FiringRate => self.firing_rate,
            Quantity::Frequency | Quantity::Ratio | Quantity::Value => None,
        }
    }
}

/// What a theory says of a net.
#[derive(Debug, Clone, PartialEq)]
pub struct Prediction {
    /// The theory.
    pub method: Method,
    /// Each neuron's means.
    pub neurons: Vec<Forecast>,
    /// The numerical error: the product form's relative residual, or a chain's error of truncation.
    /// It says nothing of how far an approximation is from the truth.
    pub error: f64,
    /// Whether P(|k| ≥ level) is q^level for every neuron that is not saturated.
    pub geometric: bool,
    /// Whether the potentials at one instant are independent.
    pub independent: bool,
}

impl Prediction {
    pub(super) fn new(method: Method, neurons: Vec<Forecast>, error: f64) -> Self {
        let product = method == Method::ProductForm;
        Self { method, neurons, error, geometric: product, independent: product }
    }

    fn of(
        method: Method,
        net: &Network,
        state: &SteadyState,
        means: impl Fn(&Neuron, &NeuronState) -> (f64, Option<f64>),
    ) -> Self {
        let neurons = net.neurons().iter().zip(&state.neurons).map(|(neuron, state)| {
            let (q, magnitude) = means(neuron, state);
            Forecast::steady(neuron, q, magnitude)
        });
        Self::new(method, neurons.collect(), state.residual)
    }
}

/// The steady state of a net, by the best theory that applies to it.
///
/// # Errors
/// [`Error::Inapplicable`] if there is no steady state, [`Error::Closed`] if it depends on the initial
/// potentials and is past the exact chain, and [`Error::Unconverged`].
pub fn predict(net: &Network) -> Result<Prediction, Error> {
    steady_from(net)?;
    if net.neurons().iter().any(|neuron| neuron.features().capacity.is_some()) {
        return by_chain(net).unwrap_or_else(|obstacle| {
            let method = Method::Approximation { reason: format!("a neuron has a capacity, and {obstacle}") };
            Ok(Prediction::of(method, net, &with_losses(net)?, within_capacity))
        });
    }
    let state = match product_form(net) {
        Err(closed @ Error::Closed { .. }) => return by_chain(net).unwrap_or(Err(closed)),
        state => state?,
    };
    let method = method(net, &state);
    let queued = method == Method::PollaczekKhinchine;
    Ok(Prediction::of(method, net, &state, |neuron, state| match neuron.features().firing {
        Timing::Renewal(shape) if queued => {
            let busy = state.q;
            (busy, state.potential.map(|mean| busy + busy * mean * (1.0 + variance(shape)) / 2.0))
        }
        _ => (state.q, state.potential),
    }))
}

pub(super) fn steady_from(net: &Network) -> Result<f64, Error> {
    let cause = "the net has no steady state, because a rate is periodic or arrivals are replayed";
    net.steady_from().ok_or_else(|| Error::Inapplicable(cause.into()))
}

/// The exact chain's verdict, or what keeps the chain from being solved.
fn by_chain(net: &Network) -> Result<Result<Prediction, Error>, Error> {
    let law = exact_law(net, 1e-9).or_else(|error| match error {
        Error::TooLarge { .. } => exact_law(net, 1e-5),
        _ => Err(error),
    })?;
    if !law.ergodic {
        let cause = "the net has no single steady state, because chance decides where its units are caught";
        return Ok(Err(Error::Inapplicable(cause.into())));
    }
    Ok(Ok(Prediction::new(Method::ExactChain { states: law.states() }, law.forecasts(net), law.error)))
}

/// Whether a net without capacities has a product form, and if not, what it has.
///
/// Spikes that leave a product-form net are a Poisson stream. So a neuron that takes only those, is
/// never lowered and sends nothing on, is an M/G/1 queue.
fn method(net: &Network, state: &SteadyState) -> Method {
    let has_memory = |timing: &Timing| matches!(timing, Timing::Renewal(_)) && !timing.is_poisson();
    let mut method = Method::ProductForm;
    for (index, (neuron, state)) in net.neurons().iter().zip(&state.neurons).enumerate() {
        let inexact = |what: &str| Method::Approximation {
            reason: format!("the {what} of neuron {:?} are not exponential", &net.names()[index]),
        };
        if [neuron.raising(), neuron.lowering()]
            .iter()
            .any(|&(rate, timing)| rate > 0.0 && has_memory(timing))
        {
            return inexact("intervals between outside signals");
        }
        if state.firing_rate > 0.0 && has_memory(&neuron.features().firing) {
            if state.rates.lowering > 0.0 || !net.synapses(index).is_empty() {
                return inexact("firing intervals");
            }
            method = Method::PollaczekKhinchine;
        }
    }
    method
}

/// The variance of an interval whose mean is 1.
fn variance(shape: Shape) -> f64 {
    match shape {
        Shape::Exponential => 1.0,
        Shape::Fixed => 0.0,
        Shape::Uniform { spread } => spread * spread / 3.0,
        Shape::Gamma { shape } => 1.0 / shape,
        Shape::Lognormal { sigma } => (sigma * sigma).exp_m1(),
        Shape::Weibull { shape } => {
            (ln_gamma(1.0 + 2.0 / shape) - 2.0 * ln_gamma(1.0 + 1.0 / shape)).exp_m1()
        }
    }
}

/// The traffic equations in which each neuron with a capacity passes on only what it has room for.
/// Further lowering signals stand in for the units that it loses.
fn with_losses(net: &Network) -> Result<SteadyState, Error> {
    let (traffic, own) = (Traffic::new(net), Rates::all(net));
    let (mut rates, mut rounds) = (own.clone(), 0);
    loop {
        let (mut state, mut change) = (traffic.solve(&rates)?, 0.0_f64);
        for (index, (neuron, state)) in net.neurons().iter().zip(&mut state.neurons).enumerate() {
            let (features, Rates { firing, raising, lowering }) = (neuron.features(), state.rates);
            let drain = firing + lowering - (rates[index].lowering - own[index].lowering);
            let plain = features.batch == Batch::Fixed(1) && features.triggers.is_empty();
            if features.capacity.is_some() && plain && raising > 0.0 && drain > 0.0 {
                state.load = raising / drain;
                let (q, _) = within_capacity(neuron, state);
                change = change.max((q - state.q).abs());
                rates[index].lowering = own[index].lowering + (raising / q - drain).max(0.0);
            }
        }
        rounds += 1;
        if change < 1e-12 || rounds == 100 {
            return Ok(SteadyState { residual: state.residual.max(change), ..state });
        }
    }
}

/// q and the mean of a neuron's geometric law when that is cut off at its capacity.
fn within_capacity(neuron: &Neuron, state: &NeuronState) -> (f64, Option<f64>) {
    let Some(capacity) = neuron.features().capacity else { return (state.q, state.potential) };
    let (levels, decay) = (f64::from(capacity) + 1.0, -state.load.clamp(1e-300, 1e300).ln());
    if (decay * levels).abs() < 1e-4 {
        let middle = f64::from(capacity) / 2.0;
        return (
            1.0 - (1.0 + decay * middle) / levels,
            Some(middle - decay * (levels * levels - 1.0) / 12.0),
        );
    }
    let empty = (-decay).exp_m1() / (-decay * levels).exp_m1();
    let q = if decay > 0.0 {
        state.load * (decay * (1.0 - levels)).exp_m1() / (-decay * levels).exp_m1()
    } else {
        1.0 - empty
    };
    let mean = 1.0 / decay.exp_m1() - levels / (decay * levels).exp_m1();
    (q, Some(if q > 0.0 { mean } else { 0.0 }))
}
