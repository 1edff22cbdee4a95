//! Means over an interval of any [`Shape`], to a small relative error even where they are tiny.

use spikewalk_model::gelenbe::Shape;
use statrs::function::gamma::ln_gamma;

/// The logarithm of the least weight that floating point can still use.
const LEAST_LOG_WEIGHT: f64 = -700.0;
/// Intervals shorter than this are as good as 0, so they need no more weight than rounding can show.
const INSTANT: f64 = 1e-30;
/// A probability below this is left out.
const NEGLIGIBLE: f64 = 1e-305;

/// The variance of an interval whose mean is 1.
pub(super) fn variance(shape: Shape) -> f64 {
    match shape {
        Shape::Exponential => 1.0,
        Shape::Fixed => 0.0,
        Shape::Uniform { spread } => spread * spread / 3.0,
        Shape::Gamma { shape } => 1.0 / shape,
        Shape::Lognormal { sigma } => (sigma * sigma).exp_m1(),
        Shape::Weibull { shape } => {
            (ln_gamma(1.0 + 2.0 / shape) - 2.0 * ln_gamma(1.0 + 1.0 / shape)).exp_m1()
        }
    }
}

/// Lengths with their probabilities, which stand in for an interval of mean 1.
///
/// They come from the trapezoidal rule in a variable that runs over the whole line, where that rule converges
/// exponentially (Trefethen and Weideman, 2014).
pub(super) struct Quadrature(Vec<(f64, f64)>);

impl Quadrature {
    /// A rule that is fine enough for the chances of up to `count` Poisson events in the interval.
    pub(super) fn new(shape: Shape, count: u32) -> Self {
        // The chance of k events is a bump of width 1/√k in the logarithm of the length, and a step of half a
        // bump's width leaves an error far below rounding.
        let count = f64::from(count.max(64));
        let step = |curvature: f64| 0.5 / curvature.sqrt();
        match shape {
            Shape::Fixed => Self(vec![(1.0, 1.0)]),
            Shape::Exponential => Self::new(Shape::Gamma { shape: 1.0 }, count as u32),
            Shape::Uniform { spread } => Self::trapezoidal(step(4.0 * count), |x| {
                (1.0 - spread + 2.0 * spread / (1.0 + (-2.0 * x).exp()), -2.0 * x.cosh().ln())
            }),
            Shape::Gamma { shape } => {
                Self::trapezoidal(step(shape + count), |x| (x.exp(), shape * (x - x.exp_m1())))
            }
            Shape::Lognormal { sigma } => {
                Self::trapezoidal(step(1.0 + sigma * sigma * count), |x| ((sigma * x).exp(), -x * x / 2.0))
            }
            Shape::Weibull { shape } => {
                Self::trapezoidal(step(8.0 + count / shape.min(shape * shape)), |x| {
                    ((x / shape).exp(), x - x.exp_m1())
                })
            }
        }
    }

    /// `point` gives the length and the logarithm of the density, each up to a constant, which peaks at 0.
    fn trapezoidal(step: f64, point: impl Fn(f64) -> (f64, f64)) -> Self {
        let counts = |&(length, log_weight): &(f64, f64)| {
            log_weight > if length < INSTANT { 1.5 * f64::EPSILON.ln() } else { LEAST_LOG_WEIGHT }
        };
        let side =
            |from: u32, step: f64| (from..).map(move |n| f64::from(n) * step).map(&point).take_while(counts);
        let mut points: Vec<_> = side(0, step).chain(side(1, -step)).map(|(s, log)| (s, log.exp())).collect();
        let total: f64 = points.iter().map(|point| point.1).sum();
        let mean = points.iter().map(|(length, weight)| length * weight).sum::<f64>() / total;
        points.iter_mut().for_each(|point| *point = (point.0 / mean, point.1 / total));
        Self(points)
    }

    /// The number of lengths.
    pub(super) fn size(&self) -> usize {
        self.0.len()
    }

    /// The mean of a function of the length.
    pub(super) fn mean(&self, function: impl Fn(f64) -> f64) -> f64 {
        self.0.iter().map(|&(length, weight)| weight * function(length)).sum()
    }

    /// The law of the number of Poisson events in the interval, of which there are `mean` on average.
    pub(super) fn events(&self, mean: f64, most: usize) -> Events {
        let (mut exactly, mut beyond, mut excess) = (vec![0.0; most + 1], 0.0, 0.0);
        for &(length, weight) in &self.0 {
            let mean = (mean * length).max(f64::MIN_POSITIVE);
            let start = (mean as usize).min(most);
            let at_start = weight * (start as f64 * mean.ln() - mean - ln_gamma(start as f64 + 1.0)).exp();
            let (mut chance, mut listed, mut shortfall) = (at_start, 0.0, 0.0);
            for count in (0..=start).rev() {
                if chance < NEGLIGIBLE {
                    break;
                }
                exactly[count] += chance;
                (listed, shortfall) = (listed + chance, shortfall + (most - count) as f64 * chance);
                chance *= count as f64 / mean;
            }
            if mean > most as f64 {
                // Much of the mass lies beyond the list, so subtracting loses no digits.
                beyond += weight - listed;
                excess += weight * (mean - most as f64) + shortfall;
                continue;
            }
            let (mut count, mut chance) = (start + 1, at_start * mean / (start + 1) as f64);
            while chance > NEGLIGIBLE {
                match exactly.get_mut(count) {
                    Some(exactly) => *exactly += chance,
                    None => (beyond, excess) = (beyond + chance, excess + (count - most) as f64 * chance),
                }
                count += 1;
                chance *= mean / count as f64;
            }
        }
        let mut events =
            Events { none: exactly[0], more_than: vec![beyond; most + 1], excess: vec![excess; most + 1] };
        for count in (0..most).rev() {
            events.more_than[count] = events.more_than[count + 1] + exactly[count + 1];
            events.excess[count] = events.excess[count + 1] + events.more_than[count];
        }
        events
    }
}

/// The law of a number A of events.
pub(super) struct Events {
    /// P(A = 0).
    pub(super) none: f64,
    /// P(A > k), for each k from 0.
    pub(super) more_than: Vec<f64>,
    /// The mean of max(A − k, 0), for each k from 0.
    pub(super) excess: Vec<f64>,
}
