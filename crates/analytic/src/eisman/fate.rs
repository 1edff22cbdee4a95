//! The prediction: the stable equilibrium that a net reaches, or the reason why there is none.

use super::Error;
use super::equation::Equations;
use super::field::Field;
use super::flow::{End, Flow};
use crate::structure::Graph;

/// A growth rate this close to 0 is lost in rounding, so the equilibrium is tried by nudging it.
const NEUTRAL: f64 = 1e-11;
/// How many other starts are tried, around an unstable equilibrium or in search of further stable ones.
const TRIALS: usize = 6;

/// A fixed point of equation (1).
#[derive(Debug, Clone, PartialEq)]
pub struct Equilibrium {
    shares: Vec<[f64; 2]>,
    growth: f64,
}

impl Equilibrium {
    /// A neuron's share of ones.
    pub fn frequency(&self, neuron: usize) -> f64 {
        self.shares[neuron][1]
    }

    /// A neuron's ones per zero; `None` at frequency 1.
    pub fn ratio(&self, neuron: usize) -> Option<f64> {
        let [zeros, ones] = self.shares[neuron];
        Some(ones / zeros).filter(|ratio| ratio.is_finite())
    }

    /// The rate, per memory, at which the slowest disturbance grows: negative if it dies away.
    pub fn growth(&self) -> f64 {
        self.growth
    }

    /// The neurons whose frequency is exactly 0 or 1.
    pub fn frozen(&self) -> impl Iterator<Item = usize> {
        (0..self.shares.len()).filter(|&neuron| self.shares[neuron].contains(&0.0))
    }

    /// The neurons whose frequencies differ in `other`.
    pub fn differences(&self, other: &Self) -> impl Iterator<Item = usize> {
        let apart = |(a, b): (&f64, &f64)| (a - b).abs() > 1e-4 * a.max(*b) + 1e-9;
        let differs = move |&neuron: &usize| self.shares[neuron].iter().zip(&other.shares[neuron]).any(apart);
        (0..self.shares.len()).filter(differs)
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
}

impl Equations<'_> {
    /// Follows the flow from the initial frequencies. `stop` is asked at every step.
    ///
    /// # Errors
    /// [`Error::Interrupted`] once `stop` returns true.
    pub fn fate(&self, stop: &dyn Fn() -> bool) -> Result<Fate, Error> {
        let field = Field::new(self);
        let mut state = field.independent(|neuron| self.net().parts().neurons[neuron].initial);
        if let Some(order) = self.feedforward_order() {
            for unit in order {
                let law = field.respond(unit, &state);
                let total: f64 = law.iter().sum();
                state.splice(field.span(unit), law.iter().map(|share| share / total));
            }
            return Ok(Fate::Settles(Equilibrium { shares: field.marginals(&state), growth: -1.0 }));
        }
        let flow = Flow::from(&field, &state, stop);
        let state = match flow.follow(state)? {
            End::Rest(state) => state,
            End::Swings(neurons) => return Ok(Fate::Oscillates(neurons)),
        };
        let reached = equilibrium(&flow, &state);
        if reached.growth < -NEUTRAL { Ok(Fate::Settles(reached)) } else { disturbed(&flow, &state) }
    }

    /// Stable equilibria other than `known` that the flow reaches from a few scattered starts. There may
    /// be more.
    ///
    /// # Errors
    /// [`Error::Interrupted`] once `stop` returns true.
    pub fn rivals(&self, known: &Equilibrium, stop: &dyn Fn() -> bool) -> Result<Vec<Equilibrium>, Error> {
        let (field, mut found) = (Field::new(self), Vec::<Equilibrium>::new());
        let trials = match self.feedforward_order() {
            Some(_) => 0,
            None if self.net().parts().axons.len() > 20_000 => 2,
            None => TRIALS,
        };
        for trial in 0..trials {
            let lean = |neuron| if trial < 2 { [-1.0, 1.0][trial] } else { scatter(trial, neuron).signum() };
            let start = field.independent(|neuron| 0.5 + 0.49 * lean(neuron));
            // It does not matter which basin a start lies in, so a rough path will do.
            let flow = Flow { tolerance: 0.02, ..Flow::from(&field, &start, stop) };
            let End::Rest(state) = flow.follow(start)? else { continue };
            let end = Equilibrium { shares: field.marginals(&state), growth: 0.0 };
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

    /// The units, each after all that it reads; `None` if there is feedback.
    fn feedforward_order(&self) -> Option<Vec<usize>> {
        let sections = Graph::of_units(self.net()).sections();
        let recurrent = (0..sections.members.len()).any(|section| sections.is_recurrent(section));
        (!recurrent).then(|| sections.members.iter().map(|members| members[0] as usize).collect())
    }
}

fn equilibrium(flow: &Flow, state: &[f64]) -> Equilibrium {
    Equilibrium { shares: flow.field.marginals(state), growth: flow.growth(state) }
}

/// The fate of a net that has come to rest at a `state` which noise will not let it keep.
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
    Ok(match (ends.len(), swinging) {
        (0, Some(neurons)) => Fate::Oscillates(neurons),
        (1, None) => Fate::Settles(ends.remove(0)),
        _ => Fate::Undecided(ends),
    })
}

/// A number between −1 and 1 that follows no symmetry of a net. Each odd trial mirrors the one before.
pub(super) fn scatter(trial: usize, index: usize) -> f64 {
    let turn = (index as f64 + 1.0).powi(2) * ((trial / 2) as f64 + 0.618_033_988_749_895).sqrt();
    (2.0 * turn.fract() - 1.0) * if trial.is_multiple_of(2) { 1.0 } else { -1.0 }
}
