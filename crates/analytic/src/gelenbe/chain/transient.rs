//! The means of a net at given times, by finite state projection (Munsky and Khammash, 2006).
//!
//! The chain stops for good when a potential passes its ceiling. The chance of that bounds the error.

use super::{
    measures::Measures,
    part::Part,
    rules::{AtCeiling, Rules},
    space::{Limit, Space, State},
};
use crate::{
    ACCURACY,
    error::Error,
    gelenbe::{
        forecast::{Forecast, Mean, Method, Prediction},
        request::{Request, Requests},
        response::Rates,
        upstream::{MAX_CHAIN_NEURONS, Sources, targets},
    },
    markov::{Chain, Transient, Work},
};
use hashbrown::HashMap;
use spikewalk_model::gelenbe::{Network, Schedule, Timing};
use spikewalk_model::graph::Components;

/// How far above its initial potential a ceiling starts.
const HEADROOM: u32 = 12;
/// A truncation whose chance of overflow passes this is given up at once.
const MAX_OVERFLOW: f64 = 1e-8;
/// The work of preparing one stretch of constant rates, apart from its transitions.
const STRETCH_WORK: usize = 10_000;

/// For each member of a part, its forecast at each time.
type Forecasts = Vec<Vec<Forecast>>;

/// Each neuron's means at each of `times`, from the net's initial potentials. Each neuron is solved by the
/// chain of itself and all that lies upstream of it.
///
/// # Errors
/// [`Error::NotMarkov`], [`Error::BadTimes`], and [`Error::TooLarge`] past the limits on states and work.
pub fn transient(net: &Network, times: &[f64]) -> Result<Vec<Prediction>, Error> {
    transient_with(net, times, &Requests::default())
}

/// The same, with some tails.
///
/// # Errors
/// As for [`transient`].
pub fn transient_with(net: &Network, times: &[f64], requests: &Requests) -> Result<Vec<Prediction>, Error> {
    require_times(times)?;
    let count = net.neurons().len();
    // Each neuron takes a stretch for each time, so a hopeless net is known at once.
    Work::default().spend(count.saturating_mul(times.len()).saturating_mul(STRETCH_WORK))?;
    let (blocks, mut sources) = (Components::new(count, |source| targets(net, source)), Sources::new(net));
    let parts = blocks.iter().map(|members| sources.enter(net, members, MAX_CHAIN_NEURONS));
    let parts = parts.collect::<Result<Vec<_>, _>>()?;

    // Every neuron must be solved or none is, so the last parts go first: they solve what is upstream too.
    let (mut courses, mut work) = (vec![None::<Vec<Forecast>>; count], Work::default());
    for neurons in parts.iter().rev() {
        if courses[neurons[0] as usize].is_none() {
            let mut tails = requests.among(neurons);
            tails.retain(|(_, request)| request.level().is_some());
            let solved = solve(&Part::new(net, neurons)?, times, &tails, &mut work)?;
            neurons.iter().zip(solved).for_each(|(&neuron, course)| courses[neuron as usize] = Some(course));
        }
    }
    let at = |instant: usize| courses.iter().flatten().map(|course| course[instant].clone()).collect();
    Ok((0..times.len()).map(|instant| Prediction { neurons: at(instant) }).collect())
}

/// Refuses times that are out of order, negative or infinite.
pub(in crate::gelenbe) fn require_times(times: &[f64]) -> Result<(), Error> {
    let are_valid = times.is_sorted() && times.iter().all(|time| (0.0..f64::MAX).contains(time));
    if are_valid { Ok(()) } else { Err(Error::BadTimes) }
}

/// Each member's forecasts at the `times`.
fn solve(
    part: &Part,
    times: &[f64],
    tails: &[(usize, Request)],
    work: &mut Work,
) -> Result<Forecasts, Error> {
    let start = part.initial();
    let mut precision = Precision {
        limits: Limit::first(part, |member| {
            start[member].max(part.highest_asked(member, tails)).saturating_add(HEADROOM)
        }),
        tolerance: Transient::TOLERANCE,
    };
    let mut best = None;
    loop {
        // Once there is an answer, a finer one must leave work for the other parts.
        let attempt = match best {
            None => Course::follow(part, &precision, times, tails, work),
            Some(_) => work.share(|work| Course::follow(part, &precision, times, tails, work)),
        };
        let (forecasts, needed) = match attempt {
            Ok(attempt) => attempt,
            Err(error) => return best.ok_or(error),
        };
        match forecasts {
            Some(forecasts) if needed == precision => return Ok(forecasts),
            forecasts => (best, precision) = (forecasts.or(best), needed),
        }
    }
}

/// How closely a transient is followed.
#[derive(Clone, PartialEq)]
struct Precision {
    limits: Vec<Limit>,
    /// See [`Transient::new`].
    tolerance: f64,
}

/// The law of a truncated part as time passes.
struct Course<'a> {
    part: &'a Part<'a>,
    space: Space,
    states: Vec<State>,
    indices: HashMap<State, usize>,
    /// The chain last used, and the rates that it was built for.
    chain: (Chain, Vec<Rates>),
    /// The positions of the overflow states, each with the member whose ceiling was passed first.
    overflows: Vec<(usize, usize)>,
    now: Transient,
    time: f64,
}

impl<'a> Course<'a> {
    /// Each member's forecasts, unless the truncation plainly fails, and the precision that they call for.
    fn follow(
        part: &'a Part,
        precision: &Precision,
        times: &[f64],
        tails: &[(usize, Request)],
        work: &mut Work,
    ) -> Result<(Option<Forecasts>, Precision), Error> {
        let space = Space::new(precision.limits.clone())?;
        // With every clock at its peak, all the states that any stretch of time needs are reached.
        let peaks = rates(part, |schedule| schedule.steps.iter().fold(0.0, |peak, step| step.1.max(peak)));
        let rules = Rules { part, space: &space, rates: &peaks, at_ceiling: AtCeiling::Overflows };
        let (chain, states) = rules.explore(&part.initial(), work)?;
        let overflows = states
            .iter()
            .enumerate()
            .filter_map(|(at, &state)| Some((at, Space::overflowed(state)?)))
            .collect();
        let indices = states.iter().copied().zip(0..).collect();
        let mut law = vec![0.0; states.len()];
        law[0] = 1.0;
        let now = Transient::new(law, precision.tolerance);
        let mut course =
            Self { part, space, states, indices, chain: (chain, peaks), overflows, now, time: 0.0 };

        let (mut forecasts, mut needed) = (vec![Vec::new(); part.members.len()], precision.clone());
        for &time in times {
            course.advance_to(time, work)?;
            if course.overflow() > MAX_OVERFLOW {
                course.raise_ceilings(MAX_OVERFLOW, &mut needed.limits);
                return Ok((None, needed));
            }
            work.spend(Work::SPARSE_ENTRY * course.states.len() * part.members.len())?;
            forecasts
                .iter_mut()
                .zip(course.forecasts(tails, &mut needed, work)?)
                .for_each(|(all, latest)| all.push(latest));
        }
        Ok((Some(forecasts), needed))
    }

    /// Advances to `end`, or until the truncation has plainly failed.
    fn advance_to(&mut self, end: f64, work: &mut Work) -> Result<(), Error> {
        while self.time < end && self.overflow() <= MAX_OVERFLOW {
            let clocks = self.part.members.iter().flat_map(|member| member.neuron.features().clocks());
            let changes = clocks.filter_map(schedule).map(|schedule| next_change(schedule, self.time));
            let until = changes.fold(end, f64::min);
            // The middle of the stretch is safe from rounding at its ends.
            let rates = rates(self.part, |schedule| schedule.rate_at(self.time.midpoint(until)));
            work.spend(STRETCH_WORK)?;
            if rates != self.chain.1 {
                self.chain = (self.chain_for(&rates, work)?, rates);
            }
            self.now.advance(&self.chain.0, until - self.time, work)?;
            self.time = until;
        }
        Ok(())
    }

    fn chain_for(&self, rates: &[Rates], work: &mut Work) -> Result<Chain, Error> {
        let rules = Rules { part: self.part, space: &self.space, rates, at_ceiling: AtCeiling::Overflows };
        let mut transitions = Vec::new();
        rules.transitions(&self.states, |from, to, rate| transitions.push((from, self.indices[&to], rate)));
        work.spend(Work::TRANSITION / 3 * transitions.len())?;
        Ok(Chain::new(self.states.len(), transitions))
    }

    /// The chance that some potential has passed its ceiling by now.
    fn overflow(&self) -> f64 {
        self.overflows.iter().fold(0.0, |sum, &(state, _)| sum + self.now.law[state])
    }

    /// Gives half as much headroom again to each member with more than its share of the `allowed` overflow.
    fn raise_ceilings(&self, allowed: f64, limits: &mut [Limit]) {
        for &(state, place) in &self.overflows {
            if self.now.law[state] > allowed / self.overflows.len() as f64 {
                let (ceiling, member) = (self.space.limits[place].highest(), &self.part.members[place]);
                let more = (ceiling - member.neuron.initial).div_ceil(2);
                limits[place] = Limit::new(ceiling.saturating_add(more), member.capacity);
            }
        }
    }

    /// Each member's forecast for now. Where a mean is not accurate, `needed` is made finer.
    fn forecasts(
        &self,
        tails: &[(usize, Request)],
        needed: &mut Precision,
        work: &mut Work,
    ) -> Result<Vec<Forecast>, Error> {
        let (states, overflow) = (self.states.len(), self.overflow());
        let rates = rates(self.part, |schedule| schedule.rate_at(self.time));
        let rules =
            Rules { part: self.part, space: &self.space, rates: &rates, at_ceiling: AtCeiling::Overflows };
        let with_tallies = Measures::need_tallies(rules, tails);
        work.spend(if with_tallies { Work::TRANSITION * states * self.part.members.len() } else { 0 })?;
        let measures = Measures::new(rules, &self.states, &self.now.law, tails, with_tallies);
        // The mean of something that is at most `greatest`.
        let mut mean = |value: f64, greatest: f64| {
            if value == 0.0 {
                return Mean::new(0.0, 0.0);
            }
            self.raise_ceilings(ACCURACY / 2.0 * value / greatest, &mut needed.limits);
            let tolerance = self.now.tolerance_for(value / greatest);
            needed.tolerance =
                tolerance.map_or(needed.tolerance, |tolerance| tolerance.min(needed.tolerance));
            Mean::new(value, self.now.error(value, greatest) + overflow * greatest / value)
        };
        let mut forecasts = Vec::new();
        for (place, (member, marginal)) in self.part.members.iter().zip(&measures.marginals).enumerate() {
            // A run that has overflowed may since have climbed further.
            let greatest = 2.0 * f64::from(self.space.limits[place].highest());
            let potential = mean(marginal.mean(), greatest);
            let (q, firing_rate) = if member.fires_plainly() {
                let q = mean(marginal.at_least(1), 1.0);
                (q, q.times(rates[place].firing))
            } else {
                let fastest =
                    member.neuron.features().firing.range().map_or(member.neuron.rate, |range| range.1);
                let tally = &measures.tallies[place];
                (mean(tally.q, 1.0), mean(tally.spikes, fastest * greatest.min(member.servers.count())))
            };
            let accurate = q.error.max(potential.error) <= ACCURACY;
            let method =
                if accurate { Method::ExactChain { states } } else { Method::TruncatedChain { states } };
            let own = || tails.iter().zip(&measures.answers).filter(|(tail, _)| tail.0 == place);
            let answer =
                |request| own().find(|(tail, _)| tail.1 == request).map(|(_, &value)| mean(value, 1.0));
            let forecast = Forecast::new(method, member.neuron, q, Some(potential), firing_rate);
            forecasts.push(forecast.answering(own().map(|(tail, _)| tail.1), answer));
        }
        Ok(forecasts)
    }
}

fn schedule(timing: &Timing) -> Option<&Schedule> {
    if let Timing::Varying(schedule) = timing { Some(schedule) } else { None }
}

/// Every member's rates, with `pick` choosing one from each schedule.
fn rates(part: &Part, pick: impl Fn(&Schedule) -> f64) -> Vec<Rates> {
    let given = |timing: &Timing| schedule(timing).map(&pick);
    part.members.iter().map(|member| Rates::given(member.neuron, given)).collect()
}

/// The first start of a step after `time`; infinite if there is none.
pub(in crate::gelenbe) fn next_change(schedule: &Schedule, time: f64) -> f64 {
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
