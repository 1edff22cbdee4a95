//! The equilibrium polynomial over the inputs (Theorem 2.1 and Definition 2.3).
//!
//! Its coefficients are rational functions of the input ratios. Eliminating the unknowns symbolically would
//! leave spurious factors, so they are interpolated instead from exact equilibria at rational inputs.
//!
//! The net is solved at *probes*: inputs that are spread over many orders of magnitude. An equilibrium that
//! no known factor explains is followed to inputs near its probe. There its minimal polynomial keeps one
//! form, whose coefficients give a new irreducible factor. A factor is therefore missed only if its
//! equilibria exist at none of the probes.

use super::budget::{Budget, MAX_DEGREE, MAX_SUMS, Refusal};
use super::equilibria::equilibria;
use super::field::Field;
use super::interpolation::{EXTRA_SAMPLES, Sample, Unknown, degrees, interpolate, monomials};
use super::polynomial::Polynomial;
use super::probe::{NEARBY, Probe, scrambled};
use super::rational_function::{RationalFunction, power_formula};
use super::upstream::Upstream;
use crate::eisman::Equations;
use dashu_ratio::RBig;
use spikewalk_model::eisman::{Network, Source};
use std::collections::BTreeSet;

/// The work allowed, as a multiple of that for the polynomial at one set of inputs: some seconds.
const BUDGETS: usize = 6;
/// The number of probes.
const PROBES: u64 = 64;

/// A neuron's equilibrium polynomial, with the inputs' ratios as variables. It displays as a formula that
/// is monic in `x` and writes an input as `ratio(NAME)`. Several irreducible factors are shown as a product.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SymbolicPolynomial {
    /// How the formula writes each variable.
    variables: Vec<String>,
    /// The coefficients of each factor, from the constant up to the leading 1, which is left out.
    factors: Vec<Vec<RationalFunction>>,
}

impl SymbolicPolynomial {
    /// `None` if no isolated equilibrium has a finite ratio.
    ///
    /// # Errors
    /// A [`Refusal`] if the net or its polynomial is too large.
    pub fn of(net: &Network, neuron: u32) -> Result<Option<Self>, Refusal> {
        let upstream = Upstream::of(net, neuron, |input| input)?;
        let parts = upstream.net.parts();
        let read = |source| if let Source::Input(input) = source { Some(input as usize) } else { None };
        let inputs =
            Vec::from_iter(parts.axons.iter().filter_map(|axon| read(axon.from)).collect::<BTreeSet<_>>());
        let solver = Solver {
            equations: Equations::within(&upstream.net, MAX_SUMS).map_err(|_| Refusal::Sums)?,
            upstream: &upstream,
            inputs: &inputs,
            budget: Budget::times(BUDGETS),
        };
        let variables = inputs.iter().map(|&input| reading(&parts.input_names[input])).collect();
        let mut found = Self { variables, factors: Vec::new() };

        let own = Probe::near(inputs.iter().map(|&input| parts.inputs[input]));
        let others =
            (0..if inputs.is_empty() { 0 } else { PROBES }).map(|index| Probe::nth(index, inputs.len()));
        let mut unexplained = Vec::new();
        for probe in others.chain([own]) {
            let point = probe.moved(|_| 0);
            for branch in solver.branches(&point)? {
                if found.explains(&branch, &point) {
                    continue;
                }
                match solver.factor(&probe, &branch)? {
                    Some(factor) if !found.factors.contains(&factor) => found.factors.push(factor),
                    // The probe lies where this equilibrium meets another. Another probe may still find it.
                    _ => unexplained.push((branch, point.clone())),
                }
            }
        }
        if !unexplained.iter().all(|(branch, point)| found.explains(branch, point)) {
            return Err(Refusal::Tracking);
        }
        found.factors.sort_by_key(|factor| (factor.len(), factor[0].numerator.len()));
        Ok((!found.factors.is_empty()).then_some(found))
    }

    /// Whether an equilibrium at these inputs is a root of one of the factors.
    fn explains(&self, branch: &Branch, point: &[RBig]) -> bool {
        self.factors.iter().any(|factor| {
            let coefficients =
                factor.iter().map(|coefficient| coefficient.at(point)).chain([Some(RBig::ONE)]);
            let polynomial = coefficients.collect::<Option<Vec<_>>>().map(Polynomial::from_coefficients);
            polynomial.is_some_and(|polynomial| polynomial.div_rem(&branch.minimal).1.is_zero())
        })
    }

    fn factor_formula(&self, factor: &[RationalFunction]) -> String {
        let mut text = power_formula("x", factor.len());
        for (power, coefficient) in factor.iter().enumerate().rev() {
            let Some((is_negative, size)) = coefficient.formula(&self.variables) else { continue };
            text += if is_negative { " - " } else { " + " };
            text += &match power {
                0 => size,
                _ if size == "1" => power_formula("x", power),
                _ => format!("{size}*{}", power_formula("x", power)),
            };
        }
        text
    }
}

impl std::fmt::Display for SymbolicPolynomial {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let bracketed =
            |text: String| if self.factors.len() == 1 || text == "x" { text } else { format!("({text})") };
        let factors: Vec<_> =
            self.factors.iter().map(|factor| bracketed(self.factor_formula(factor))).collect();
        f.write_str(&factors.join("*"))
    }
}

impl serde::Serialize for SymbolicPolynomial {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// An input's ratio in the syntax of a formula, with its name in quotes if that could be misread.
fn reading(name: &str) -> String {
    let is_plain = !name.contains(['(', ')', '\'', '"']) && name.trim() == name;
    let quote = if is_plain {
        ""
    } else if name.contains('\'') {
        "\""
    } else {
        "'"
    };
    format!("ratio({quote}{name}{quote})")
}

/// The neuron's ratio at one equilibrium.
struct Branch {
    minimal: Polynomial,
    ratio: f64,
}

/// A point, and the coefficients of a branch's minimal polynomial there.
type Record = (Vec<RBig>, Vec<RBig>);

fn samples_of(records: &[Record], power: usize) -> Vec<Sample<'_>> {
    records.iter().map(|(point, coefficients)| (&point[..], &coefficients[power])).collect()
}

/// Solves a net at any inputs.
struct Solver<'a> {
    upstream: &'a Upstream,
    equations: Equations<'a>,
    /// The inputs that the net reads. They are the variables, in this order.
    inputs: &'a [usize],
    budget: Budget,
}

impl Solver<'_> {
    /// The isolated equilibria with a finite ratio, when the variables have these values.
    fn branches(&self, point: &[RBig]) -> Result<Vec<Branch>, Refusal> {
        let (budget, net) = (&self.budget, &self.upstream.net);
        budget.spend(20_000 * net.units().len() + 200 * net.parts().inputs.len())?;
        let mut frequencies = vec![RBig::ZERO; net.parts().inputs.len()];
        self.inputs
            .iter()
            .zip(point)
            .for_each(|(&input, ratio)| frequencies[input] = ratio / (ratio + RBig::ONE));
        let mut branches = Vec::new();
        for mut equilibrium in equilibria(&self.equations, &frequencies, self.upstream.unit, budget)?.0 {
            let field = Field { minimal: equilibrium.generator.minimal(), budget };
            let Some(ratio) = self.upstream.ratio(&equilibrium.exact, field)? else { continue };
            let minimal = field.minimal_of(&ratio)?;
            branches.push(Branch {
                minimal,
                ratio: equilibrium.generator.approximate(&ratio, budget)?.to_f64().value(),
            });
        }
        Ok(branches)
    }

    /// The coefficients of a branch's polynomial at a nearby point; `None` if the branch is not there.
    fn follow(&self, branch: &Branch, point: &[RBig]) -> Result<Option<Vec<RBig>>, Refusal> {
        let distance = |other: &Branch| {
            (other.ratio - branch.ratio).abs() / (other.ratio + branch.ratio + f64::MIN_POSITIVE)
        };
        let nearest = self.branches(point)?.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let same = nearest.filter(|nearest| nearest.minimal.degree() == branch.minimal.degree());
        Ok(same.map(|same| same.minimal.coefficients().collect()))
    }

    /// The irreducible factor that has this branch as a root; `None` if the branch cannot be followed.
    fn factor(&self, probe: &Probe, branch: &Branch) -> Result<Option<Vec<RationalFunction>>, Refusal> {
        // The degrees along each axis, and the total degrees along an oblique line, bound the monomials.
        let count = self.inputs.len();
        let axes = (0..count).map(|axis| (0..count).map(|variable| u64::from(variable == axis)).collect());
        let oblique = (0..count as u64).map(|variable| 1 + scrambled([3, 0, variable]) % 60).collect();
        let mut lines = Vec::new();
        for direction in axes.chain([oblique]).collect::<Vec<Vec<_>>>() {
            let Some(degrees) = self.degrees_along(&direction, probe, branch)? else { return Ok(None) };
            lines.push(degrees);
        }

        let (mut records, mut factor) = (Vec::new(), Vec::new());
        let mut attempt = 0;
        for power in 0..branch.minimal.degree() {
            let mut unknowns = Vec::new();
            for side in [0, 1] {
                let bounds: Vec<_> = lines.iter().map(|line| line[power][side]).collect();
                let own = monomials(&bounds[..count], bounds[count])?.into_iter();
                unknowns.extend(own.map(|exponents| Unknown { exponents, in_denominator: side == 1 }));
            }
            while records.len() < unknowns.len() + EXTRA_SAMPLES {
                attempt += 1;
                if attempt > 2 * records.len() as u64 + 8 {
                    return Ok(None);
                }
                let point = probe.moved(|variable| scrambled([4, attempt, variable as u64]) % NEARBY);
                if let Some(coefficients) = self.follow(branch, &point)? {
                    records.push((point, coefficients));
                }
            }
            let Some(function) = interpolate(unknowns, &samples_of(&records, power), &self.budget)? else {
                return Ok(None);
            };
            factor.push(function);
        }
        Ok(Some(factor))
    }

    /// For each coefficient of the branch's polynomial, the degrees of its numerator and its denominator
    /// on the line through the probe in this direction.
    fn degrees_along(
        &self,
        direction: &[u64],
        probe: &Probe,
        branch: &Branch,
    ) -> Result<Option<Vec<[usize; 2]>>, Refusal> {
        let mut records: Vec<Record> = Vec::new();
        for step in 0..(2 * MAX_DEGREE + 2 + EXTRA_SAMPLES) as u64 {
            let point = probe.moved(|variable| step * direction[variable]);
            let Some(coefficients) = self.follow(branch, &point)? else { return Ok(None) };
            records.push((vec![RBig::from(step)], coefficients));
            if records.len() >= 2 + EXTRA_SAMPLES {
                let each = (0..branch.minimal.degree())
                    .map(|power| degrees(&samples_of(&records, power), &self.budget));
                if let Some(found) = each.collect::<Result<Option<Vec<_>>, _>>()? {
                    return Ok(Some(found));
                }
            }
        }
        Err(Refusal::Degree)
    }
}
