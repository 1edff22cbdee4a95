//! The means of a small net at given times, by finite state projection.

use super::{
    HEADROOM, mean, require_markov,
    rules::{Space, State},
};
use crate::{
    Error,
    gelenbe::{Forecast, Method, Prediction, Rates},
    markov::{Chain, Work},
};
use hashbrown::HashMap;
use spikewalk_model::gelenbe::{Network, Neuron, Schedule, Timing};

/// The chance of having passed a ceiling that is put up with.
const TOLERANCE: f64 = 1e-8;
/// Listing one transition takes about as long as this many multiplications.
const LISTING_WORK: usize = 40;

/// Each neuron's means at each of `times`, from the net's initial potentials.
///
/// The stated error is the chance that some potential has passed its ceiling by then. That bounds the
/// error of q.
///
/// # Errors
/// [`Error::Inapplicable`] for a net that is not Markov or times that fall, and [`Error::TooLarge`]
/// past the limits on states and work.
pub fn transient(net: &Network, times: &[f64]) -> Result<Vec<Prediction>, Error> {
    require_markov(net)?;
    if !times.is_sorted() || !times.iter().all(|time| (0.0..f64::MAX).contains(time)) {
        return Err(Error::Inapplicable("the times must rise, and none may be negative".into()));
    }
    let start: Vec<_> = net.neurons().iter().map(|neuron| neuron.initial).collect();
    let mut headroom = vec![2 * HEADROOM; start.len()];
    let mut work = Work::default();
    'wider: loop {
        let ceilings: Vec<_> = start.iter().zip(&headroom).map(|(k, room)| k.saturating_add(*room)).collect();
        let mut course = Course::new(net, Space::new(net, &ceilings)?.absorbing(), &start)?;
        let mut predictions = Vec::with_capacity(times.len());
        for &time in times {
            course.advance_to(time, &mut work)?;
            let overflows: Vec<_> = course.overflows().collect();
            let error = overflows.iter().map(|overflow| overflow.1).fold(0.0, |sum, p| sum + p);
            if error > TOLERANCE {
                let passed =
                    overflows.iter().filter(|overflow| overflow.1 > TOLERANCE / overflows.len() as f64);
                passed.for_each(|&(neuron, _)| headroom[neuron] += headroom[neuron].div_ceil(2));
                continue 'wider;
            }
            predictions.push(course.prediction(error, &mut work)?);
        }
        return Ok(predictions);
    }
}

/// The law of a truncated net as time passes.
struct Course<'a> {
    net: &'a Network,
    space: Space,
    states: Vec<State>,
    indices: HashMap<State, usize>,
    /// The chain last used, and the rates that it was built for.
    chain: (Chain, Vec<Rates>),
    law: Vec<f64>,
    time: f64,
}

impl<'a> Course<'a> {
    fn new(net: &'a Network, space: Space, start: &[u32]) -> Result<Self, Error> {
        // With every clock at its peak, all the states that any stretch of time needs are reached.
        let peaks = rates(net, |schedule| schedule.steps.iter().fold(0.0, |peak, step| step.1.max(peak)));
        let (chain, states) = space.explore(net, &peaks, start)?;
        let indices = states.iter().copied().zip(0..).collect();
        Ok(Self { net, space, states, indices, chain: (chain, peaks), law: vec![1.0], time: 0.0 })
    }

    /// Advances to `end`, or until the truncation has plainly failed.
    fn advance_to(&mut self, end: f64, work: &mut Work) -> Result<(), Error> {
        while self.time < end && self.overflows().all(|overflow| overflow.1 <= TOLERANCE) {
            let clocks = self.net.neurons().iter().flat_map(|neuron| neuron.features().clocks());
            let changes = clocks.filter_map(schedule).map(|schedule| next_change(schedule, self.time));
            let until = changes.fold(end, f64::min);
            // The middle of the stretch is safe from rounding at its ends.
            let now = rates(self.net, |schedule| schedule.rate_at(self.time.midpoint(until)));
            work.spend(100 * LISTING_WORK)?;
            if now != self.chain.1 {
                self.chain = (self.chain_for(&now, work)?, now);
            }
            self.law = self.chain.0.advance(&self.law, until - self.time, work)?;
            self.time = until;
        }
        Ok(())
    }

    fn chain_for(&self, rates: &[Rates], work: &mut Work) -> Result<Chain, Error> {
        let (mut transitions, mut moves) = (Vec::new(), Vec::new());
        for (from, &state) in self.states.iter().enumerate() {
            self.space.moves(self.net, rates, state, &mut moves);
            transitions.extend(moves.drain(..).map(|(to, rate)| (from, self.indices[&to], rate)));
        }
        work.spend(LISTING_WORK * transitions.len())?;
        Ok(Chain::new(self.states.len(), transitions))
    }

    /// For each ceiling, its neuron and the chance that it was the first to be passed.
    fn overflows(&self) -> impl Iterator<Item = (usize, f64)> {
        self.states.iter().zip(&self.law).filter_map(|(&state, &p)| Some((Space::overflowed(state)?, p)))
    }

    fn prediction(&self, error: f64, work: &mut Work) -> Result<Prediction, Error> {
        work.spend(self.states.len() * self.net.neurons().len())?;
        let marginals = self.space.marginals(&self.states, &self.law);
        let now = rates(self.net, |schedule| schedule.rate_at(self.time));
        let neurons = marginals.iter().zip(self.net.neurons()).zip(now).map(|((marginal, neuron), rates)| {
            let q = marginal[1..].iter().sum();
            Forecast {
                firing_rate: Some(q * rates.firing),
                ..Forecast::steady(neuron, q, Some(mean(marginal)))
            }
        });
        Ok(Prediction::new(
            Method::ExactChain { states: self.states.len() },
            neurons.collect(),
            error + 1e-12,
        ))
    }
}

fn schedule(timing: &Timing) -> Option<&Schedule> {
    if let Timing::Varying(schedule) = timing { Some(schedule) } else { None }
}

/// Every neuron's rates, with `pick` choosing one from each schedule.
fn rates(net: &Network, pick: impl Fn(&Schedule) -> f64) -> Vec<Rates> {
    let rate = |(steady, timing): (f64, &Timing)| schedule(timing).map_or(steady, &pick);
    let of = |neuron: &Neuron| Rates {
        firing: rate((neuron.rate, &neuron.features().firing)),
        raising: rate(neuron.raising()),
        lowering: rate(neuron.lowering()),
    };
    net.neurons().iter().map(of).collect()
}

/// The first start of a step after `time`; infinite if there is none.
fn next_change(schedule: &Schedule, time: f64) -> f64 {
    let after = |origin: f64| {
        let step = schedule.steps.get(schedule.steps.partition_point(|step| origin + step.0 <= time));
        step.map(|step| origin + step.0)
    };
    let found = match schedule.period {
        None => after(0.0),
        Some(period) => (0..3).find_map(|ahead| after(((time / period).floor() + f64::from(ahead)) * period)),
    };
    found.unwrap_or(f64::INFINITY)
}
