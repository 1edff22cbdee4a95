//! Compiles formulas, and roots of polynomials, into Eisman nets that settle on their value.
//!
//! A formula becomes a circuit of gates, and each gate a few neurons. The finished net is solved from
//! its default start, and is handed out only if it settles, stably, on the formula's value.
//!
//! ```
//! use spikewalk_synthesis::compile;
//!
//! let golden = compile::formula("(1 + sqrt(5))/2", compile::Reading::Ratio)?;
//! assert!((golden.value - 1.618034).abs() < 1e-6);
//! assert_eq!(golden.rank.exact(), Some(2));
//! # Ok::<(), compile::Error>(())
//! ```

mod circuit;
mod constant;
mod error;
mod frequency;
mod ratio;
mod root;
mod surd;
mod term;
#[cfg(test)]
mod tests;
mod wiring;

pub use error::Error;

use circuit::{Circuit, Wire};
use serde::Serialize;
use spikewalk_analytic::eisman::{Equations, Fate};
use spikewalk_analytic::structure::{Bounds, Feedback, Graph};
use spikewalk_model::Network;
use spikewalk_scenario::{Document, Scenario};

/// The name of the last neuron, which carries the value.
pub const RESULT: &str = "result";
/// How closely, in relative terms, the solved net must give the value.
const TOLERANCE: f64 = 1e-6;

/// What the numbers of a formula stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reading {
    /// Ones per zero. Each variable is 1 by default.
    Ratio,
    /// The share of ones. Each variable is 1/2 by default.
    Frequency,
}

impl Reading {
    /// The key of an input in a scenario, and the quantity in a result.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ratio => "ratio",
            Self::Frequency => "frequency",
        }
    }

    fn of(self, ratio: f64) -> f64 {
        match self {
            Self::Ratio => ratio,
            Self::Frequency => 1.0 / (1.0 + 1.0 / ratio),
        }
    }
}

/// A net that has been checked to settle on its value.
#[derive(Debug, Clone, Serialize)]
pub struct Compiled {
    /// The scenario, with a comment on each neuron.
    #[serde(skip)]
    pub document: Document,
    /// The quantity of the last neuron that is the value.
    pub quantity: Reading,
    /// The value, with each variable at its default.
    pub value: f64,
    /// The variables, which are the scenario's parameters.
    pub variables: Vec<String>,
    /// How many neurons it has.
    pub neurons: usize,
    /// How many axons it has.
    pub axons: usize,
    /// Its circular-feedback rank.
    pub rank: Bounds,
    /// The time, in memories, in which its slowest disturbance shrinks by a factor of e.
    pub settling_time: f64,
}

/// Builds a net of rank 2 or less that computes a formula.
///
/// # Errors
/// If the text is no formula, or asks for something that no net can compute.
pub fn formula(text: &str, reading: Reading) -> Result<Compiled, Error> {
    let (formula, mut circuit) = (error::parsed(text, 0..text.len())?, Circuit::default());
    let output = match reading {
        Reading::Ratio => circuit.term(&formula).and_then(|term| circuit.output(&term)),
        Reading::Frequency => circuit.frequency(&formula),
    };
    finish(&circuit, output?, reading, text)
}

/// Builds a net that settles on the positive root of a polynomial nearest to `near`, which may be left
/// out if there is only one. The rank is at most the root's degree (Theorem 2.17 allows twice that).
///
/// # Errors
/// If the text is no polynomial in one variable, or does not single out a positive root.
pub fn root(text: &str, near: Option<f64>) -> Result<Compiled, Error> {
    let mut circuit = Circuit::default();
    let term = circuit.root(&root::parse(text)?, near)?;
    let output = circuit.output(&term)?;
    finish(&circuit, output, Reading::Ratio, &format!("{:.6}, a root of {text}", circuit.ratio(output)))
}

fn finish(circuit: &Circuit, output: Wire, quantity: Reading, subject: &str) -> Result<Compiled, Error> {
    let (mut document, wanted) = (wiring::document(circuit, output, quantity), circuit.ratio(output));
    let subject = subject.split_whitespace().collect::<Vec<_>>().join(" ");
    let legend = "In the comments below, [name] is that input's or neuron's own ratio or frequency.";
    document.comment = format!("The {} of `{RESULT}` settles on {subject}.\n{legend}", quantity.name());
    let instance = Scenario::from_document(document.clone())?.build(&[])?;
    let Network::Eisman(net) = instance.network else { unreachable!("the document's model is Eisman's") };
    let (neurons, axons) = (net.names().len(), net.parts().axons.len());
    let gives = |found: f64| found == wanted || (found / wanted - 1.0).abs() < TOLERANCE;
    let growth = match Equations::new(&net).and_then(|equations| equations.fate(&|| false)) {
        Ok(Fate::Settles(end)) if gives(end.ratio(neurons - 1).unwrap_or(f64::INFINITY)) => end.growth(),
        _ => 0.0,
    };
    if growth >= 0.0 {
        return Err(Error::Unsettled);
    }
    Ok(Compiled {
        document,
        quantity,
        value: quantity.of(wanted),
        variables: circuit.variables().map(String::from).collect(),
        neurons,
        axons,
        rank: Feedback::of(&Graph::of_units(&net).sections()).rank,
        settling_time: -1.0 / growth,
    })
}
