//! Tabulates the function to be fitted, and refuses one that is undefined or unbounded in the box.

use super::{
    Error,
    domain::{Point, Points, Survey, Variable, chebyshev, even, peak, place},
};
use spikewalk_model::formula::{Formula, Symbol};

/// A function of a point in the box.
pub(super) type Function<'a> = Box<dyn Fn(Point) -> f64 + 'a>;

/// The function on two sets of points.
pub(super) struct Surveys {
    pub variables: usize,
    /// For the search.
    pub coarse: Survey,
    /// For the last steps and for every reported figure. It begins with the coarse points.
    pub fine: Survey,
}

/// A formula as a function on the box.
pub(super) fn of_formula<'a>(text: &str, variables: &'a [Variable]) -> Result<Function<'a>, Error> {
    let formula: Formula = text.parse().map_err(|error: spikewalk_model::formula::SyntaxError| {
        let column = text[..error.at].chars().count() + 1;
        Error::input(format!("the formula cannot be read at character {column}"), error.cause)
    })?;
    let formula = formula.bind(&mut |symbol| match symbol {
        Symbol::Name(name) => {
            variables.iter().position(|v| v.name == *name).map(Formula::Variable).ok_or_else(|| {
                Error::input(
                    format!("the formula's variable {name} has no domain"),
                    format!("give one, such as {name}=0:1"),
                )
            })
        }
        Symbol::Tail { .. } => Err(Error::input("`tail` reads a neuron", "use only variables and numbers")),
        Symbol::Reading(quantity, name) => {
            Err(Error::input(format!("{quantity}({name}) reads a neuron"), "use only variables and numbers"))
        }
    })?;
    let plain = move |point: Point| formula.evaluate(&|&index| variables[index].at(point[index]));
    Ok(Box::new(move |point| {
        Some(plain(point)).filter(|v| !v.is_nan()).unwrap_or_else(|| limit(&plain, point))
    }))
}

/// The value that a function tends to at a point where it has none, such as `sin(x)/x` at 0; else NaN.
fn limit(function: &impl Fn(Point) -> f64, point: Point) -> f64 {
    let near = |step: f64| {
        function([0, 1, 2].map(|v| point[v] + (step * (1.0 + v as f64)).copysign(0.5 - point[v])))
    };
    let (far, close) = (near(1e-6), near(1e-7));
    if (far - close).abs() <= 1e-3 * (1.0 + close.abs()) { close } else { f64::NAN }
}

impl Surveys {
    pub(super) fn new(function: &Function, variables: &[Variable]) -> Result<Self, Error> {
        let count = variables.len();
        let survey = |points: Points| {
            let values: Vec<_> = points.iter().map(function).collect();
            match values.iter().position(|value| value.is_nan() || value.abs() > 1e60) {
                Some(at) => Err(singular(variables, points.get(at), values[at])),
                None => Ok(Survey { points, values }),
            }
        };
        let shares = fine_shares(count);
        let grid = survey(Points::grid(&shares, count))?;
        let extremes = extremes(function, &grid, shares.len(), variables)?;
        let coarse = Points::grid(&chebyshev([257, 29, 13][count - 1]), count);
        let coarse = survey(coarse.iter().chain(extremes).collect())?;
        let fine = Survey {
            points: coarse.points.iter().chain(grid.points.iter()).collect(),
            values: [&coarse.values[..], &grid.values].concat(),
        };
        Ok(Self { variables: count, coarse, fine })
    }
}

/// An even grid, with the cell at each end halved again and again: a net is steepest there.
fn fine_shares(variables: usize) -> Vec<f64> {
    let (count, halvings) = [(20_001, 8), (201, 5), (41, 3)][variables - 1];
    let mut shares = even(count);
    let small: Vec<_> = (1..=halvings).map(|times| shares[1] / 2_f64.powi(times)).collect();
    shares.extend(small.into_iter().flat_map(|share| [share, 1.0 - share]));
    shares.sort_by(f64::total_cmp);
    shares
}

fn singular(variables: &[Variable], point: Point, value: f64) -> Error {
    let fault = if value.is_nan() { "is undefined at" } else { "has a pole or is too large near" };
    let cause = format!("the function {fault} {}", place(variables, point));
    Error::input(cause, "choose a domain in which it is finite everywhere")
}

/// The function's peaks and troughs between the grid's points, sought from its extremes and its
/// sharpest bend. One that keeps growing as the search closes in is a pole.
fn extremes(
    function: &Function,
    grid: &Survey,
    side: usize,
    variables: &[Variable],
) -> Result<Vec<Point>, Error> {
    let (values, (low, high)) = (&grid.values, grid.bounds());
    let bend = |at: usize| {
        let strides = (0..variables.len() as u32).map(|v| side.pow(v));
        let inner = strides.filter(|stride| (1..side - 1).contains(&(at / stride % side)));
        inner.map(|stride| 2.0 * values[at] - values[at - stride] - values[at + stride]).sum::<f64>()
    };
    let mut found = Vec::new();
    for sign in [1.0, -1.0] {
        let highest = peak(values.iter().map(|value| sign * value)).0;
        for start in [highest, peak((0..values.len()).map(|at| sign * bend(at))).0] {
            let height = |point| sign * function(point);
            let near = climb(&height, grid.points.get(start), variables.len(), 1.0 / side as f64, 1e-6);
            let nearer = climb(&height, near, variables.len(), 1e-6, 1e-9);
            let rounding = 1e-9 * low.abs().max(high.abs());
            if height(nearer).is_infinite() || height(nearer) - height(near) > 0.1 * (high - low) + rounding {
                return Err(singular(variables, nearer, f64::INFINITY));
            }
            found.push(nearer);
        }
    }
    Ok(found)
}

/// A compass search for a local maximum, with strides that halve from `stride` down to `last`.
fn climb(
    height: &impl Fn(Point) -> f64,
    mut best: Point,
    variables: usize,
    mut stride: f64,
    last: f64,
) -> Point {
    while stride > last {
        for variable in (0..variables).cycle().take(4 * variables) {
            for step in [stride, -stride] {
                let mut next = best;
                next[variable] = (next[variable] + step).clamp(0.0, 1.0);
                best = if height(next) > height(best) { next } else { best };
            }
        }
        stride /= 2.0;
    }
    best
}
