//! The one builder behind every lemma and theorem: a chain of neurons for each term of a series.

use crate::fit::{
    design::{Chain, Design, Rail, Sink, Stage},
    domain::Survey,
};
use spikewalk_model::gelenbe::Polarity;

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
    /// The same, with one neuron for the falling terms and one for the rising.
    ClampedPair,
}

impl Series {
    /// The sum of the terms' magnitudes.
    pub(super) fn size(&self) -> f64 {
        self.terms.iter().map(|term| term.coefficient.abs()).sum()
    }

    /// The greatest distance from a function.
    pub(super) fn error(&self, survey: &Survey) -> f64 {
        survey.worst(&self.build(Outputs::Bipolar, 1.0, self.size()).behaviour(&survey.points).values).1
    }

    /// An equal series without negative terms, from one without rising ones. It rests on
    /// `−φ₁⋯φₖ = −1 + Σⱼ (1 − φⱼ)·φ₁⋯φⱼ₋₁`, which makes no chain longer.
    pub(super) fn made_positive(self) -> Self {
        let (negative, mut terms): (Vec<_>, Vec<_>) =
            self.terms.into_iter().partition(|t| t.coefficient < 0.0);
        for term in &negative {
            for length in 1..=term.factors.len() {
                let mut factors = term.factors[..length].to_vec();
                factors.rotate_right(1);
                match terms.iter_mut().find(|known| known.rising && known.factors == factors) {
                    Some(known) => known.coefficient -= term.coefficient,
                    None => terms.push(Term { coefficient: -term.coefficient, rising: true, factors }),
                }
            }
        }
        Self { constant: self.constant + negative.iter().map(|term| term.coefficient).sum::<f64>(), terms }
    }

    /// The net whose result is the series. No input or hidden q exceeds `load`, and the outputs'
    /// potentials are divided by `scale`. The paper has 1 for both.
    pub(super) fn build(&self, outputs: Outputs, load: f64, scale: f64) -> Design {
        let chain = |term: &Term| {
            let (flow, first) = (2.0 * term.coefficient.abs(), term.factors[0]);
            let rate = flow / load;
            let stage = |factor: &Factor| Stage {
                rate,
                inhibition: vec![(Rail::rising(factor.variable), rate / factor.a)],
            };
            Chain {
                source: term.rising.then_some(Rail::rising(first.variable)),
                drive: if term.rising { flow / first.a } else { flow },
                stages: term.factors.iter().map(stage).collect(),
                sink: usize::from(if outputs == Outputs::ClampedPair {
                    term.rising
                } else {
                    term.coefficient < 0.0
                }),
                // Equal excitation and inhibition F give q = F/(r + F), so the potential is F/r.
                raising: 0.5,
            }
        };
        let sink = |name, polarity, steady: f64| Sink {
            name,
            polarity,
            rate: scale,
            raising: steady,
            lowering: steady,
        };
        let clamped = |name| sink(name, Polarity::Positive, 0.0);
        let (sinks, offset) = match outputs {
            Outputs::Bipolar => {
                let plus = sink("out_plus", Polarity::Positive, self.constant.max(0.0));
                (vec![plus, sink("out_minus", Polarity::Negative, (-self.constant).max(0.0))], 0.0)
            }
            Outputs::Clamped => (vec![clamped("out")], self.constant),
            Outputs::ClampedPair => (vec![clamped("out_falling"), clamped("out_rising")], self.constant),
        };
        let chains = self.terms.iter().filter(|term| term.coefficient != 0.0).map(chain).collect();
        Design { chains, sinks, input_load: load, offset, scale }
    }
}
