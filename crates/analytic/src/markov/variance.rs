//! How noisy a time average over a chain is.

use super::{chain::Chain, dissection::Dissection, elimination::factor, work::Work};
use crate::{error::Error, vector::dot};

impl Chain {
    /// The asymptotic variance of `values`, one for each state: the limit of T times the variance of their
    /// average over a time T. `law` is the stationary law, which must lie in one closed class.
    ///
    /// It is 2·Σ π·f·h, where f is the values less their mean and h solves Poisson's equation −Q·h = f.
    /// Elimination gives it without h: it is twice the sum, over the states, of the eliminated f times the
    /// eliminated π·f over the pivot. The pivots involve no subtraction, so slow switching costs no accuracy.
    ///
    /// # Errors
    /// [`Error::TooLarge`] if the chain is too wide for elimination, and [`Error::Underflow`].
    pub fn asymptotic_variance(&self, law: &[f64], values: &[f64], work: &mut Work) -> Result<f64, Error> {
        let class = &self.closed_classes(law)[0];
        if class.len() == 1 {
            return Ok(0.0);
        }
        let (chain, mean) = (self.restricted_to(class), dot(law, values));
        let plan = Dissection::new(&chain.rates, work.left()).ok_or_else(|| work.exhausted())?;
        work.spend(plan.cost)?;
        let centred = || class.iter().map(|&state| values[state] - mean);
        let mut right: Vec<f64> =
            centred().zip(chain.exit_rates()).map(|(value, rate)| value / rate).collect();
        let mut left: Vec<f64> = centred().zip(class).map(|(value, &state)| value * law[state]).collect();

        // Times are counted until the likeliest state is reached. To a rare state they would be so long that
        // their differences were lost.
        let likeliest = (0..class.len()).max_by(|&a, &b| law[class[a]].total_cmp(&law[class[b]]));
        let mut variance = 0.0;
        factor(&chain, &plan, likeliest.map(|state| state as u32), |dense, exits| {
            let size = dense.states.len();
            for (pivot, exit) in exits.into_iter().enumerate() {
                let state = dense.states[pivot] as usize;
                let (gathered, weight) = (right[state] / exit, left[state]);
                variance += 2.0 * gathered * weight;
                for (place, &later) in dense.states.iter().enumerate().skip(pivot + 1) {
                    right[later as usize] += dense.chances[place * size + pivot] * gathered;
                    left[later as usize] += dense.chances[pivot * size + place] * weight;
                }
            }
        })?;
        Ok(variance.max(0.0))
    }
}
