//! What a theory states about one reading, and what follows from that for sets of neurons and outputs.

use crate::{Mark, Quantity};
use spikewalk_model::{Aggregate, Output, Reading, Sets, formula::Inexact};

/// What a theory states about one reading.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stated {
    /// The value, with its absolute numerical error. The value is NaN if there is none.
    pub(crate) number: Inexact,
    /// Why there is no value, if that is known.
    pub(crate) mark: Option<Mark>,
    /// Whether the theory behind it is only an approximation for this net.
    pub(crate) is_approximate: bool,
}

impl Stated {
    /// The theory says nothing.
    pub(crate) const NOTHING: Self = Self::exact(f64::NAN, 0.0);

    /// A value of an exact theory, with its relative numerical error.
    pub(crate) const fn exact(value: f64, error: f64) -> Self {
        let error = if value.is_nan() { 0.0 } else { error * value.abs() };
        Self { number: Inexact { value, error }, mark: None, is_approximate: false }
    }

    /// The theory says that there is no value, for this reason.
    pub(crate) fn lacking(mark: Mark) -> Self {
        Self { mark: Some(mark), ..Self::NOTHING }
    }

    /// The statement on a reading of a neuron or a set. `read` is asked only for the [parts](Sets::parts).
    pub(super) fn of(reading: Reading, sets: &Sets, read: &dyn Fn(Reading) -> Self) -> Self {
        let Some(Aggregate { members, weight }) = sets.aggregate(reading) else { return read(reading) };
        let each = |quantity| members.iter().map(move |&neuron| read(Reading { quantity, neuron }));
        if reading.quantity != Quantity::Loss {
            return Self::sum(each(reading.quantity)).times(Self::exact(weight, 0.0));
        }
        let losses = Self::sum(each(Quantity::Loss));
        if losses.number.value == 0.0 {
            return losses;
        }
        let lost = each(Quantity::Loss).zip(each(Quantity::ArrivalRate)).map(|(share, all)| share.times(all));
        Self::sum(lost).times(Self::sum(each(Quantity::ArrivalRate)).reciprocal())
    }

    /// The statement on an output, given those on its readings.
    pub(super) fn of_output(output: &Output, read: &dyn Fn(Reading) -> Self) -> Self {
        let Inexact { value, error } = output.formula.evaluate_inexact(&|&reading| read(reading).number);
        Self {
            number: Inexact {
                value: if value.is_finite() && error.is_finite() { value } else { f64::NAN },
                error,
            },
            mark: (!value.is_finite() && error.is_finite()).then_some(Mark::Undefined),
            is_approximate: output.readings().into_iter().any(|reading| read(reading).is_approximate),
        }
    }

    /// A number that follows from two statements.
    fn with(self, other: Self, value: f64, error: f64) -> Self {
        Self {
            number: Inexact { value, error: if value.is_nan() { 0.0 } else { error } },
            mark: self.mark.or(other.mark),
            is_approximate: self.is_approximate || other.is_approximate,
        }
    }

    fn sum(terms: impl Iterator<Item = Self>) -> Self {
        terms.fold(Self::exact(0.0, 0.0), |sum, term| {
            sum.with(term, sum.number.value + term.number.value, sum.number.error + term.number.error)
        })
    }

    fn times(self, other: Self) -> Self {
        let (a, b) = (self.number, other.number);
        self.with(other, a.value * b.value, a.error * b.value.abs() + b.error * a.value.abs())
    }

    fn reciprocal(self) -> Self {
        let Inexact { value, error } = self.number;
        self.with(self, value.recip(), error / (value * value))
    }
}
