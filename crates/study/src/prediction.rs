//! The theory's side of a study.

mod expectation;

pub use expectation::Expectation;

use crate::rows::{Index, Place, Subject};
use crate::{Doubt, Mark, Theory};
use spikewalk_model::Output;

/// What a theory says about a net.
pub(crate) struct Prediction {
    pub(crate) theory: Theory,
    /// The value of each row, in the order of the [`Index`]. NaN where there is none.
    pub(crate) values: Vec<f64>,
    /// The rows that are special.
    pub(crate) marks: Vec<(Place, Mark)>,
    /// Whether it also claims that the potentials are geometric and independent.
    pub(crate) product_law: bool,
    pub(crate) notes: Vec<String>,
    /// Why no simulation could confirm or refute it, such as a net without a steady state.
    pub(crate) doubt: Option<Doubt>,
    /// Other ends that the net may come to by chance, with the theory still true.
    pub(crate) alternatives: Alternatives,
}

/// Where an Eisman net may end up, other than at the predicted equilibrium.
#[derive(Default)]
pub(crate) struct Alternatives {
    /// The other stable equilibria, each as the frequency of every neuron.
    pub(crate) equilibria: Vec<Vec<f64>>,
    /// Whether a neuron may freeze at frequency 0 or 1, because a finite memory stands in for the
    /// theory's endless one.
    pub(crate) may_freeze: bool,
}

impl Prediction {
    /// A prediction of every row.
    pub(crate) fn new(theory: Theory, values: Vec<f64>) -> Self {
        let (marks, notes, alternatives) = Default::default();
        Self { theory, values, marks, product_law: false, notes, doubt: None, alternatives }
    }

    /// Completes a prediction whose `values` so far hold only the neurons' rows, by computing each
    /// declared output from them.
    pub(crate) fn with_outputs(mut self, outputs: &[Output], index: &Index) -> Self {
        if outputs.is_empty() {
            return self;
        }
        let mut values = Vec::with_capacity(index.len());
        for (instant, readings) in self.values.chunks(index.readings()).enumerate() {
            values.extend(readings);
            for (at, output) in outputs.iter().enumerate() {
                let value = output.value(|reading| Some(readings[index.position(reading)?]));
                if value.is_none() {
                    self.marks.push((Place { instant, subject: Subject::Output(at) }, Mark::Undefined));
                }
                values.push(value.unwrap_or(f64::NAN));
            }
        }
        Self { values, ..self }
    }
}
