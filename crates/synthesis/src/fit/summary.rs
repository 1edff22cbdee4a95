//! The figures of a fitted net. All are computed from the net itself, and none is the fitter's word.

use super::{
    Error, Residuals, Theorem,
    design::{Design, STANDARD_ERROR},
    domain::{Point, Points, Variable, even, values},
    options::{Goal, MAX_LAYERS},
    target::{Function, Surveys},
};
use serde::Serialize;
use spikewalk_analytic::gelenbe::product_form;
use spikewalk_model::{Network, Reading};
use spikewalk_scenario::{Document, Scenario, round};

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
    /// The points of that grid.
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
    /// The limit on those; the paper's constructions have none.
    pub budget: Option<f64>,
    /// The half-width of the result's interval at which a run of the scenario stops by default.
    pub output_precision: f64,
    /// The events that this needs, at the worst input.
    pub run_events: f64,
    /// The net against the samples, if it was fitted to some.
    pub samples: Option<Residuals>,
    /// If the error is above the tolerance: why, and what to change.
    pub shortfall: Option<String>,
    /// The events within which the result forgets its past.
    #[serde(skip)]
    pub(super) memory: f64,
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
        let shares = even([401, 51, 21][variables.len() - 1]);
        let points = Points::grid(&shares, variables.len());
        Self {
            axes: variables
                .iter()
                .map(|variable| shares.iter().map(|&share| variable.at(share)).collect())
                .collect(),
            target: points.iter().map(function).collect(),
            fitted: design.behaviour(&points).values,
        }
    }
}

impl Summary {
    /// Solves the net on the fine grid, and refuses one of the practical fitter's that is of no use.
    pub(super) fn new(
        design: &Design,
        variables: Vec<Variable>,
        surveys: &Surveys,
        goal: &Goal,
        degree: Option<usize>,
    ) -> Result<Self, Error> {
        let behaviour = design.behaviour(&surveys.fine.points);
        let (worst, error) = surveys.fine.worst(&behaviour.values);
        let budget = (goal.theorem.is_none() && !goal.is_flat()).then_some(goal.budget);
        let useless = error > goal.tolerance.max(0.45 * goal.range);
        if budget.is_some_and(|budget| useless || behaviour.events > 1.05 * budget) {
            return Err(no_better_than_constant(goal));
        }
        // A 95% interval reaches about two standard errors each way.
        let bought_by = |events: f64| 2.0 * STANDARD_ERROR * (behaviour.events / events).sqrt();
        let share = |share: f64| share * if goal.is_flat() { design.scale.abs() } else { goal.range };
        let useful = bought_by(1e8).clamp(share(0.002), share(0.01));
        let output_precision = round(useful.max(bought_by(2e9).min(share(0.05))), 2);
        Ok(Self {
            worst_at: values(&variables, surveys.fine.points.get(worst)),
            variables,
            theorem: goal.theorem.filter(|_| degree.is_some()),
            degree,
            error,
            grid_points: surveys.fine.values.len(),
            tolerance: goal.tolerance,
            neurons: design.neurons(),
            hidden_layers: design.hidden_layers(),
            highest_q: behaviour.load,
            events: behaviour.events,
            budget,
            output_precision,
            run_events: (bought_by(1.0) / output_precision).powi(2),
            samples: None,
            shortfall: None,
            memory: behaviour.events / behaviour.readings,
        })
    }

    /// Whether a simulation can reach `output_precision` within minutes.
    pub fn is_within_reach(&self) -> bool {
        self.run_events < LONGEST_RUN
    }

    /// The significant digits with which rounding the net's numbers is lost in its error.
    pub(super) fn digits(&self, design: &Design, goal: &Goal) -> usize {
        // Rounding moves q in proportion, and the potential 1/(1 − q)² times as far.
        let leverage = design.offset.abs()
            + goal.range
            + design.scale.abs() * self.highest_q / (1.0 - self.highest_q).powi(2);
        ((leverage / self.error).log10() + 4.0).clamp(7.0, 17.0) as usize
    }

    /// Solves the scenario as written with the general solver, at the worst input and on a coarse
    /// grid, and lets any worse figure stand.
    pub(super) fn confirm(
        &mut self,
        document: &Document,
        function: &Function,
        goal: &Goal,
    ) -> Result<(), Error> {
        let scenario = Scenario::from_document(document.clone())?;
        let mut worst = Point::default();
        self.variables
            .iter()
            .zip(&self.worst_at)
            .zip(&mut worst)
            .for_each(|((v, at), share)| *share = v.share(*at));
        for point in Points::grid(&even(3), self.variables.len()).iter().chain([worst]) {
            let inputs: Vec<_> =
                self.variables.iter().zip(point).map(|(v, share)| (v.name.clone(), v.at(share))).collect();
            let solved = solve(&scenario, &inputs)?;
            self.highest_q = solved.q.into_iter().fold(self.highest_q, f64::max);
            let error = (solved.result - function(point)).abs();
            if error > self.error {
                (self.error, self.worst_at) = (error, inputs.into_iter().map(|(_, value)| value).collect());
            }
        }
        self.shortfall = (self.error > self.tolerance).then(|| self.explain(goal));
        Ok(())
    }

    fn explain(&self, goal: &Goal) -> String {
        let reached = format!(
            "the error is {:?}, above the tolerance of {:?}",
            round(self.error, 3),
            round(self.tolerance, 3)
        );
        let deeper = (goal.layers < MAX_LAYERS).then(|| format!("raise `layers` to {}", goal.layers + 1));
        let richer = format!("raise `budget` to {:e}", round(10.0 * goal.budget, 1));
        let advice = match (self.degree, self.events > 0.5 * goal.budget, deeper) {
            (Some(degree), ..) => format!(
                "no degree above {degree} does better within 64-bit floating point and the limit on the degree; \
                 raise `tolerance`, or drop `theorem`"
            ),
            (None, true, Some(deeper)) => format!("the budget is spent; {richer}, or {deeper}"),
            (None, true, None) => format!("the budget is spent; {richer}"),
            (None, false, Some(deeper)) => {
                format!("more events would do little; {deeper}, or narrow the domain")
            }
            (None, false, None) => "more events would do little; narrow the domain".into(),
        };
        format!("{reached}: {advice}")
    }
}

pub(super) fn no_better_than_constant(goal: &Goal) -> Error {
    let cause = format!(
        "within a budget of {:e} events no net does much better than a constant, which is off by {:?}",
        round(goal.budget, 2),
        round(goal.range / 2.0, 3)
    );
    let more = round(f64::max(100.0 * goal.budget, 1e8 * goal.range * goal.range), 1);
    let remedy =
        format!("raise `budget` to {more:e}, raise `layers`, or narrow the domain. No net can follow a jump");
    Error::input(cause, remedy)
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
