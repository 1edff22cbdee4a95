//! The theory's side of a study.

mod accuracy;
mod expectation;

pub use expectation::Expectation;

use crate::rows::{Index, Place, Subject};
use crate::{Doubt, Mark, Theory};
use spikewalk_model::{Output, formula::Inexact};

/// What a theory says about a net.
pub(crate) struct Prediction {
    pub(crate) theory: Theory,
    /// The value of each row, in the order of the [`Index`]. NaN where there is none.
    pub(crate) values: Vec<f64>,
    /// The absolute numerical error of each value; empty for a user's own theory, which is taken as given.
    pub(crate) errors: Vec<f64>,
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
        let (errors, marks, notes, alternatives) = Default::default();
        Self { theory, values, errors, marks, product_law: false, notes, doubt: None, alternatives }
    }

    /// A prediction of the neurons' rows, each a value with its relative error.
    pub(crate) fn of_neurons(theory: Theory, rows: impl Iterator<Item = Option<(f64, f64)>>) -> Self {
        let row = |row: Option<(f64, f64)>| {
            row.map_or((f64::NAN, 0.0), |(value, error)| (value, error * value.abs()))
        };
        let (values, errors) = rows.map(row).unzip();
        Self { errors, ..Self::new(theory, values) }
    }

    /// A row's value with its absolute error.
    pub(crate) fn inexact(&self, row: usize) -> Inexact {
        Inexact { value: self.values[row], error: self.errors.get(row).copied().unwrap_or(0.0) }
    }

    /// A row's value as it is reported, without any digits that are noise.
    pub(crate) fn shown(&self, row: usize) -> f64 {
        let number = self.inexact(row);
        if accuracy::is_imprecise(number) { accuracy::known_digits(number) } else { number.value }
    }

    /// Completes a prediction whose `values` so far hold only the neurons' rows: computes each declared
    /// output from them, and marks the rows that are imprecise.
    pub(crate) fn with_outputs(mut self, outputs: &[Output], index: &Index) -> Self {
        if !outputs.is_empty() {
            self.compute_outputs(outputs, index);
        }
        let imprecise: Vec<usize> =
            (0..self.values.len()).filter(|&row| accuracy::is_imprecise(self.inexact(row))).collect();
        if let [first, others @ ..] = &imprecise[..] {
            let (name, quantity) = index.label(*first);
            self.notes.push(accuracy::note(
                &format!("{quantity}({name})"),
                self.inexact(*first),
                others.len(),
            ));
        }
        self.marks.extend(imprecise.into_iter().map(|row| (index.place(row), Mark::Imprecise)));
        self
    }

    fn compute_outputs(&mut self, outputs: &[Output], index: &Index) {
        let (mut values, mut errors) = (Vec::with_capacity(index.len()), Vec::with_capacity(index.len()));
        for (instant, first) in (0..self.values.len()).step_by(index.readings()).enumerate() {
            values.extend(&self.values[first..][..index.readings()]);
            errors.extend(&self.errors[first..][..index.readings()]);
            for (at, output) in outputs.iter().enumerate() {
                let missing = Inexact { value: f64::NAN, error: 0.0 };
                let read =
                    |&reading: &_| index.position(reading).map_or(missing, |row| self.inexact(first + row));
                let Inexact { value, error } = output.formula.evaluate_inexact(&read);
                if !value.is_finite() && error.is_finite() {
                    self.marks.push((Place { instant, subject: Subject::Output(at) }, Mark::Undefined));
                }
                values.push(if value.is_finite() && error.is_finite() { value } else { f64::NAN });
                errors.push(error);
            }
        }
        (self.values, self.errors) = (values, errors);
    }
}
