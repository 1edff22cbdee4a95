//! The long-run law of a chain, reducible or not.

use super::{
    chain::{Chain, Means},
    dissection::Dissection,
    elimination::eliminate,
    iteration::iterate,
    work::Work,
};
use crate::{error::Error, vector::normalize};

/// Elimination is the first choice up to this many multiplications for each transition, which is about what
/// iteration takes, ...
const ELIMINATION_PER_TRANSITION: usize = 6_000;
/// ... and up to this many in any case.
const QUICK_ELIMINATION: usize = 100_000_000;

/// The long-run law of a chain.
#[derive(Debug, Clone, PartialEq)]
pub struct Stationary {
    /// The share of time in each state.
    pub law: Vec<f64>,
    /// An estimate of the relative error of the means that were asked for.
    pub error: f64,
    /// Whether every run shows this law. If not, runs end in different closed classes by chance, and this is
    /// the mixture of the classes' laws.
    pub ergodic: bool,
}

impl Chain {
    /// The law that the chain tends to from the law `start`.
    ///
    /// # Errors
    /// [`Error::TooLarge`] if the work runs out, [`Error::Unconverged`] if a chain too wide for elimination
    /// defeats the iterative solver, and [`Error::Underflow`].
    pub fn stationary(&self, start: &[f64], means: Means, work: &mut Work) -> Result<Stationary, Error> {
        let classes = self.closed_classes(start);
        let ergodic = classes.len() == 1;
        let (shares, share_error) =
            if ergodic { (vec![1.0], 0.0) } else { self.absorption(start, &classes, work)? };
        let mut whole = Stationary { law: vec![0.0; self.states()], error: 0.0, ergodic };
        for (class, share) in classes.iter().zip(shares) {
            let class_means = |part: &[f64]| {
                let mut law = vec![0.0; self.states()];
                class.iter().zip(part).for_each(|(&state, &probability)| law[state] = probability);
                means(&law)
            };
            let (part, error) = self.restricted_to(class).irreducible(&class_means, work)?;
            class.iter().zip(part).for_each(|(&state, probability)| whole.law[state] = share * probability);
            whole.error = whole.error.max(share_error + error);
        }
        Ok(whole)
    }

    /// The chance of ending in each closed class, and its relative error.
    ///
    /// Each class is shrunk to one state, which starts the chain afresh by way of a new state 0. That chain
    /// is irreducible, and it visits the classes' states in the proportions that are sought.
    fn absorption(
        &self,
        start: &[f64],
        classes: &[Vec<usize>],
        work: &mut Work,
    ) -> Result<(Vec<f64>, f64), Error> {
        let (mut places, reached) = (vec![0; self.states()], self.reachable(start));
        for (index, class) in classes.iter().enumerate() {
            class.iter().for_each(|&state| places[state] = 1 + index);
        }
        let passing: Vec<_> = (0..self.states()).filter(|&s| reached[s] && places[s] == 0).collect();
        passing.iter().zip(1 + classes.len()..).for_each(|(&state, place)| places[state] = place);

        let (places, exit_rates) = (&places, &self.exit_rates());
        let starts = start.iter().zip(places).map(|(&probability, &place)| (0, place, probability));
        let returns = (1..=classes.len()).map(|place| (place, 0, 1.0));
        let jumps = passing.iter().flat_map(|&from| {
            self.rates.row(from).map(move |(to, rate)| (places[from], places[to], rate / exit_rates[from]))
        });
        let restarting = Self::new(1 + classes.len() + passing.len(), starts.chain(returns).chain(jumps));
        let class_visits = |law: &[f64]| law[1..=classes.len()].to_vec();
        let (visits, error) = restarting.irreducible(&class_visits, work)?;
        let mut shares = class_visits(&visits);
        normalize(&mut shares);
        Ok((shares, error))
    }

    /// The law of a chain in which every state leads to every other, and the relative error of its `means`.
    fn irreducible(&self, means: Means, work: &mut Work) -> Result<(Vec<f64>, f64), Error> {
        if self.states() == 1 {
            return Ok((vec![1.0], 0.0));
        }
        let cheap = QUICK_ELIMINATION
            .saturating_add(ELIMINATION_PER_TRANSITION.saturating_mul(self.rates.entry_count()));
        if let Some(plan) = Dissection::new(&self.rates, cheap.min(work.left())) {
            return self.by_elimination(&plan, work);
        }
        // Elimination needs no luck, so if it can be afforded it stands by for an iteration that fails.
        let Some(plan) = Dissection::new(&self.rates, work.left() / 3) else {
            return iterate(self, means, work);
        };
        work.share(|work| iterate(self, means, work)).or_else(|_| self.by_elimination(&plan, work))
    }

    fn by_elimination(&self, plan: &Dissection, work: &mut Work) -> Result<(Vec<f64>, f64), Error> {
        work.spend(plan.cost)?;
        // Rounding errors of either sign add up like a random walk, over the states that a sum takes in.
        let error = 4.0 * f64::EPSILON * (self.states() as f64).sqrt();
        Ok((eliminate(self, plan)?, error))
    }
}
