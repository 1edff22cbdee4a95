//! The prediction: the stable equilibrium that a net reaches, or the reason why there is none.

use super::equation::{Equations, Origin};
use super::error::Error;
use super::field::Field;
use super::flow::{End, Flow};
use super::level::Level;
use super::refine::refine;
use super::scatter::scatter;
use crate::ACCURACY;
use crate::structure::Graph;
use crate::vector::normalize;
use std::collections::BTreeSet;

/// A growth rate this close to 0 is lost in rounding, so the equilibrium is tried by nudging it.
const NEUTRAL: f64 = 1e-11;
/// Equilibria whose shares differ by less than this share count as one.
const ROUGH: f64 = 1e-4;
/// How many other starts are tried, around an unstable equilibrium or in search of further stable ones.
const TRIALS: usize = 6;

/// A fixed point of equation (1).
#[derive(Debug, Clone, PartialEq)]
pub struct Equilibrium {
    levels: Vec<Level>,
    growth: f64,
}

impl Equilibrium {
    /// The end of a flow as it stands, which is accurate enough to tell it from others. Its growth is not known.
    fn rough(field: &Field, state: &[f64]) -> Self {
        let levels = field.marginals(state).into_iter().map(|shares| Level::new(shares, [ROUGH; 2]));
        Self { levels: levels.collect(), growth: f64::NAN }
    }

    /// Each neuron's level.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// A neuron's share of ones.
    pub fn frequency(&self, neuron: usize) -> f64 {
        self.levels[neuron].frequency()
    }

    /// A neuron's ones per zero; `None` at frequency 1.
    pub fn ratio(&self, neuron: usize) -> Option<f64> {
        self.levels[neuron].ratio()
    }

    /// The rate, per memory, at which the slowest disturbance grows: negative if it dies away.
    pub fn growth(&self) -> f64 {
        self.growth
    }

    /// The neurons whose frequency is exactly 0 or 1.
    pub fn frozen(&self) -> impl Iterator<Item = usize> {
        (0..self.levels.len()).filter(|&neuron| self.levels[neuron].shares.contains(&0.0))
    }

    /// The neurons whose frequencies differ in `other`.
    pub fn differences(&self, other: &Self) -> impl Iterator<Item = usize> {
        let apart = |(a, b): (&f64, &f64)| (a - b).abs() > ROUGH * a.max(*b) + 1e-9;
        let differs = move |&neuron: &usize| {
            self.levels[neuron].shares.iter().zip(&other.levels[neuron].shares).any(apart)
        };
        (0..self.levels.len()).filter(differs)
    }

    fn is(&self, other: &Self) -> bool {
        self.differences(other).next().is_none()
    }
}

/// Where the flow from the initial frequencies ends up.
#[derive(Debug, Clone, PartialEq)]
pub enum Fate {
    /// At this stable equilibrium, which is the prediction.
    Settles(Equilibrium),
    /// Nowhere: the frequencies of these neurons keep swinging.
    Oscillates(Vec<u32>),
    /// At an equilibrium that is not stable, from which chance may lead to any of these.
    Undecided(Vec<Equilibrium>),
    /// At one of a continuum of equilibria. Nothing pulls these neurons back, so chance moves them freely.
    Neutral(Vec<u32>),
}

impl Equations<'_> {
    /// Follows the flow from the initial frequencies. `stop` is asked at every step.
    ///
    /// # Errors
    /// [`Error::Interrupted`] once `stop` returns true.
    pub fn fate(&self, stop: &dyn Fn() -> bool) -> Result<Fate, Error> {
        let (field, state) = Field::starting_at(self, |neuron| self.net().parts().neurons[neuron].initial);
        if let Some(order) = self.feedforward_order() {
            return Ok(Fate::Settles(Equilibrium {
                levels: self.feed_forward(&field, state, &order),
                growth: -1.0,
            }));
        }
        let flow = Flow::from(&field, &state, stop);
        let state = match flow.follow(state)? {
            End::Rest(state) => state,
            End::Swings(neurons) => return Ok(Fate::Oscillates(neurons)),
        };
        let growth = flow.growth(&state);
        if growth < -NEUTRAL {
            return Ok(Fate::Settles(Equilibrium { levels: refine(&field, state), growth }));
        }
        // Nudges that keep alike units alike are cheap, and settle the matter if they lead to different ends.
        if field.is_lumped()
            && let Fate::Undecided(ends) = disturbed(&flow, &state)?
            && ends.len() > 1
        {
            return Ok(Fate::Undecided(ends));
        }
        let whole = Field::new(self);
        disturbed(&Flow { field: &whole, live: field.expand(&flow.live), ..flow }, &field.expand(&state))
    }

    /// Stable equilibria other than `known` that the flow reaches from a few scattered starts. There may
    /// be more.
    ///
    /// # Errors
    /// [`Error::Interrupted`] once `stop` returns true.
    pub fn rivals(&self, known: &Equilibrium, stop: &dyn Fn() -> bool) -> Result<Vec<Equilibrium>, Error> {
        let mut found = Vec::<Equilibrium>::new();
        let trials = match self.feedforward_order() {
            Some(_) => 0,
            None if self.net().parts().axons.len() > 20_000 => 2,
            None => TRIALS,
        };
        for trial in 0..trials {
            // The first two starts are all low and all high, and the others a mixture.
            let lean = |neuron| if trial < 2 { [-1.0, 1.0][trial] } else { scatter(trial, neuron).signum() };
            let (field, start) = Field::starting_at(self, |neuron| 0.5 + 0.49 * lean(neuron));
            // It does not matter which basin a start lies in, so a rough path will do.
            let flow = Flow { tolerance: 0.02, ..Flow::from(&field, &start, stop) };
            let End::Rest(state) = flow.follow(start)? else { continue };
            let end = Equilibrium::rough(&field, &state);
            if !found.iter().chain([known]).any(|other| other.is(&end)) {
                found.extend(Some(equilibrium(&flow, &state)).filter(|end| end.growth < -NEUTRAL));
            }
        }
        Ok(found)
    }

    /// The rate at which the slowest disturbance grows when each unit has the given law. An equilibrium
    /// is stable if this is negative.
    pub fn growth(&self, laws: &[Vec<f64>]) -> f64 {
        let (field, state) = (Field::new(self), laws.concat());
        Flow { live: vec![true; state.len()], ..Flow::from(&field, &state, &|| false) }.growth(&state)
    }

    /// The levels of a net without feedback, whose units need one pass in this `order`.
    fn feed_forward(&self, field: &Field, mut state: Vec<f64>, order: &[usize]) -> Vec<Level> {
        // F only adds and multiplies, so a law's relative error is at most the sum of those that it reads.
        let mut errors = vec![0.0; field.classes().len()];
        for &unit in order {
            let class = field.class_of(unit);
            if errors[class] == 0.0 {
                let mut law = field.respond(class, &state);
                normalize(&mut law);
                state[field.span(class)].copy_from_slice(&law);
                let read = |origin: &Origin| match *origin {
                    Origin::Unit(source) => errors[field.class_of(source)] + f64::EPSILON,
                    Origin::Input(_) => f64::EPSILON,
                };
                errors[class] = f64::EPSILON + self.origins(unit).iter().map(read).sum::<f64>();
            }
        }
        // In a deep net that bound is far too high, and the Jacobian gives a better one.
        if errors.iter().any(|&error| error > ACCURACY / 1e4) {
            return refine(field, state);
        }
        let error = |neuron: u32| errors[field.class_of(self.net().unit_of(neuron) as usize)];
        (0..)
            .zip(field.marginals(&state))
            .map(|(neuron, shares)| Level::new(shares, [error(neuron); 2]))
            .collect()
    }

    /// The units, each after all that it reads; `None` if there is feedback.
    fn feedforward_order(&self) -> Option<Vec<usize>> {
        let sections = Graph::of_units(self.net()).sections();
        let recurrent = (0..sections.members.len()).any(|section| sections.is_recurrent(section));
        (!recurrent).then(|| sections.members.iter().map(|members| members[0] as usize).collect())
    }
}

fn equilibrium(flow: &Flow, state: &[f64]) -> Equilibrium {
    Equilibrium { levels: refine(flow.field, state.to_vec()), growth: flow.growth(state) }
}

/// The fate of a net that has come to rest at a `state` which noise may not let it keep. The state is nudged in
/// several directions, and the flow is followed from each.
fn disturbed(flow: &Flow, state: &[f64]) -> Result<Fate, Error> {
    let (mut ends, mut swinging) = (Vec::<Equilibrium>::new(), None);
    for trial in 0..TRIALS {
        let nudge = |place: usize| state[place].max(1e-4) * (1.0 + 0.02 * scatter(trial, place));
        let mut start: Vec<f64> =
            (0..state.len()).map(|i| if flow.live[i] { nudge(i) } else { 0.0 }).collect();
        flow.field.normalize(&mut start);
        match flow.follow(start)? {
            End::Swings(neurons) if ends.is_empty() && trial > 0 => return Ok(Fate::Oscillates(neurons)),
            End::Swings(neurons) => swinging = Some(neurons),
            End::Rest(state) => {
                let end = equilibrium(flow, &state);
                // Long steps damp a faint oscillation, and so fall back into its unstable centre.
                if end.growth > NEUTRAL {
                    swinging.get_or_insert_default();
                } else if !ends.iter().any(|other| other.is(&end)) {
                    ends.push(end);
                }
            }
        }
    }
    // Ends that nothing pulls at are merely where the nudges left the net.
    let neutral: Vec<_> = ends.iter().filter(|end| end.growth >= -NEUTRAL).collect();
    if let [first, others @ ..] = &neutral[..]
        && !others.is_empty()
    {
        let neurons: BTreeSet<u32> =
            others.iter().flat_map(|end| first.differences(end)).map(|at| at as u32).collect();
        return Ok(Fate::Neutral(neurons.into_iter().collect()));
    }
    Ok(match (ends.len(), swinging) {
        (0, Some(neurons)) => Fate::Oscillates(neurons),
        (1, None) => Fate::Settles(ends.remove(0)),
        _ => Fate::Undecided(ends),
    })
}
