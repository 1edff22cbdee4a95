//! Sets of points in the unit box, and a function's values at them.
//!
//! Inside the fitter every variable is rescaled to run from 0 to 1. Such a coordinate is called a *share*.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::f64::consts::PI;

/// One share for each variable.
pub(super) type Point = Vec<f64>;

/// `count` evenly spaced shares from 0 to 1.
pub(super) fn even(count: usize) -> Vec<f64> {
    (0..count).map(|index| index as f64 / (count - 1) as f64).collect()
}

/// `count` Chebyshev-Lobatto shares. They are denser near the ends, where a fit's errors vary fastest.
pub(super) fn chebyshev(count: usize) -> Vec<f64> {
    even(count).into_iter().map(towards_the_ends).collect()
}

/// Maps evenly distributed shares to shares with Chebyshev's density.
pub(super) fn towards_the_ends(share: f64) -> f64 {
    (1.0 - (PI * share).cos()) / 2.0
}

/// Points, stored as one array per variable so that loops over them vectorize.
#[derive(Debug, Clone)]
pub(super) struct Points(Vec<Vec<f64>>);

impl Points {
    /// From the shares of each variable, which are all equally many. There is at least one variable.
    pub(super) fn from_axes(axes: Vec<Vec<f64>>) -> Self {
        Self(axes)
    }

    pub(super) fn new(variables: usize, points: impl IntoIterator<Item = Point>) -> Self {
        let mut axes = Self(vec![Vec::new(); variables]);
        axes.extend(points);
        axes
    }

    /// Every combination of one share from each of `sides`. The first variable varies fastest.
    pub(super) fn product(sides: &[Vec<f64>]) -> Self {
        let (count, mut stride) = (sides.iter().map(Vec::len).product(), 1);
        let axis = |side: &Vec<f64>| {
            let shares = (0..count).map(|index| side[index / stride % side.len()]).collect();
            stride *= side.len();
            shares
        };
        Self(sides.iter().map(axis).collect())
    }

    /// The grid on which each variable takes all of `shares`.
    pub(super) fn grid(shares: &[f64], variables: usize) -> Self {
        Self::product(&vec![shares.to_vec(); variables])
    }

    /// Pseudo-random points, whose shares are `shape` of a uniform number. The same `seed` always gives
    /// the same points, so a fit is repeatable.
    pub(super) fn scattered(count: usize, variables: usize, seed: u64, shape: fn(f64) -> f64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        Self::new(variables, (0..count).map(|_| (0..variables).map(|_| shape(random.random())).collect()))
    }

    pub(super) fn extend(&mut self, points: impl IntoIterator<Item = Point>) {
        for point in points {
            self.0.iter_mut().zip(point).for_each(|(axis, share)| axis.push(share));
        }
    }

    /// The points at these indices.
    pub(super) fn select(&self, indices: &[usize]) -> Self {
        Self(self.0.iter().map(|axis| indices.iter().map(|&index| axis[index]).collect()).collect())
    }

    pub(super) fn len(&self) -> usize {
        self.0[0].len()
    }

    pub(super) fn variables(&self) -> usize {
        self.0.len()
    }

    /// One variable's share at every point.
    pub(super) fn axis(&self, variable: usize) -> &[f64] {
        &self.0[variable]
    }

    pub(super) fn get(&self, index: usize) -> Point {
        self.0.iter().map(|axis| axis[index]).collect()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Point> + '_ {
        (0..self.len()).map(|index| self.get(index))
    }
}

/// A function's values at some points.
#[derive(Debug, Clone)]
pub(super) struct Tabulation {
    pub points: Points,
    pub values: Vec<f64>,
}

impl Tabulation {
    /// The lowest and the highest value.
    pub(super) fn bounds(&self) -> (f64, f64) {
        bounds(&self.values)
    }

    /// The index at which `fitted` is furthest from the values, and that distance.
    pub(super) fn worst(&self, fitted: &[f64]) -> (usize, f64) {
        argmax(self.values.iter().zip(fitted).map(|(value, fitted)| (value - fitted).abs()))
    }

    pub(super) fn append(&mut self, other: &Self) {
        self.points.0.iter_mut().zip(&other.points.0).for_each(|(axis, more)| axis.extend(more));
        self.values.extend(&other.values);
    }
}

/// The least and the greatest number.
pub(super) fn bounds(numbers: &[f64]) -> (f64, f64) {
    let widen = |(low, high): (f64, f64), &number: &f64| (low.min(number), high.max(number));
    numbers.iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

/// The index and value of the greatest number. A NaN counts as infinite, so that it cannot go unnoticed.
pub(super) fn argmax(numbers: impl IntoIterator<Item = f64>) -> (usize, f64) {
    let numbers = numbers.into_iter().map(|number| if number.is_nan() { f64::INFINITY } else { number });
    numbers.enumerate().fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best })
}
