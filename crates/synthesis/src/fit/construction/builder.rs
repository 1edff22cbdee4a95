//! The construction that all the lemmas and theorems share: a chain of neurons for each term of a series.

use crate::fit::design::{Chain, Design, Input, Output, Stage};
use crate::fit::points::Points;
use spikewalk_model::gelenbe::Polarity;
use std::collections::HashMap;

/// The falling function `a/(a + x)` of one variable.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Factor {
    pub variable: usize,
    pub a: f64,
}

/// A coefficient times a product of at least one factor.
#[derive(Debug, Clone)]
pub(super) struct Term {
    pub coefficient: f64,
    /// Whether the first factor is the rising `x/(a + x)` instead.
    pub rising: bool,
    pub factors: Vec<Factor>,
}

/// A constant and some terms.
#[derive(Debug, Clone)]
pub(super) struct Series {
    pub constant: f64,
    pub terms: Vec<Term>,
}

/// How the terms reach the result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Outputs {
    /// A positive neuron for the positive terms, and a negative one for the rest.
    Bipolar,
    /// One positive neuron and a constant. No term may be negative.
    Clamped,
    /// Like `Clamped`, with one neuron for the falling terms and one for the rising ones.
    ClampedPair,
}

impl Series {
    /// The sum of the terms' magnitudes.
    pub(super) fn size(&self) -> f64 {
        self.terms.iter().map(|term| term.coefficient.abs()).sum()
    }

    /// The series' value at each point. It must have no rising terms.
    pub(super) fn values(&self, points: &Points) -> Vec<f64> {
        let mut sums = vec![self.constant; points.len()];
        let mut products = sums.clone();
        for term in &self.terms {
            products.fill(term.coefficient);
            for &Factor { variable, a } in &term.factors {
                products
                    .iter_mut()
                    .zip(points.axis(variable))
                    .for_each(|(product, x)| *product *= a / (a + x));
            }
            sums.iter_mut().zip(&products).for_each(|(sum, product)| *sum += product);
        }
        sums
    }

    /// Drops the smallest terms, the constant among them, for as long as their magnitudes sum to at most
    /// `allowance`. No factor exceeds 1, so the series changes by no more than that anywhere.
    ///
    /// A chain's rates are proportional to its coefficient. A negligible term would therefore become a
    /// neuron that is too slow for any simulation to measure.
    pub(super) fn drop_negligible(&mut self, mut allowance: f64) {
        let mut coefficients: Vec<_> =
            self.terms.iter_mut().map(|term| &mut term.coefficient).chain([&mut self.constant]).collect();
        coefficients.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
        for coefficient in coefficients {
            allowance -= coefficient.abs();
            if allowance >= 0.0 {
                *coefficient = 0.0;
            }
        }
        self.terms.retain(|term| term.coefficient != 0.0);
    }

    /// Rewrites a series that has no rising terms as an equal one that has no negative terms. It uses `−φ₁⋯φₖ
    /// = −1 + Σⱼ (1 − φⱼ)·φ₁⋯φⱼ₋₁`, which makes no chain longer.
    pub(super) fn made_positive(self) -> Self {
        let (negative, mut terms): (Vec<_>, Vec<_>) =
            self.terms.into_iter().partition(|t| t.coefficient < 0.0);
        // Several negative terms can give the same rising one, which then needs only one chain.
        let mut index_of = HashMap::new();
        for term in &negative {
            for length in 1..=term.factors.len() {
                let mut factors = term.factors[..length].to_vec();
                factors.rotate_right(1);
                let key: Vec<_> =
                    factors.iter().map(|factor| (factor.variable, factor.a.to_bits())).collect();
                let index = *index_of.entry(key).or_insert_with(|| {
                    terms.push(Term { coefficient: 0.0, rising: true, factors });
                    terms.len() - 1
                });
                terms[index].coefficient -= term.coefficient;
            }
        }
        Self { constant: self.constant + negative.iter().map(|term| term.coefficient).sum::<f64>(), terms }
    }

    /// The net whose result is the series. No input or hidden q exceeds `load`, and the outputs'
    /// potentials are divided by `scale`. The paper has 1 for both.
    pub(super) fn build(&self, wiring: Outputs, load: f64, scale: f64) -> Design {
        let chain = |term: &Term| {
            let (flow, first) = (2.0 * term.coefficient.abs(), term.factors[0]);
            let rate = flow / load;
            let stage = |factor: &Factor| Stage {
                rate,
                inhibition: vec![(Input::rising(factor.variable), rate / factor.a)],
            };
            Chain {
                source: term.rising.then_some(Input::rising(first.variable)),
                drive: if term.rising { flow / first.a } else { flow },
                stages: term.factors.iter().map(stage).collect(),
                output: usize::from(if wiring == Outputs::ClampedPair {
                    term.rising
                } else {
                    term.coefficient < 0.0
                }),
                // Equal excitation and inhibition F give q = F/(r + F), so the potential is F/r.
                raising: 0.5,
            }
        };
        let output = |name, polarity, steady: f64| Output {
            name,
            polarity,
            rate: scale,
            raising: steady,
            lowering: steady,
        };
        let clamped = |name| output(name, Polarity::Positive, 0.0);
        let (outputs, offset) = match wiring {
            Outputs::Bipolar => {
                let plus = output("out_plus", Polarity::Positive, self.constant.max(0.0));
                (vec![plus, output("out_minus", Polarity::Negative, (-self.constant).max(0.0))], 0.0)
            }
            Outputs::Clamped => (vec![clamped("out")], self.constant),
            Outputs::ClampedPair => (vec![clamped("out_falling"), clamped("out_rising")], self.constant),
        };
        let chains = self.terms.iter().filter(|term| term.coefficient != 0.0).map(chain).collect();
        Design { chains, outputs, input_load: load, offset, scale }
    }
}
