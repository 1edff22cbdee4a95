//! The theory's side of a study.

use crate::rows::Subject;
use crate::{Mark, Outcome, Rows, Theory};
use spikewalk_model::Output;

/// What a theory says about a net.
pub(crate) struct Prediction {
    pub(crate) theory: Theory,
    /// The value of each reading, in the order of the rows: by time, neuron and quantity. NaN where
    /// there is none.
    pub(crate) values: Vec<f64>,
    /// Places in `values` that are special.
    pub(crate) marks: Vec<(usize, Mark)>,
    /// Values claimed for the outputs, by time and output. Without them, the outputs are computed
    /// from the readings.
    pub(crate) outputs: Option<Vec<f64>>,
    /// Whether it also claims that the potentials are geometric and independent.
    pub(crate) product_law: bool,
    pub(crate) notes: Vec<String>,
    /// Why no simulation could confirm or refute it, such as a net without a steady state.
    pub(crate) doubt: Option<String>,
    pub(crate) excuse: Option<Excuse>,
}

/// Finds in rows that differ a reason why the theory may still be true, such as another equilibrium.
type Excuse = Box<dyn Fn(&Rows) -> Option<String> + Send + Sync>;

impl Prediction {
    pub(crate) fn new(theory: Theory, values: Vec<f64>) -> Self {
        Self {
            theory,
            values,
            marks: Vec::new(),
            outputs: None,
            product_law: false,
            notes: Vec::new(),
            doubt: None,
            excuse: None,
        }
    }

    /// Fills in the `theory` column.
    pub(super) fn enter(&self, outputs: &[Output], outcome: &mut Outcome) {
        let (index, cells) = (&outcome.results.index, &mut outcome.results.cells);
        let (readings, width) = (index.readings(), index.width());
        for (row, cells) in cells.iter_mut().enumerate() {
            let values = &self.values[row / width * readings..][..readings];
            cells.theory = match (index.subject(row), &self.outputs) {
                (Subject::Neuron(_), _) => values[row % width],
                (Subject::Output(output), Some(claims)) => claims[row / width * outputs.len() + output],
                (Subject::Output(output), None) => {
                    let value = outputs[output].value(|reading| Some(values[index.position(reading)?]));
                    cells.mark = value.is_none().then_some(Mark::Undefined);
                    value.unwrap_or(f64::NAN)
                }
            };
        }
        for &(at, mark) in &self.marks {
            cells[at / readings * width + at % readings].mark = Some(mark);
        }
        outcome.theory = Some(self.theory.clone());
        outcome.notes.extend(self.notes.iter().chain(&self.doubt).cloned());
    }
}
