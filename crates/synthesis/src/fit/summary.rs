//! A fitted net's error and cost. They are measured on the finished net, not taken from the fitter's own
//! estimates.

use super::construction::{Ending, MAX_TERMS};
use super::design::{Design, STANDARD_ERROR};
use super::domain::{MAX_VARIABLES, Variable, values};
use super::error::Error;
use super::options::{Goal, MAX_DEGREE};
use super::points::{Points, even};
use super::samples::Residuals;
use super::target::{Function, Grids};
use super::theorem::Theorem;
use serde::Serialize;
use spikewalk_analytic::gelenbe::product_form;
use spikewalk_model::{Network, Reading};
use spikewalk_scenario::{Document, FrontEnd, Remedy, Scenario, round};

/// The most points in a [`Curve`] of more than three variables.
const CURVE_POINTS: usize = 10_000;
/// A run that would need more events than this is out of reach.
const LONGEST_RUN: f64 = 1e10;

/// How good a net is, and what it costs.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Summary {
    /// The domain.
    pub variables: Vec<Variable>,
    /// The paper's construction, if one was used.
    pub theorem: Option<Theorem>,
    /// The degree of that construction.
    pub degree: Option<usize>,
    /// The greatest distance from the function on a fine grid. For samples, from the smooth function through them.
    pub error: f64,
    /// The variables' values there.
    pub worst_at: Vec<f64>,
    /// The number of points in that grid. For more than three variables they are scattered.
    pub grid_points: usize,
    /// The error that was aimed for.
    pub tolerance: f64,
    /// The neurons, with the inputs and the outputs.
    pub neurons: usize,
    /// The most hidden neurons on any path from an input to an output.
    pub hidden_layers: usize,
    /// The highest q of any neuron anywhere in the domain.
    pub highest_q: f64,
    /// The events that a simulation needs for a standard error of 0.01 in the result, at the worst input.
    pub events: f64,
    /// The limit on `events`. The paper's constructions have none.
    pub budget: Option<f64>,
    /// The half-width of the result's interval at which a run of the scenario stops by default.
    pub output_precision: f64,
    /// The events that this needs, at the worst input.
    pub run_events: f64,
    /// The net against the samples, if it was fitted to some.
    pub samples: Option<Residuals>,
    /// If the error is above the tolerance: why, and what to change.
    pub shortfall: Option<String>,
    /// That advice as a value, for a program to act on.
    #[serde(skip)]
    pub remedy: Option<Remedy>,
    /// The result's correlation time, counted in events of the whole net.
    #[serde(skip)]
    pub(super) correlation_events: f64,
}

/// A function and a net's result on an even grid. The first variable varies fastest.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Curve {
    /// The values that each variable takes.
    pub axes: Vec<Vec<f64>>,
    /// The function; for samples, the smooth function through them.
    pub target: Vec<f64>,
    /// The net's result.
    pub fitted: Vec<f64>,
}

impl Curve {
    pub(super) fn new(design: &Design, function: &Function, variables: &[Variable]) -> Self {
        // With many variables the grid is a map of the first two, and has the rest at their middles
        // once it can no longer afford three values for each.
        let mut affordable = CURVE_POINTS / 11_usize.pow(2);
        let side = |variable: usize| match variables.len() {
            count @ ..=MAX_VARIABLES => even([401, 51, 21][count - 1]),
            _ if variable < 2 => even(11),
            _ if affordable < 3 => vec![0.5],
            _ => {
                affordable /= 3;
                even(3)
            }
        };
        let sides: Vec<_> = (0..variables.len()).map(side).collect();
        let points = Points::product(&sides);
        let axis =
            |(variable, side): (&Variable, &Vec<f64>)| side.iter().map(|&share| variable.at(share)).collect();
        Self {
            axes: variables.iter().zip(&sides).map(axis).collect(),
            target: points.iter().map(|point| function(&point)).collect(),
            fitted: design.behaviour(&points).values,
        }
    }

    /// The variables' values at the grid point with this index.
    pub fn point(&self, mut index: usize) -> impl Iterator<Item = f64> + '_ {
        self.axes.iter().map(move |axis| {
            let value = axis[index % axis.len()];
            index /= axis.len();
            value
        })
    }
}

impl Summary {
    /// Measures the net on the fine points. A net of the practical fitter is refused if it is over the budget
    /// or hardly better than a constant.
    pub(super) fn new(
        design: &Design,
        variables: Vec<Variable>,
        grids: &Grids,
        goal: &Goal,
        degree: Option<usize>,
    ) -> Result<Self, Error> {
        let behaviour = design.behaviour(&grids.fine.points);
        let (worst, error) = grids.worst(&behaviour.values, &|points| design.behaviour(points).values)?;
        let budget = (goal.theorem.is_none() && !goal.is_flat()).then_some(goal.budget);
        let useless = error > goal.tolerance.max(0.45 * goal.range);
        if budget.is_some_and(|budget| useless || behaviour.events > 1.05 * budget) {
            return Err(goal.no_better_than_constant());
        }
        // The half-width of a 95% interval is about two standard errors.
        let half_width_after = |events: f64| 2.0 * STANDARD_ERROR * (behaviour.events / events).sqrt();
        let share = |share: f64| share * if goal.is_flat() { design.scale.abs() } else { goal.range };
        // A default run aims for what 1e8 events give, kept between 0.2% and 1% of the function's range.
        // If that would take over 2e9 events, it settles for less, down to 5% of the range.
        let useful = half_width_after(1e8).clamp(share(0.002), share(0.01));
        let output_precision = round(useful.max(half_width_after(2e9).min(share(0.05))), 2);
        Ok(Self {
            worst_at: values(&variables, &worst),
            variables,
            theorem: goal.theorem.filter(|_| degree.is_some()),
            degree,
            error,
            grid_points: grids.fine.values.len(),
            tolerance: goal.tolerance,
            neurons: design.neurons(),
            hidden_layers: design.hidden_layers(),
            highest_q: behaviour.load,
            events: behaviour.events,
            budget,
            output_precision,
            run_events: (half_width_after(1.0) / output_precision).powi(2),
            samples: None,
            shortfall: None,
            remedy: None,
            correlation_events: behaviour.events / behaviour.snapshots,
        })
    }

    /// Whether a simulation can reach `output_precision` within minutes.
    pub fn is_within_reach(&self) -> bool {
        self.run_events < LONGEST_RUN
    }

    /// How many significant digits the scenario's numbers need, so that rounding them adds nothing noticeable
    /// to the error.
    pub(super) fn digits(&self, design: &Design, goal: &Goal) -> usize {
        // A relative error in a rate gives the same relative error in q. The mean potential q/(1 − q) changes
        // 1/(1 − q)² times as much as q does.
        let leverage = design.offset.abs()
            + goal.range
            + design.scale.abs() * self.highest_q / (1.0 - self.highest_q).powi(2);
        ((leverage / self.error).log10() + 4.0).clamp(7.0, 17.0) as usize
    }

    /// Checks the scenario as written with the general solver, at the worst input and at a few others. If
    /// that finds a larger error or q, it replaces the reported one.
    pub(super) fn confirm(&mut self, document: &Document, function: &Function) -> Result<(), Error> {
        let (scenario, count) = (Scenario::from_document(document.clone())?, self.variables.len());
        let mut points = match count {
            ..=MAX_VARIABLES => Points::grid(&even(3), count),
            _ => Points::from_axes(vec![even(3); count]),
        };
        points.extend([self.variables.iter().zip(&self.worst_at).map(|(v, &at)| v.share(at)).collect()]);
        for point in points.iter() {
            let inputs: Vec<_> =
                self.variables.iter().zip(&point).map(|(v, &share)| (v.name.clone(), v.at(share))).collect();
            let solved = solve(&scenario, &inputs)?;
            self.highest_q = solved.q.into_iter().fold(self.highest_q, f64::max);
            let error = (solved.result - function(&point)).abs();
            if error > self.error {
                (self.error, self.worst_at) = (error, values(&self.variables, &point));
            }
        }
        Ok(())
    }

    /// Fills in the shortfall and its remedy, if the error is above the tolerance. `ending` is that of a
    /// theorem's construction.
    pub(super) fn explain(&mut self, goal: &Goal, ending: Option<Ending>, front_end: FrontEnd) {
        if self.error <= self.tolerance {
            return;
        }
        let looser = Remedy::adjust("raise", "tolerance");
        let narrower = Remedy::from("narrow the domain");
        let (cause, remedies): (String, Vec<_>) = match ending {
            Some(Ending::ChosenDegree) => {
                ("the degree was given".into(), vec![Remedy::adjust("change or leave out", "degree")])
            }
            Some(Ending::Rounding) => {
                let mut remedies = vec![looser];
                remedies.extend(
                    (self.variables.len() <= MAX_VARIABLES).then(|| Remedy::adjust("leave out", "theorem")),
                );
                ("no higher degree does better in 64-bit floating point".into(), remedies)
            }
            Some(Ending::Size) => (
                format!("no better expansion was found within {MAX_TERMS} terms and degree {MAX_DEGREE}"),
                vec![looser, narrower],
            ),
            None if self.events > 0.5 * goal.budget => {
                let larger = Remedy::assign("budget", format!("{:e}", round(10.0 * goal.budget, 1)));
                ("the budget is spent".into(), [larger].into_iter().chain(goal.more_layers()).collect())
            }
            None => (
                "more events would do little".into(),
                goal.more_layers().into_iter().chain([narrower]).collect(),
            ),
        };
        let remedy = Remedy::any_of(remedies);
        self.shortfall = Some(format!(
            "the error is {:?}, above the tolerance of {:?}: {cause}; {}",
            round(self.error, 3),
            round(self.tolerance, 3),
            remedy.worded(front_end)
        ));
        self.remedy = Some(remedy);
    }
}

/// What the general solver says of a fitted net.
pub(super) struct Solved {
    /// Infinite if an output is saturated.
    pub result: f64,
    pub q: Vec<f64>,
}

pub(super) fn solve(scenario: &Scenario, inputs: &[(String, f64)]) -> Result<Solved, Error> {
    let instance = scenario.build(inputs)?;
    let Network::Gelenbe(net) = &instance.network else { unreachable!("a fitted net is Gelenbe's") };
    let states = product_form(net)?.neurons;
    let potential = |Reading { neuron, .. }| {
        states[neuron as usize].potential.map(|size| size * net.neurons()[neuron as usize].polarity.sign())
    };
    let result = instance.outputs[0].value(potential).unwrap_or(f64::INFINITY);
    Ok(Solved { result, q: states.iter().map(|state| state.q).collect() })
}
