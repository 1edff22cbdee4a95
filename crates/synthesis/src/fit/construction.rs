//! The constructions of Gelenbe, Mao and Li, *Function Approximation by Random Neural Networks with a
//! Bounded Number of Layers*.
//!
//! Each theorem expands the function in one of two bases (`basis`, `expansion`), and turns every term
//! of that series into a chain of neurons, which feeds one of three kinds of output (`builder`).

mod basis;
mod builder;
mod expansion;
mod least_squares;
#[cfg(test)]
mod tests;

pub use expansion::MAX_TERMS;

use super::design::{Design, LOAD};
use super::error::Error;
use super::options::{Goal, MAX_DEGREE};
use super::points::bounds;
use super::progress::Progress;
use super::target::Grids;
use super::theorem::Theorem;
use basis::Kind;
use builder::{Outputs, Series};
use expansion::Expansion;
use spikewalk_scenario::Remedy;

/// The outputs are scaled to at most this mean potential, where they are cheapest to simulate.
const POTENTIAL: f64 = 0.1;
/// Terms are left out if together they are smaller than this fraction of the tolerance.
const NEGLIGIBLE: f64 = 0.01;
/// Once an expansion has to select its terms, it stops after this many degrees without a gain of 2%.
const FRUITLESS_DEGREES: usize = 3;

/// What kept the error from being lower, if it is above the tolerance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    /// The user chose the degree.
    ChosenDegree,
    /// Rounding errors grew faster than the error of the expansion fell.
    Rounding,
    /// The limit on the terms or on the degree.
    Size,
}

/// A theorem's net.
pub(super) struct Built {
    pub design: Design,
    pub degree: usize,
    pub ending: Ending,
}

fn recipe(theorem: Theorem) -> (Kind, Outputs) {
    match theorem.number() {
        3 | 8 => (Kind::Powers, Outputs::Bipolar),
        4 | 9 => (Kind::Fractions, Outputs::Bipolar),
        5 => (Kind::Powers, Outputs::ClampedPair),
        6 | 10 => (Kind::Powers, Outputs::Clamped),
        _ => (Kind::Fractions, Outputs::Clamped),
    }
}

/// The net of the chosen degree. If none was chosen, that of the lowest degree that meets the tolerance,
/// or else the most accurate one.
pub(super) fn fit(theorem: Theorem, grids: &Grids, goal: &Goal, progress: &Progress) -> Result<Built, Error> {
    let (kind, outputs) = recipe(theorem);
    let mut expansion = Expansion::new(kind, grids, progress);
    let (series, degree, ending) = match goal.degree {
        Some(degree) => (of_degree(&mut expansion, degree, grids, goal)?, degree, Ending::ChosenDegree),
        None => search_degree(&mut expansion, grids, goal, progress)?,
    };
    let design =
        if series.terms.is_empty() { Design::constant(series.constant) } else { scaled(series, outputs) };
    Ok(Built { design, degree, ending })
}

fn of_degree(expansion: &mut Expansion, degree: usize, grids: &Grids, goal: &Goal) -> Result<Series, Error> {
    // An expansion that selects its terms does so from those of the degree before.
    let first = (1..=degree).rfind(|&lower| expansion.is_complete(lower)).unwrap_or(1);
    (first..=degree).try_for_each(|degree| expansion.fit(degree))?;
    let series = finished(expansion.series()?, grids, goal);
    if rounding(&series) < goal.range / 2.0 {
        return Ok(series);
    }
    let cause =
        format!("at degree {degree} the terms are so large that 64-bit floating point loses their sum");
    Err(Error::input(cause, Remedy::adjust("lower or leave out", "degree")))
}

fn search_degree(
    expansion: &mut Expansion,
    grids: &Grids,
    goal: &Goal,
    progress: &Progress,
) -> Result<(Series, usize, Ending), Error> {
    let mut best = (Series { constant: goal.middle, terms: Vec::new() }, 0);
    let (mut least_error, mut last_gain) = (f64::INFINITY, 0);
    for degree in 1..=MAX_DEGREE {
        progress.report(degree as f64 / (degree + 6) as f64)?;
        expansion.fit(degree)?;
        let series = finished(expansion.series()?, grids, goal);
        let rounding = rounding(&series);
        if rounding.is_nan() || rounding > least_error {
            return Ok((best.0, best.1, Ending::Rounding));
        }
        // The fine points cost far more, so they are checked only once the coarse ones pass.
        let mut error = grids.coarse.worst(&series.values(&grids.coarse.points)).1;
        if error <= goal.tolerance {
            error = grids.worst(&series.values(&grids.fine.points), &|points| series.values(points))?.1;
        }
        error += rounding;
        if error < 0.98 * least_error {
            last_gain = degree;
        }
        if error < least_error {
            (best, least_error) = ((series, degree), error);
        }
        if error <= goal.tolerance {
            // Should the written net still miss the tolerance, only its own rounding can be to blame.
            return Ok((best.0, best.1, Ending::Rounding));
        }
        if !expansion.is_complete(degree) && degree >= last_gain + FRUITLESS_DEGREES {
            break;
        }
    }
    Ok((best.0, best.1, Ending::Size))
}

/// A bound on the rounding error in a net's result, which is a sum of large terms that nearly cancel.
fn rounding(series: &Series) -> f64 {
    8.0 * f64::EPSILON * series.size()
}

/// Shifts a series so that its largest errors above and below are equal, and drops its negligible terms.
fn finished(mut series: Series, grids: &Grids, goal: &Goal) -> Series {
    let fitted = series.values(&grids.coarse.points);
    let misses: Vec<_> =
        grids.coarse.values.iter().zip(fitted).map(|(value, fitted)| value - fitted).collect();
    let (below, above) = bounds(&misses);
    series.constant += (below + above) / 2.0;
    series.drop_negligible(f64::max(NEGLIGIBLE * goal.tolerance, rounding(&series).min(goal.tolerance)));
    series
}

/// The net of a series, with its loads and its outputs' potentials kept low.
fn scaled(series: Series, outputs: Outputs) -> Design {
    let series = if outputs == Outputs::Bipolar { series } else { series.made_positive() };
    let steady = if outputs == Outputs::Bipolar { series.constant.abs() } else { 0.0 };
    series.build(outputs, LOAD, (series.size() + steady) / POTENTIAL)
}
