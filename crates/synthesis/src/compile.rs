//! Compiles formulas, and roots of polynomials, into Eisman nets that settle on their value.
//!
//! A formula (`ratio`, `frequency`) or a root (`root`) becomes a `circuit` of arithmetic gates, and each gate
//! becomes a few neurons (`gates`, `constant`). The finished net is solved from its default initial state,
//! and is returned only if it settles on the right value and is stable there.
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
mod contraction;
mod error;
mod frequency;
mod gates;
mod limits;
mod polynomial;
mod ratio;
mod reading;
mod root;
mod surd;
mod term;
#[cfg(test)]
mod tests;
mod wiring;

pub use error::Error;
pub use reading::Reading;
pub use wiring::RESULT;

use circuit::{Circuit, Wire};
use root::RootBuilder;
use serde::Serialize;
use spikewalk_analytic::algebra::SteadyRatios;
use spikewalk_analytic::eisman::{Equations, Fate};
use spikewalk_analytic::structure::{Bounds, Feedback, Graph};
use spikewalk_model::{Network, eisman};
use spikewalk_scenario::{Document, Scenario, round};
use term::Term;

/// How closely, in relative terms, the solved net must give the value.
const TOLERANCE: f64 = 1e-6;

/// A compiled net. Unless it comes from [`theorem_2_17`], it has been checked to settle on its value.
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
    /// The time, in memories, in which its slowest disturbance shrinks by a factor of e. It is infinite if
    /// the net does not settle on the value from its default start.
    pub settling_time: f64,
    /// For a root: how its rank compares with the paper's bounds, or how the paper's net behaves.
    pub notes: Vec<String>,
}

/// Builds a net that computes a formula. Its rank is 2 or less, unless the formula has roots other than
/// square roots.
///
/// # Errors
/// If the text is no formula, or asks for something that no net can compute.
pub fn formula(text: &str, reading: Reading) -> Result<Compiled, Error> {
    let (formula, mut circuit) = (error::parsed(text, 0..text.len())?, Circuit::default());
    let output = match reading {
        Reading::Ratio => circuit.term(&formula).and_then(|term| circuit.output(&term)),
        Reading::Frequency => circuit.frequency(&formula),
    };
    Candidate::new(&circuit, output?, reading, &format!("settles on {text}"))?.checked()
}

/// Builds a net that settles on the positive root of a polynomial nearest to `near`, which may be left
/// out if there is only one.
///
/// The rank is 2 for a root that can be written with square roots (Theorem 2.12), and is never above the
/// root's degree (Theorem 2.17 allows twice that).
///
/// # Errors
/// If the text is no polynomial in one variable, or does not single out a positive root.
pub fn root(text: &str, near: Option<f64>) -> Result<Compiled, Error> {
    let (value, number) = root::choose(root::positive_roots(&polynomial::parse(text)?)?, near)?;
    let (degree, claim) = (number.minimal().degree(), format!("settles on {value:.6}, a root of {text}"));
    let mut builder = RootBuilder::default();
    let mut compiled = match Candidate::of_term(&claim, |circuit| builder.build(circuit, number.clone()))
        .and_then(Candidate::checked)
    {
        // The numbers under the square roots can be far more extreme than the root itself.
        Err(Error::Unsettled | Error::Range | Error::Gates) if degree > 1 => {
            builder.gave_up = true;
            Candidate::of_term(&claim, |circuit| circuit.contraction(number))?.checked()?
        }
        other => other?,
    };
    compiled.notes.push(rank_note(compiled.rank.high, degree, builder.gave_up));
    Ok(compiled)
}

/// Compares the rank that was reached for a root of this degree with the paper's bounds.
fn rank_note(rank: usize, degree: usize, gave_up: bool) -> String {
    // The degree of a number that is built from square roots is a power of 2.
    let is_undecided = gave_up && degree.is_power_of_two();
    let allowed = format!("Theorem 2.17 allows {} for a root of degree {degree}", 2 * degree);
    match rank {
        ..=1 => "the root is rational, so rank 1 is enough (Corollary 2.10)".into(),
        2 => "the root is built from square roots, and rank 2 is the least possible (Theorems 2.8 and 2.12)"
            .into(),
        _ if is_undecided => {
            format!(
                "rank {rank} was reached, as no net of square roots was found within the limits; {allowed}"
            )
        }
        3 => {
            "the root is not built from square roots, so rank 3 is the least possible (Corollary 2.15)".into()
        }
        _ => format!("rank {rank} was reached; this root needs at least 3 (Corollary 2.15), and {allowed}"),
    }
}

/// Builds the net of the paper's Theorem 2.17 (Figure 12), which has every positive root of a polynomial as
/// an equilibrium, stable or not. The value is the root nearest to `near`. Without that, it is the root on
/// which the net settles, or else the smallest. The notes say how the net behaves at each root.
///
/// # Errors
/// If the text is no polynomial in one variable, or has no positive root.
pub fn theorem_2_17(text: &str, near: Option<f64>) -> Result<Compiled, Error> {
    let polynomial = polynomial::parse(text)?;
    let roots = root::positive_roots(&polynomial)?;
    let values: Vec<_> = roots.iter().map(|root| root.0).collect();
    let chosen = near.map(|_| root::choose(roots, near)).transpose()?.map(|root| root.0);
    let claim = format!("has an equilibrium at each positive root of {text}, by Eisman's Theorem 2.17");
    let Candidate { mut compiled, net, end } =
        Candidate::of_term(&claim, |circuit| circuit.theorem_2_17(&polynomial, values[0]))?;

    let reached = end.and_then(|end| values.iter().copied().find(|&root| end.is_at(root)));
    compiled.value = chosen.or(reached).unwrap_or(values[0]);
    compiled.settling_time =
        end.filter(|end| end.is_at(compiled.value)).map_or(f64::INFINITY, |end| end.settling_time);
    // The exact algebra may refuse a large net. The last note still says what happens then.
    let exact = SteadyRatios::at_inputs(&net, compiled.neurons as u32 - 1).map(|exact| exact.roots);
    for root in exact.unwrap_or_default().into_iter().filter(|root| root.ratio > 0.0) {
        let note = |stability| format!("the equilibrium at ratio {} is {stability}", round(root.ratio, 10));
        compiled.notes.extend(root.stability.map(|stability| note(stability.name())));
    }
    compiled.notes.push(match reached {
        Some(root) => format!("from its default start the net settles on {}", round(root, 10)),
        None => "from its default start the net settles on none of the roots".into(),
    });
    Ok(compiled)
}

/// Where a net settles from its default start.
#[derive(Clone, Copy)]
struct End {
    /// The ratio of the last neuron.
    ratio: f64,
    settling_time: f64,
}

impl End {
    fn is_at(self, wanted: f64) -> bool {
        self.ratio == wanted || (self.ratio / wanted - 1.0).abs() < TOLERANCE
    }
}

/// A net that has been solved, but not yet compared with its value.
struct Candidate {
    compiled: Compiled,
    net: eisman::Network,
    /// The stable equilibrium that it reaches, if there is one.
    end: Option<End>,
}

impl Candidate {
    /// The net of the ratio that `build` adds to an empty circuit.
    fn of_term(claim: &str, build: impl FnOnce(&mut Circuit) -> Result<Term, Error>) -> Result<Self, Error> {
        let mut circuit = Circuit::default();
        let output = build(&mut circuit).and_then(|term| circuit.output(&term))?;
        Self::new(&circuit, output, Reading::Ratio, claim)
    }

    /// `claim` completes the opening comment's sentence "The ratio of `result` …".
    fn new(circuit: &Circuit, output: Wire, quantity: Reading, claim: &str) -> Result<Self, Error> {
        let mut document = gates::document(circuit, output, quantity);
        let claim = claim.split_whitespace().collect::<Vec<_>>().join(" ");
        let legend = "In the comments below, [name] is that input's or neuron's own ratio or frequency.";
        document.comment = format!("The {} of `{RESULT}` {claim}.\n{legend}", quantity.name());
        let instance = Scenario::from_document(document.clone())?.build(&[])?;
        let Network::Eisman(net) = instance.network else { unreachable!("the document's model is Eisman's") };
        let neurons = net.names().len();
        let end = match Equations::new(&net).and_then(|equations| equations.fate(&|| false)) {
            Ok(Fate::Settles(end)) if end.growth() < 0.0 => Some(End {
                ratio: end.ratio(neurons - 1).unwrap_or(f64::INFINITY),
                settling_time: -1.0 / end.growth(),
            }),
            _ => None,
        };
        let wanted = circuit.ratio(output);
        let compiled = Compiled {
            document,
            quantity,
            value: quantity.of(wanted),
            variables: circuit.variables().map(String::from).collect(),
            neurons,
            axons: net.parts().axons.len(),
            rank: Feedback::of(&Graph::of_units(&net).sections()).rank,
            settling_time: end.filter(|end| end.is_at(wanted)).map_or(f64::INFINITY, |end| end.settling_time),
            notes: Vec::new(),
        };
        Ok(Self { compiled, net, end })
    }

    /// The net, provided that it settles on its value.
    fn checked(self) -> Result<Compiled, Error> {
        if self.compiled.settling_time.is_finite() { Ok(self.compiled) } else { Err(Error::Unsettled) }
    }
}
