//! Tabulates the function to be fitted, and refuses one that is undefined or unbounded in the domain.

use super::domain::{MAX_VARIABLES, Variable, place, values};
use super::error::Error;
use super::points::{Point, Points, Tabulation, argmax, chebyshev, even, towards_the_ends};
use super::progress::Progress;
use spikewalk_model::formula::{Formula, Symbol, SyntaxError};
use spikewalk_scenario::Remedy;

/// A function of a point in the unit box.
pub(super) type Function<'a> = Box<dyn Fn(&[f64]) -> f64 + Sync + 'a>;

/// A function that is given as code.
#[derive(Clone, Copy)]
pub struct Callable<'a> {
    /// What the scenario's opening comment calls it.
    pub name: &'a str,
    /// Takes the variables' values in the order of the domain. It returns NaN where it is undefined.
    pub function: &'a (dyn Fn(&[f64]) -> f64 + Sync),
}

impl std::fmt::Debug for Callable<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Callable").field("name", &self.name).finish_non_exhaustive()
    }
}

/// A formula as a function on the unit box.
pub(super) fn of_formula<'a>(text: &str, variables: &'a [Variable]) -> Result<Function<'a>, Error> {
    let formula: Formula = text.parse().map_err(|error: SyntaxError| {
        let column = text[..error.at].chars().count() + 1;
        Error::input(format!("the formula cannot be read at character {column}"), error.cause)
    })?;
    let formula = formula.bind(&mut |symbol| match symbol {
        Symbol::Name(name) => {
            variables.iter().position(|v| v.name == *name).map(Formula::Variable).ok_or_else(|| {
                let remedy = Remedy::adjust(format!("give one, such as {name}=0:1, with"), "domain");
                Error::input(format!("the formula's variable {name} has no domain"), remedy)
            })
        }
        Symbol::Tail { .. } => Err(Error::input("`tail` reads a neuron", "use only variables and numbers")),
        Symbol::Reading(quantity, name) => {
            Err(Error::input(format!("{quantity}({name}) reads a neuron"), "use only variables and numbers"))
        }
    })?;
    Ok(with_limits(move |point| formula.evaluate(&|&index| variables[index].at(point[index]))))
}

/// A function in code as a function on the unit box.
pub(super) fn of_callable<'a>(callable: Callable<'a>, variables: &'a [Variable]) -> Function<'a> {
    with_limits(move |point| (callable.function)(&values(variables, point)))
}

/// Extends a function by its limit at removable singularities, such as that of `sin(x)/x` at 0.
fn with_limits<'a>(function: impl Fn(&[f64]) -> f64 + Sync + 'a) -> Function<'a> {
    Box::new(move |point| {
        let value = function(point);
        if !value.is_nan() {
            return value;
        }
        // Each variable steps inwards by a different amount, so as to leave a line such as x = y too.
        let near = |step: f64| {
            let moved = |(v, share): (usize, &f64)| share + (step * (1.0 + v as f64)).copysign(0.5 - share);
            function(&point.iter().enumerate().map(moved).collect::<Point>())
        };
        let (far, close) = (near(1e-6), near(1e-7));
        if (far - close).abs() <= 1e-3 * (1.0 + close.abs()) { close } else { f64::NAN }
    })
}

/// The function, and the means to tabulate it.
#[derive(Clone, Copy)]
pub(super) struct Tabulator<'a> {
    function: &'a Function<'a>,
    variables: &'a [Variable],
    progress: &'a Progress<'a>,
}

/// The function on a small and on a large set of points. For up to three variables these are full grids.
/// Beyond that a grid would be too large, so the points are scattered.
pub(super) struct Grids<'a> {
    pub variables: usize,
    /// For the search.
    pub coarse: Tabulation,
    /// For the last steps and for every reported figure. It begins with the coarse points.
    pub fine: Tabulation,
    pub tabulator: Tabulator<'a>,
}

/// The points on each side of the coarse grid, if there are few enough variables for a grid.
pub(super) fn coarse_side(variables: usize) -> Option<usize> {
    [257, 29, 13].get(variables - 1).copied()
}

impl<'a> Grids<'a> {
    pub(super) fn new(
        function: &'a Function<'a>,
        variables: &'a [Variable],
        progress: &'a Progress<'a>,
    ) -> Result<Self, Error> {
        let (tabulator, count) = (Tabulator { function, variables, progress }, variables.len());
        let (mut coarse, dense, side) = match coarse_side(count) {
            Some(side) => {
                let shares = fine_shares(count);
                (Points::grid(&chebyshev(side), count), Points::grid(&shares, count), Some(shares.len()))
            }
            None => {
                // A fit is usually worst at a corner or on a face, so a third of the shares are 0 or 1.
                let on_faces = |share: f64| (1.5 * share - 0.25).clamp(0.0, 1.0);
                let mut coarse = Points::scattered(3000, count, 1, towards_the_ends);
                coarse.extend(corners(count).iter());
                (coarse, Points::scattered(20_000, count, 2, on_faces), None)
            }
        };
        let dense = tabulator.tabulate(dense)?;
        coarse.extend(tabulator.extremes(&dense, side)?);
        let coarse = tabulator.tabulate(coarse)?;
        let mut fine = coarse.clone();
        fine.append(&dense);
        Ok(Self { variables: count, coarse, fine, tabulator })
    }

    /// The point at which an approximation is furthest from the function, and that distance. `fitted`
    /// holds its values at the fine points, and `approximation` computes them anywhere.
    pub(super) fn worst(
        &self,
        fitted: &[f64],
        approximation: &dyn Fn(&Points) -> Vec<f64>,
    ) -> Result<(Point, f64), Error> {
        let (index, error) = self.fine.worst(fitted);
        let mut worst = (self.fine.points.get(index), error);
        if self.variables <= MAX_VARIABLES {
            return Ok(worst);
        }
        // Scattered points leave wide gaps, so climb from the worst of them, one variable at a time.
        let shares = chebyshev(17);
        for _ in 0..2 * self.variables.min(20) {
            let changed = |variable: usize, share: f64| {
                let mut point = worst.0.clone();
                point[variable] = share;
                point
            };
            let lines = (0..self.variables).flat_map(|v| shares.iter().map(move |&share| changed(v, share)));
            let neighbours = self.tabulator.tabulate(Points::new(self.variables, lines))?;
            let (index, error) = neighbours.worst(&approximation(&neighbours.points));
            if error <= 1.0001 * worst.1 {
                break;
            }
            worst = (neighbours.points.get(index), error);
        }
        Ok(worst)
    }
}

/// The corners of the box. Of more than 1024, a random choice and the two ends of the diagonal.
fn corners(variables: usize) -> Points {
    if variables <= 10 {
        return Points::grid(&[0.0, 1.0], variables);
    }
    let mut corners = Points::scattered(1024, variables, 3, f64::round);
    corners.extend([0.0, 1.0].map(|share| vec![share; variables]));
    corners
}

/// Evenly spaced shares, with extra ones that repeatedly halve the cell at each end, where a net can
/// change fastest.
fn fine_shares(variables: usize) -> Vec<f64> {
    let (count, halvings) = [(20_001, 8), (201, 5), (41, 3)][variables - 1];
    let mut shares = even(count);
    let small: Vec<_> = (1..=halvings).map(|times| shares[1] / 2_f64.powi(times)).collect();
    shares.extend(small.into_iter().flat_map(|share| [share, 1.0 - share]));
    shares.sort_by(f64::total_cmp);
    shares
}

impl Tabulator<'_> {
    /// The function at these points, unless it is undefined or too large at one of them.
    pub(super) fn tabulate(&self, points: Points) -> Result<Tabulation, Error> {
        let value = |point: Point| {
            // A function in code may be slow, so the caller can stop the work between any two points.
            self.progress.check()?;
            let value = (self.function)(&point);
            if value.abs() <= 1e60 { Ok(value) } else { Err(self.singular(&point, value)) }
        };
        Ok(Tabulation { values: points.iter().map(value).collect::<Result<_, _>>()?, points })
    }

    fn singular(&self, point: &[f64], value: f64) -> Error {
        let fault = if value.is_nan() { "is undefined at" } else { "has a pole or is too large near" };
        let cause = format!("the function {fault} {}", place(self.variables, point));
        Error::input(cause, "choose a domain in which it is finite everywhere")
    }

    /// Local maxima and minima that lie between the tabulated points. The searches start from the highest
    /// and the lowest value and, on a grid with `side` points a side, from the sharpest curvature. If the
    /// function keeps growing as a search closes in, it has a pole there, and is refused.
    fn extremes(&self, table: &Tabulation, side: Option<usize>) -> Result<Vec<Point>, Error> {
        let (values, (low, high)) = (&table.values, table.bounds());
        let curvature = |at: usize, side: usize| {
            let strides = (0..self.variables.len() as u32).map(|v| side.pow(v));
            let inner = strides.filter(|stride| (1..side - 1).contains(&(at / stride % side)));
            inner.map(|stride| 2.0 * values[at] - values[at - stride] - values[at + stride]).sum::<f64>()
        };
        let spacing = side.map_or(0.25, |side| 1.0 / side as f64);
        let mut found = Vec::new();
        for sign in [1.0, -1.0] {
            let highest = argmax(values.iter().map(|value| sign * value)).0;
            let sharpest = side.map(|side| argmax((0..values.len()).map(|at| sign * curvature(at, side))).0);
            for start in [highest].into_iter().chain(sharpest) {
                let height = |point: &[f64]| sign * (self.function)(point);
                let near = self.climb(&height, table.points.get(start), spacing, 1e-6)?;
                let nearer = self.climb(&height, near.clone(), 1e-6, 1e-9)?;
                let rounding = 1e-9 * low.abs().max(high.abs());
                let growth = height(&nearer) - height(&near);
                if height(&nearer).is_infinite() || growth > 0.1 * (high - low) + rounding {
                    return Err(self.singular(&nearer, f64::INFINITY));
                }
                found.push(nearer);
            }
        }
        Ok(found)
    }

    /// A compass search for a local maximum, with steps that halve from `step` down to `last`.
    fn climb(
        &self,
        height: &impl Fn(&[f64]) -> f64,
        mut best: Point,
        mut step: f64,
        last: f64,
    ) -> Result<Point, Error> {
        let mut highest = height(&best);
        while step > last {
            for variable in (0..best.len()).cycle().take(4 * best.len()) {
                self.progress.check()?;
                for change in [step, -step] {
                    let before = best[variable];
                    best[variable] = (before + change).clamp(0.0, 1.0);
                    match height(&best) {
                        higher if higher > highest => highest = higher,
                        _ => best[variable] = before,
                    }
                }
            }
            step /= 2.0;
        }
        Ok(best)
    }
}
