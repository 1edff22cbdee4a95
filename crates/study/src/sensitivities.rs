//! The derivative of each predicted result by each parameter.

use crate::prediction::Prediction;
use crate::text::listed;
use crate::threads::with_threads;
use crate::{
    Cell, Control, Error, Index, Instance, Mode, Outcome, Quantity, Scenario, Settings, Study, serialize_rows,
};
use rayon::prelude::*;
use serde::{Serialize, Serializer, ser::SerializeMap};
use spikewalk_analytic::gelenbe::{SteadyState, Traffic, predict, product_form};
use spikewalk_model::{Network, Output, Reading, gelenbe};
use spikewalk_scenario::Dependency;

/// The step in a parameter, as a share of its value. It is well above the rounding that a sum of
/// probabilities is forgiven, so that a step past a sum of 1 is refused and not scaled back.
const STEP: f64 = 1e-4;
/// The most results times parameters.
const MAX_ROWS: usize = 100_000_000;

/// A solved net, and how its results move with its parameters.
#[derive(Debug, Clone)]
pub struct Sensitivities {
    /// The results themselves.
    pub outcome: Outcome,
    /// Each parameter, with the derivative by it of each row of the outcome; NaN where there is none.
    pub derivatives: Vec<(String, Vec<f64>)>,
}

/// Solves a scenario at `overrides`, and differentiates every result by every parameter. Parameters
/// that are formulas follow those they depend on. Of the settings, `at`, `quantities` and `threads` count.
///
/// # Errors
/// The scenario has no parameters, or no theory covers it.
pub fn sensitivities(
    scenario: &Scenario,
    overrides: &[(String, f64)],
    settings: &Settings,
    control: Control,
) -> Result<Sensitivities, Error> {
    let instance = scenario.build(overrides)?;
    if instance.parameters.is_empty() {
        return Err(Error::unsupported(
            "there is nothing to differentiate by",
            "name a number under `[parameters]`",
        ));
    }
    let settings = settings.or(&instance.settings);
    let study = Study::new(Mode::Solve, &settings);
    with_threads(settings.threads, || {
        let mut outcome = study.evaluate(&instance, control)?;
        if outcome.results.len().saturating_mul(instance.parameters.len()) > MAX_ROWS {
            return Err(Error::limit(
                format!("there would be over {MAX_ROWS} derivatives"),
                "use fewer parameters",
            ));
        }
        let exact =
            has_tangent(&instance, &outcome.results.index).then(|| product_form_of(&instance)).flatten();
        // The outcome holds only the digits that are known, and differences need them all.
        let prediction = study.predict(&instance, &outcome.results.index, control)?;
        let point = Point { scenario, overrides, study, control, outcome: &outcome, prediction, exact };
        let slopes = point.by_every_parameter(&instance.parameters)?;
        let derivatives: Vec<_> =
            instance.parameters.iter().map(|(name, _)| name.clone()).zip(slopes).collect();
        let has_gap = |slopes: &[f64]| {
            outcome.results.iter().zip(slopes).any(|(row, d)| row.theory.is_some() && d.is_nan())
        };
        let gaps = listed(derivatives.iter().filter(|by| has_gap(&by.1)).map(|by| by.0.as_str()));
        outcome.notes.extend(gaps.map(|names| format!("some results jump or have a kink along {names}")));
        Ok(Sensitivities { outcome, derivatives })
    })
}

/// Whether every row follows from the neurons' q as in the textbook's net, so that the tangent of the traffic
/// equations gives its derivative. The others are differences of whole solutions.
fn has_tangent(instance: &Instance, index: &Index) -> bool {
    let is_plain = matches!(&instance.network, Network::Gelenbe(net) 
        if net.has_plain_firing() && !net.extensions().contains(gelenbe::Extension::SenderTriggers));
    let has_rows = |output: &Output| output.readings().into_iter().all(|read| index.position(read).is_some());
    is_plain
        && index.times.is_empty()
        && index.quantities == Quantity::GELENBE
        && index.owners.iter().copied().eq(0..index.names.len() as u32)
        && instance.outputs.iter().all(has_rows)
}

/// The equations and their solution, if the product form is exact.
fn product_form_of(instance: &Instance) -> Option<(Traffic<'_>, &gelenbe::Network, SteadyState)> {
    let Network::Gelenbe(net) = &instance.network else { return None };
    (predict(net).ok()?.is_product_form()).then_some((Traffic::new(net), net, product_form(net).ok()?))
}

/// The point at which to differentiate.
struct Point<'a> {
    scenario: &'a Scenario,
    overrides: &'a [(String, f64)],
    study: Study<'a>,
    control: Control<'a>,
    outcome: &'a Outcome,
    prediction: Prediction,
    exact: Option<(Traffic<'a>, &'a gelenbe::Network, SteadyState)>,
}

/// The derivatives by one parameter.
#[derive(Clone, Default)]
struct Slopes {
    /// That of each row; NaN where there is none.
    rows: Vec<f64>,
    /// Whether the parameter can move both ways, and no row has a jump or a kink.
    smooth: bool,
}

/// The second-order difference of the values at 0, 1 and 2 steps.
fn difference(at: f64, [one, two]: [f64; 2], step: f64) -> f64 {
    (2.0 * (one - at) - 0.5 * (two - at)) / step
}

impl Point<'_> {
    fn value(&self, row: usize) -> f64 {
        self.prediction.values[row]
    }

    /// The derivatives of every row by each of the `parameters`.
    ///
    /// Only a parameter that the net reads has to be moved. One that merely enters the formulas of others gets
    /// its derivatives from theirs, by the chain rule, so a long chain of parameters costs no more than its length.
    fn by_every_parameter(&self, parameters: &[(String, f64)]) -> Result<Vec<Vec<f64>>, Error> {
        let dependencies = self.scenario.dependencies(self.overrides)?;
        let by_moving = |parameter: usize| self.by_moving(&parameters[parameter].0, parameters[parameter].1);
        let read = dependencies.par_iter().filter(|dependency| dependency.read);
        let moved = read.map(|dependency| Ok((dependency.parameter, by_moving(dependency.parameter)?)));
        let mut found = vec![Slopes::default(); parameters.len()];
        for (parameter, slopes) in moved.collect::<Result<Vec<_>, Error>>()? {
            found[parameter] = slopes;
        }
        for Dependency { parameter, users, .. } in dependencies.iter().filter(|dependency| !dependency.read) {
            found[*parameter] =
                self.by_chain_rule(users, &found).map_or_else(|| by_moving(*parameter), Ok)?;
        }
        Ok(found.into_iter().map(|slopes| slopes.rows).collect())
    }

    /// The derivatives by a parameter that acts only through its `users`; `None` if the chain rule may fail.
    fn by_chain_rule(&self, users: &[(usize, f64)], found: &[Slopes]) -> Option<Slopes> {
        // Kinks along several users may cancel, and moving one user alone may not be allowed, as when they are
        // probabilities that sum to 1. Moving a lone user is the same as moving the parameter.
        let smooth = users.iter().all(|&(user, _)| found[user].smooth);
        let lone = matches!(users, [(_, factor)] if *factor != 0.0);
        if !(smooth || lone) || users.iter().any(|(_, factor)| !factor.is_finite()) {
            return None;
        }
        let mut rows: Vec<f64> =
            self.prediction.values.iter().map(|value| if value.is_nan() { f64::NAN } else { 0.0 }).collect();
        for &(user, factor) in users {
            rows.iter_mut().zip(&found[user].rows).for_each(|(sum, slope)| *sum += factor * slope);
        }
        Some(Slopes { rows, smooth })
    }

    /// The derivatives from both sides, where they agree; or from one, at the end of a range.
    fn by_moving(&self, name: &str, value: f64) -> Result<Slopes, Error> {
        let step = STEP * if value == 0.0 { 0.1 } else { value.abs() };
        let [above, below] = [step, -step].map(|step| self.one_sided(name, value, step));
        self.control.interrupt.check()?;
        let merge = |(row, (above, below)): (usize, (f64, f64))| {
            let noise = 10.0 * (self.prediction.errors[row] + 1e-13 * (1.0 + self.value(row).abs())) / step;
            let smooth = (above - below).abs() <= noise + 1e-3 * above.abs().max(below.abs());
            if smooth { above.midpoint(below) } else { f64::NAN }
        };
        let two_sided = above.is_some() && below.is_some();
        let mut slopes: Vec<f64> = match (above, below) {
            (Some(above), Some(below)) => above.into_iter().zip(below).enumerate().map(merge).collect(),
            (above, below) => above.or(below).unwrap_or_else(|| vec![f64::NAN; self.outcome.results.len()]),
        };
        let smooth = two_sided
            && slopes.iter().enumerate().all(|(row, slope)| !slope.is_nan() || self.value(row).is_nan());
        // Where a value is lost to rounding, so is a derivative that moves it by less than its error.
        for (row, slope) in slopes.iter_mut().enumerate() {
            if self.prediction.shown(row).is_nan()
                && (*slope * step).abs() < 100.0 * self.prediction.errors[row]
            {
                *slope = f64::NAN;
            }
        }
        Ok(Slopes { rows: slopes, smooth })
    }

    fn one_sided(&self, name: &str, value: f64, step: f64) -> Option<Vec<f64>> {
        self.control.interrupt.check().ok()?;
        let moved = |steps: f64| {
            self.scenario.build(&[self.overrides, &[(name.into(), value + steps * step)]].concat())
        };
        let moved = [moved(1.0).ok()?, moved(2.0).ok()?];
        if moved
            .iter()
            .any(|instance| instance.network.names().len() != self.outcome.results.index.names.len())
        {
            return None;
        }
        if self.exact.is_some() {
            return self.by_tangent(&moved, step);
        }
        let solved = moved
            .map(|instance| self.study.predict(&instance, &self.outcome.results.index, self.control).ok());
        let [Some(one), Some(two)] = solved else { return None };
        let values = |row| [&one, &two].map(|moved| moved.values[row]);
        let rows = 0..self.outcome.results.len();
        (one.values.len() == rows.end)
            .then(|| rows.map(|row| difference(self.value(row), values(row), step)).collect())
    }

    /// Differentiates the traffic equations, and carries the result to the other quantities.
    fn by_tangent(&self, moved: &[Instance; 2], step: f64) -> Option<Vec<f64>> {
        let (traffic, net, state) = self.exact.as_ref()?;
        let [Network::Gelenbe(one), Network::Gelenbe(two)] =
            moved.each_ref().map(|instance| &instance.network)
        else {
            return None;
        };
        let tangent = traffic.tangent(state, &[(2.0 / step, one), (-0.5 / step, two)]).ok()?;
        let mut slopes = Vec::with_capacity(self.outcome.results.len());
        for (index, ((neuron, state), q)) in net.neurons().iter().zip(&state.neurons).zip(tangent).enumerate()
        {
            let rate = difference(neuron.rate, [one, two].map(|net| net.neurons()[index].rate), step);
            slopes.extend(Quantity::GELENBE.map(|quantity| match quantity {
                Quantity::Potential => {
                    state.potential.map_or(f64::NAN, |k| neuron.polarity.sign() * (1.0 + k).powi(2) * q)
                }
                Quantity::FiringRate => rate * state.q + neuron.rate * q,
                _ => q,
            }));
        }
        let index = &self.outcome.results.index;
        for output in 0..index.outputs.len() {
            let values = [(&moved[0], step), (&moved[1], 2.0 * step)].map(|(instance, distance)| {
                let read = |reading: Reading| {
                    index.position(reading).map(|row| self.value(row) + distance * slopes[row])
                };
                instance.outputs[output].value(read).unwrap_or(f64::NAN)
            });
            slopes.push(difference(self.value(slopes.len()), values, step));
        }
        Some(slopes)
    }
}

impl Sensitivities {
    /// The names of the columns.
    pub fn columns(&self) -> Vec<String> {
        let all = ["time", "name", "quantity", "theory", "parameter", "derivative"];
        all.into_iter().skip(self.outcome.results.times().is_empty().into()).map(String::from).collect()
    }

    /// The rows, each with one cell for each column.
    pub fn cells(&self) -> impl Iterator<Item = impl IntoIterator<Item = Cell<'_>>> {
        self.outcome.results.iter().enumerate().flat_map(|(at, row)| {
            self.derivatives.iter().map(move |(parameter, slopes)| {
                let result = [Cell::Text(row.name), Cell::Text(row.quantity.name()), row.theory.into()];
                let slope = [Cell::Text(parameter), Some(slopes[at] + 0.0).into()];
                row.time.map(Cell::Number).into_iter().chain(result).chain(slope)
            })
        })
    }
}

impl Serialize for Sensitivities {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("notes", &self.outcome.notes)?;
        map.serialize_entry("results", &serialize_rows(self.columns(), || self.cells()))?;
        map.serialize_entry("theory", &self.outcome.theory)?;
        map.serialize_entry("run", &self.outcome.run)?;
        map.end()
    }
}
