//! The theory's side of a study.

mod accuracy;
mod expectation;
mod stated;

pub use expectation::Expectation;
pub(crate) use stated::Stated;

use crate::rows::{Index, Place, Subject};
use crate::{Doubt, Mark, Theory};
use spikewalk_model::{Output, Reading, formula::Inexact};

/// The rows that a theory is asked for.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub(crate) index: &'a Index,
    pub(crate) outputs: &'a [Output],
}

/// What a theory says about a net.
pub(crate) struct Prediction {
    pub(crate) theory: Theory,
    /// The value of each row, in the order of the [`Index`]. NaN where there is none.
    pub(crate) values: Vec<f64>,
    /// The absolute numerical error of each value; empty for a user's own theory, which is taken as given.
    pub(crate) errors: Vec<f64>,
    /// The rows that are special.
    pub(crate) marks: Vec<(usize, Mark)>,
    /// The rows whose values are only approximations, rising.
    pub(crate) approximate: Vec<usize>,
    /// For each neuron and then each group, the ratio of its potential's law, where the theory claims that law to
    /// be geometric and independent of the other such potentials. NaN or no entry where it does not.
    pub(crate) geometric: Vec<f64>,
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
        let (errors, marks, approximate, geometric, notes, alternatives) = Default::default();
        Self { theory, values, errors, marks, approximate, geometric, notes, doubt: None, alternatives }
    }

    /// The prediction of a theory that `states` each reading at each instant. It is asked only for the
    /// [parts](spikewalk_model::Sets::parts) of the readings: the rows of sets and outputs follow from those.
    pub(crate) fn tabulate(
        theory: Theory,
        wanted: Wanted,
        states: &dyn Fn(usize, Reading) -> Stated,
    ) -> Self {
        let (Wanted { index, outputs }, mut prediction) = (wanted, Self::new(theory, Vec::new()));
        for row in 0..index.len() {
            let Place { instant, subject } = index.place(row);
            let read = |reading| Stated::of(reading, &index.sets, &|part| states(instant, part));
            let Stated { number, mark, is_approximate } = match subject {
                Subject::Neuron(reading) => read(reading),
                Subject::Output(output) => Stated::of_output(&outputs[output], &read),
            };
            prediction.values.push(number.value);
            prediction.errors.push(number.error);
            prediction.marks.extend(mark.map(|mark| (row, mark)));
            prediction.approximate.extend(is_approximate.then_some(row));
        }
        prediction.mark_imprecise(index);
        prediction
    }

    pub(crate) fn is_approximate(&self, row: usize) -> bool {
        self.approximate.binary_search(&row).is_ok()
    }

    /// The ratio of the geometric law of a neuron's or a group's potential; NaN if none is claimed.
    pub(crate) fn geometric_ratio(&self, owner: usize) -> f64 {
        self.geometric.get(owner).copied().unwrap_or(f64::NAN)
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

    fn mark_imprecise(&mut self, index: &Index) {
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
        self.marks.extend(imprecise.into_iter().map(|row| (row, Mark::Imprecise)));
    }
}
