//! A neuron with one server and one clock whose intervals are not exponential: the M/G/1 and GI/M/1 queues,
//! with or without a capacity.
//!
//! Seen only at the ticks of that clock, the potential is a Markov chain, the *embedded chain*.

use super::{
    forecast::{Flows, Forecast, Mean, Method},
    intervals::{Events, Quadrature, variance},
    request::{Request, Requests},
    response::{Rates, SATURATION},
};
use crate::{
    error::{Error, Resource},
    markov::{MAX_STATES, Work},
    vector::normalize,
};
use spikewalk_model::gelenbe::{Batch, Features, Neuron, Servers, Shape, Timing};

/// The relative error of a mean over an interval.
const QUADRATURE_ERROR: f64 = 1e-14;
/// The work of one Poisson probability, with its division.
const POISSON_TERM: usize = 16;

/// The work of one exponential.
const EXPONENTIAL: usize = 30;

/// The least work of a queue. It is paid first, so that no rule of quadrature is built once the work has run out.
const RULE: usize = 1_000;

/// Which clock is not Poisson.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Clock {
    Firing,
    Arrivals,
}

/// One such neuron.
#[derive(Debug, Clone, Copy)]
pub(super) struct RenewalQueue<'a> {
    neuron: &'a Neuron,
    rates: Rates,
    clock: Clock,
    shape: Shape,
}

impl<'a> RenewalQueue<'a> {
    /// The queue that a neuron is, if any. Its `rates` count the signals of other neurons, which must be Poisson
    /// streams that do not depend on it.
    pub(super) fn new(neuron: &'a Neuron, rates: Rates) -> Option<Self> {
        // A trigger takes one unit, as a plain signal does, and with these clocks it is all one which unit.
        let Features {
            batch,
            servers,
            group,
            excitation_batch,
            firing,
            capacity: _,
            triggers: _,
            triggers_by: _,
            removes: _,
            excitation: _,
            inhibition: _,
        } = neuron.features();
        // A schedule has reached its last rate by the steady state.
        let is_poisson = |(rate, timing): (f64, &Timing)| {
            rate == 0.0 || timing.is_poisson() || matches!(timing, Timing::Varying(_))
        };
        let (clock, shape) = match (firing, neuron.raising()) {
            (&Timing::Renewal(shape), raising) if firing.is_renewal() => {
                (is_poisson(raising) && rates.lowering == 0.0).then_some((Clock::Firing, shape))?
            }
            (_, (own, raising @ &Timing::Renewal(shape))) if raising.is_renewal() => {
                let drains_steadily = is_poisson((neuron.rate, firing))
                    && is_poisson(neuron.lowering())
                    && (rates.lowering == 0.0 || *batch == Batch::Fixed(1));
                (drains_steadily && own == rates.raising).then_some((Clock::Arrivals, shape))?
            }
            _ => return None,
        };
        let is_plain = *servers == Servers::ONE && group.is_none() && *excitation_batch == Batch::Fixed(1);
        let is_active = rates.raising > 0.0 && rates.firing + rates.lowering > 0.0;
        (is_plain && is_active).then_some(Self { neuron, rates, clock, shape })
    }

    fn load(&self) -> f64 {
        self.rates.raising / (self.rates.firing + self.rates.lowering)
    }

    /// The forecast for the neuron with this `index`, whose rates have the relative `error`.
    ///
    /// # Errors
    /// [`Error::TooLarge`] and [`Error::Underflow`].
    pub(super) fn forecast(
        &self,
        index: usize,
        error: f64,
        requests: &Requests,
        work: &mut Work,
    ) -> Result<Forecast, Error> {
        let (load, requests) = (self.load(), requests.of(index));
        if let Some(capacity) = self.neuron.features().capacity {
            let (law, loss) = self.limited_law(capacity, work)?;
            let error = (error + QUADRATURE_ERROR) * f64::from(capacity);
            let at_least = |level: u32| law.iter().skip(level as usize).rev().sum::<f64>();
            let mean = law.iter().enumerate().map(|(level, probability)| level as f64 * probability).sum();
            let (q, mean) = (Mean::new(at_least(1), error), Mean::new(mean, error));
            let tail = |level| Some(Mean::new(at_least(level), error));
            return Ok(self.assemble(Method::EmbeddedChain, q, Some(mean), loss, requests, tail));
        }
        let method =
            if self.clock == Clock::Firing { Method::PollaczekKhinchine } else { Method::EmbeddedChain };
        if load >= SATURATION {
            let always = Mean::new(1.0, 0.0);
            return Ok(self.assemble(method, always, None, 0.0, requests, |_| Some(always)));
        }
        let (q, idle) = (Mean::new(load, error), 1.0 - load);
        if self.clock == Clock::Firing {
            let mean = load + load * load * (1.0 + variance(self.shape)) / (2.0 * idle);
            // Below its capacity, a queue that has one has the same law as one that has none, up to a factor.
            let tail = |level: u32| {
                let (_, loss) = self.limited_law(level, work).ok()?;
                let error = (error + QUADRATURE_ERROR) * f64::from(level);
                Some(Mean::new(loss / (idle + load * loss), error))
            };
            return Ok(self.assemble(method, q, Some(Mean::new(mean, error / idle)), 0.0, requests, tail));
        }
        let (ratio, rest) = self.ratio_seen_by_arrivals(work)?;
        let error = (error + QUADRATURE_ERROR) / idle;
        let tail = |level: u32| {
            let steps = f64::from(level - 1);
            Some(Mean::new(load * ratio.powf(steps), error * (1.0 + steps * rest)))
        };
        Ok(self.assemble(method, q, Some(Mean::new(load / rest, error)), 0.0, requests, tail))
    }

    fn assemble(
        &self,
        method: Method,
        q: Mean,
        potential: Option<Mean>,
        loss: f64,
        requests: impl Iterator<Item = Request>,
        mut tail: impl FnMut(u32) -> Option<Mean>,
    ) -> Forecast {
        let Rates { firing, raising, lowering } = self.rates;
        let flows = Flows { arriving: raising, lowering, removed: lowering * q.value, loss };
        Forecast::new(method, self.neuron, q, potential, q.times(firing)).answering(requests, |request| {
            request.level().map_or_else(|| flows.answer(request, q.error), &mut tail)
        })
    }

    /// σ and 1 − σ, where the arrivals of the GI/M/1 queue see a law that is geometric in σ. It is the root of
    /// σ = mean(exp(−(1 − σ)·S/load)), over the intervals S.
    fn ratio_seen_by_arrivals(&self, work: &mut Work) -> Result<(f64, f64), Error> {
        work.spend(RULE)?;
        let (intervals, load) = (Quadrature::new(self.shape, 0), self.load());
        // The equation is concave in 1 − σ, so Newton's method descends to the root from 1.
        let mut rest = 1.0;
        loop {
            work.spend(3 * EXPONENTIAL * intervals.size())?;
            let surplus = intervals.mean(|length| -(-rest * length / load).exp_m1()) - rest;
            let slope = intervals.mean(|length| length / load * (-rest * length / load).exp()) - 1.0;
            let next = rest - surplus / slope;
            if !(next > 0.0 && next < rest * (1.0 - 4.0 * f64::EPSILON)) {
                return Ok((intervals.mean(|length| (-rest * length / load).exp()), rest));
            }
            rest = next;
        }
    }

    /// The share of time at each level under a capacity, and the share of the arrivals that are lost.
    fn limited_law(&self, capacity: u32, work: &mut Work) -> Result<(Vec<f64>, f64), Error> {
        let (load, size) = (self.load(), capacity as usize);
        if size > MAX_STATES {
            return Err(Error::too_large(MAX_STATES, Resource::States));
        }
        work.spend(RULE)?;
        let intervals = Quadrature::new(self.shape, capacity);
        // A Poisson law underflows within 40 standard deviations of its mean, and most lengths need far fewer.
        work.spend(POISSON_TERM * intervals.size() * (100 + 10 * size.isqrt()))?;
        if self.clock == Clock::Arrivals {
            // The embedded chain counts the free places that an arrival finds. Each arrival that finds the
            // level k is matched by a departure from k + 1, which gives the shares of time.
            let free = embedded_law(&intervals.events(load.recip(), size), size + 1, work)?;
            let excited: Vec<f64> = free[1..].iter().rev().map(|seen| load * seen).collect();
            let idle = (1.0 - excited.iter().sum::<f64>()).max(0.0);
            return Ok(([idle].into_iter().chain(excited).collect(), free[0]));
        }
        // The embedded chain counts the units that a spike leaves behind. Poisson arrivals see the time averages.
        let arrivals = intervals.events(load, size);
        let mut law = embedded_law(&arrivals, size, work)?;
        let overflow = |(left, chance): (usize, &f64)| chance * arrivals.excess[size - left.max(1)];
        law.push(law.iter().enumerate().map(overflow).sum());
        normalize(&mut law);
        let loss = law[size];
        Ok((law, loss))
    }
}

/// The stationary law of a chain on `0..states` that goes from k to max(k, 1) − 1 + A, or else to its last state.
///
/// It falls one step at a time, so the balance across each cut gives the next probability without subtracting
/// (Ramaswami, 1988).
fn embedded_law(events: &Events, states: usize, work: &mut Work) -> Result<Vec<f64>, Error> {
    /// The law is scaled back when a weight passes this.
    const LARGE: f64 = 1e100;
    if events.none < 1.0 / (LARGE * LARGE) {
        return Err(Error::Underflow);
    }
    let reach = events.more_than.partition_point(|&chance| chance > 0.0);
    work.spend(Work::SPARSE_ENTRY * states * reach / 2)?;
    let (mut law, mut vanished) = (vec![1.0], 0);
    for level in 0..states - 1 {
        let jumps = law[1..].iter().rev().zip(&events.more_than[1..reach.max(1)]);
        let rising =
            law[0] * events.more_than[level] + jumps.map(|(from, chance)| from * chance).sum::<f64>();
        let next = rising / events.none;
        law.push(if next < f64::MIN_POSITIVE { 0.0 } else { next });
        if next > LARGE {
            law[vanished..].iter_mut().for_each(|weight| *weight /= next);
            vanished += law[vanished..].iter().take_while(|&&weight| weight == 0.0).count();
        }
    }
    normalize(&mut law);
    Ok(law)
}
