//! The law of a chain as time passes, by uniformization (Jensen's method).
//!
//! Let every state be left at one common rate, with the surplus as jumps that go nowhere. The number of
//! jumps in a given time is then Poisson, and the law is a Poisson mixture of the laws after each number of
//! jumps. Nothing is subtracted, so small probabilities keep their relative accuracy.

use super::{chain::Chain, work::Work};
use crate::{
    error::Error,
    sparse::Matrix,
    vector::{UNDERFLOW, add, normalize},
};

/// The mean number of jumps in one stretch of time. Its exponential must not underflow.
const STRETCH: f64 = 500.0;
/// The relative error that is accepted in return for skipping the time after a law has stopped changing.
const SKIPPING_ERROR: f64 = 1e-9;
/// A law that changes by less than this share in a stretch is compared with the stationary one.
const STANDSTILL: f64 = 1e-12;

/// A law that moves forward in time, and what is known of its error.
#[derive(Debug, Clone)]
pub struct Transient {
    /// The probability of each state.
    pub law: Vec<f64>,
    /// The probability that one stretch of time may leave out.
    tolerance: f64,
    relative_error: f64,
    absolute_error: f64,
}

impl Transient {
    /// The tolerance that serves means of ordinary size.
    pub const TOLERANCE: f64 = 1e-20;

    /// Starts from a law. Each stretch of time may leave out events whose probability is `tolerance`.
    pub fn new(law: Vec<f64>, tolerance: f64) -> Self {
        Self { law, tolerance, relative_error: 4.0 * f64::EPSILON, absolute_error: 0.0 }
    }

    /// The relative error of a mean of something that lies between 0 and `greatest`. A mean of 0 has none:
    /// every state that can be reached gets some probability, unless that underflows.
    pub fn error(&self, mean: f64, greatest: f64) -> f64 {
        if mean > 0.0 { self.relative_error + self.absolute_error * greatest / mean } else { 0.0 }
    }

    /// A smaller tolerance to start again with, if the present one limits the accuracy of so small a mean.
    pub fn tolerance_for(&self, mean: f64) -> Option<f64> {
        let excess = self.absolute_error / (SKIPPING_ERROR * mean);
        // The mean may itself be mostly error, so the tolerance is at least squared.
        let tighter = (self.tolerance / excess / 100.0).min(self.tolerance.powi(2)).max(1e-10 * UNDERFLOW);
        (mean > 0.0 && excess > 1.0 && tighter < self.tolerance).then_some(tighter)
    }

    /// Lets `time` pass under `chain`.
    ///
    /// # Errors
    /// [`Error::TooLarge`] if the law is still changing when the work runs out.
    pub fn advance(&mut self, chain: &Chain, time: f64, work: &mut Work) -> Result<(), Error> {
        self.law.resize(chain.states(), 0.0);
        let exit_rates = chain.exit_rates();
        let common_rate = exit_rates.iter().copied().fold(0.0, f64::max);
        if common_rate * time <= 0.0 {
            return Ok(());
        }
        work.spend(chain.rates.entry_count() * Work::TRANSITION / 8)?;
        let moves =
            chain.rates.entries().map(|(from, to, rate)| (to as u32, from as u32, rate / common_rate));
        let stays = (0..).zip(&exit_rates).map(|(state, rate)| (state, state, 1.0 - rate / common_rate));
        let jump = Matrix::new(chain.states(), moves.chain(stays).collect());

        let (mut jumps_left, mut limit) = (common_rate * time, None);
        while jumps_left > 0.0 {
            let jumps = jumps_left.min(STRETCH);
            let later = self.poisson_mixture(&jump, jumps, work)?;
            let earlier = std::mem::replace(&mut self.law, later);
            jumps_left -= jumps;
            self.relative_error += f64::EPSILON * (jumps + 4.0);
            self.absolute_error += self.tolerance;

            if jumps_left == 0.0 {
                break;
            }

            // If a stretch multiplied the probabilities of all passing states by nearly one factor, then every
            // later stretch will, as nearly (the bounds of Collatz and Wielandt).
            let stretches = jumps_left / STRETCH;
            let passing = || (0..earlier.len()).filter(|&state| exit_rates[state] > 0.0);
            let total = |law: &[f64]| passing().map(|state| law[state]).sum::<f64>().max(f64::MIN_POSITIVE);
            let factor = (total(&self.law) / total(&earlier)).min(1.0);
            let expected: Vec<f64> = earlier.iter().map(|probability| factor * probability).collect();
            let allowance = self.tolerance / stretches.max(1.0);
            let change = f64::EPSILON + self.distance(&expected, passing(), allowance);
            if change * stretches < SKIPPING_ERROR {
                self.extrapolate(&jump, &exit_rates, jumps_left, stretches * factor.ln());
                self.skip(change * stretches);
                break;
            }
            if change < STANDSTILL {
                // Only the stationary law tells a law that has arrived from one that moves very slowly.
                let limit = match &mut limit {
                    Some(limit) => limit,
                    none => none.insert(chain.stationary(&self.law, &|_| Vec::new(), work)?.law),
                };
                let distance = self.distance(limit, 0..limit.len(), self.tolerance);
                if distance < SKIPPING_ERROR {
                    self.skip(distance);
                    break;
                }
            }
        }
        Ok(())
    }

    /// Lets so many `jumps` pass, in which every passing state's probability falls by the factor e^`decay`, and
    /// the absorbing states take in what leaves them.
    fn extrapolate(&mut self, jump: &Matrix, exit_rates: &[f64], jumps: f64, decay: f64) {
        let mean_factor = if decay == 0.0 { 1.0 } else { decay.exp_m1() / decay };
        let later = |state: usize| {
            if exit_rates[state] > 0.0 {
                return self.law[state] * decay.exp();
            }
            let sources = jump.row(state).filter(|&(from, _)| from != state);
            self.law[state]
                + jumps * mean_factor * sources.map(|(from, chance)| chance * self.law[from]).sum::<f64>()
        };
        self.law = (0..self.law.len()).map(later).collect();
    }

    /// Accounts for time that was skipped at this relative error.
    fn skip(&mut self, error: f64) {
        self.relative_error += error;
        self.absolute_error += self.tolerance * self.law.len() as f64;
    }

    /// The greatest relative difference from another law at these states, beyond an `allowance` for each.
    fn distance(&self, other: &[f64], states: impl Iterator<Item = usize>, allowance: f64) -> f64 {
        let excess = |state: usize| ((self.law[state] - other[state]).abs() - allowance) / self.law[state];
        states.map(excess).fold(0.0, f64::max)
    }

    /// The law after a Poisson number of jumps with this mean.
    fn poisson_mixture(&self, jump: &Matrix, mean: f64, work: &mut Work) -> Result<Vec<f64>, Error> {
        let (mut law, mut next, mut mixture) =
            (self.law.clone(), self.law.clone(), vec![0.0; self.law.len()]);
        let (mut weight, mut count) = ((-mean).exp(), 0.0);
        // Past the tolerance it goes on while new states are reached, so that no mean is 0 by omission.
        let reaches_more = |law: &[f64], mixture: &[f64], weight: f64| {
            law.iter().zip(mixture).any(|(&now, &so_far)| so_far == 0.0 && weight * now > UNDERFLOW)
        };
        while count < mean || weight > self.tolerance / 4.0 || reaches_more(&law, &mixture, weight) {
            work.spend(Work::SPARSE_ENTRY * (jump.entry_count() + law.len() + 10))?;
            add(&mut mixture, weight, &law);
            jump.multiply(&law, &mut next);
            std::mem::swap(&mut law, &mut next);
            count += 1.0;
            weight *= mean / count;
        }
        normalize(&mut mixture);
        Ok(mixture)
    }
}
