//! A smooth function through noisy or scattered samples.
//!
//! It is a cubic tensor-product B-spline with a penalty on second differences (Eilers and Marx's P-spline).
//! The weight of the penalty is chosen by restricted maximum likelihood (REML), so exact samples are
//! interpolated and noise is averaged out.

mod band;

use super::error::Error;
use super::points::{Point, Tabulation, argmax};
use super::progress::Progress;
use band::{Band, Stencil};
use std::cmp::Ordering;

pub(super) struct Spline {
    /// One for each variable.
    warps: Vec<Warp>,
    /// The number of coefficients along each variable, which is three more than the number of cells.
    side: usize,
    mean: f64,
    coefficients: Vec<f64>,
    /// The estimated standard deviation of the samples about the function.
    pub noise: f64,
}

impl Spline {
    pub(super) fn through(
        samples: &Tabulation,
        variables: usize,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let (side, count) = ([515_usize, 32, 11][variables - 1], samples.values.len());
        let (size, bandwidth) =
            (side.pow(variables as u32), 3 * (0..variables as u32).map(|v| side.pow(v)).sum::<usize>());
        let mean = samples.values.iter().sum::<f64>() / count as f64;
        let warps = (0..variables).map(|variable| Warp::of(samples.points.axis(variable))).collect();
        let mut spline = Self { warps, side, mean, coefficients: Vec::new(), noise: 0.0 };

        let (mut gram, mut moments) = (Band::new(size, bandwidth), vec![0.0; size]);
        for sample in interruptible(samples, progress) {
            let (point, value) = sample?;
            let stencil = spline.stencil(&point);
            gram.add_square(&stencil, 1.0);
            stencil.iter().for_each(|&(index, weight)| moments[index] += weight * (value - mean));
        }

        // A plane has no second differences, so its coefficients are not penalized. REML subtracts their
        // number both from that of the samples and from that of the coefficients.
        let (second_differences, plane) = (spline.second_differences(), variables + 1);
        let degrees_of_freedom = count.saturating_sub(plane).max(1) as f64;
        let mut best = (f64::INFINITY, Vec::new(), 0.0);
        for power in -4..=(4.0 * (side as f64).log10()) as i32 {
            let smoothing = 10_f64.powi(power) * count as f64 / size as f64;
            let mut system = gram.clone();
            second_differences.iter().for_each(|difference| system.add_square(difference, smoothing));
            let Some(log_determinant) = system.factorize() else { continue };
            spline.coefficients = system.solve(moments.clone());
            let mut misfit = smoothing
                * second_differences.iter().map(|difference| spline.apply(difference).powi(2)).sum::<f64>();
            for sample in interruptible(samples, progress) {
                let (point, value) = sample?;
                misfit += (spline.at(&point) - value).powi(2);
            }
            let deviance =
                degrees_of_freedom * misfit.ln() + log_determinant - (size - plane) as f64 * smoothing.ln();
            // With only a few samples the likelihood hardly depends on the smoothing. This bonus for the
            // least smoothing makes the spline interpolate them then.
            let deviance = deviance - if power == -4 { 2.0 } else { 0.0 };
            if deviance < best.0 {
                best = (deviance, spline.coefficients.clone(), (misfit / degrees_of_freedom).sqrt());
            }
        }
        if best.1.is_empty() || !determine_a_plane(samples, variables) {
            let cause =
                "the samples lie on one line or plane, so they do not fix a function on the whole domain";
            return Err(Error::input(cause, "add samples elsewhere, or fit fewer variables"));
        }
        let noise = if best.2 > 1e-9 * argmax(samples.values.iter().map(|value| value.abs())).1 {
            best.2
        } else {
            0.0
        };
        Ok(Self { coefficients: best.1, noise, ..spline })
    }

    pub(super) fn at(&self, point: &[f64]) -> f64 {
        self.mean + self.apply(&self.stencil(point))
    }

    fn apply(&self, stencil: &Stencil) -> f64 {
        stencil.iter().map(|&(index, weight)| weight * self.coefficients[index]).sum()
    }

    /// The B-splines that are not zero at a point.
    fn stencil(&self, point: &[f64]) -> Stencil {
        let cells = self.side - 3;
        let mut stencil = vec![(0, 1.0)];
        for (warp, &share) in self.warps.iter().zip(point) {
            let share = warp.apply(share);
            let cell = ((share * cells as f64) as usize).min(cells - 1);
            let t = share * cells as f64 - cell as f64;
            let inner = |t: f64| 2.0 / 3.0 - t * t * (1.0 - t / 2.0);
            let weights = [(1.0 - t).powi(3) / 6.0, inner(t), inner(1.0 - t), t.powi(3) / 6.0];
            let widen = |(index, weight): (usize, f64)| {
                [0, 1, 2, 3].map(|k| (index * self.side + cell + k, weight * weights[k]))
            };
            stencil = stencil.into_iter().flat_map(widen).collect();
        }
        stencil
    }

    /// Every second difference of the coefficients, including the mixed ones. The sum of their squares is a
    /// thin plate's bending energy.
    fn second_differences(&self) -> Vec<Stencil> {
        let strides: Vec<_> = (0..self.warps.len() as u32).map(|v| self.side.pow(v)).collect();
        let mut second_differences = Vec::new();
        for at in 0..self.side.pow(self.warps.len() as u32) {
            let has_room = |stride: usize, steps: usize| at / stride % self.side + steps < self.side;
            for (index, &a) in strides.iter().enumerate() {
                if has_room(a, 2) {
                    second_differences.push(vec![(at, 1.0), (at + a, -2.0), (at + 2 * a, 1.0)]);
                }
                for &b in strides[..index].iter().filter(|&&b| has_room(a, 1) && has_room(b, 1)) {
                    let twice = std::f64::consts::SQRT_2;
                    second_differences.push(vec![
                        (at, twice),
                        (at + a, -twice),
                        (at + b, -twice),
                        (at + a + b, twice),
                    ]);
                }
            }
        }
        second_differences
    }
}

/// A logarithmic scale for a variable whose samples are concentrated at one end of its range, as the doses of
/// an assay are. On a linear scale they would all fall into one cell of the spline, and their differences
/// would be mistaken for noise.
struct Warp {
    /// The median of the distinct samples, as a share of the range; or 0.5 for a linear scale.
    median: f64,
}

impl Warp {
    fn of(shares: &[f64]) -> Self {
        let mut distinct = shares.to_vec();
        distinct.sort_by(f64::total_cmp);
        distinct.dedup();
        let median = (distinct[(distinct.len() - 1) / 2] + distinct[distinct.len() / 2]) / 2.0;
        Self { median: if (0.15..=0.85).contains(&median) { 0.5 } else { median.clamp(1e-9, 1.0 - 1e-9) } }
    }

    /// Takes 0, the median and 1 to 0, 0.5 and 1.
    fn apply(&self, share: f64) -> f64 {
        let stretch = (1.0 - 2.0 * self.median) / self.median.powi(2);
        match self.median.total_cmp(&0.5) {
            Ordering::Less => (stretch * share).ln_1p() / stretch.ln_1p(),
            Ordering::Equal => share,
            Ordering::Greater => 1.0 - Self { median: 1.0 - self.median }.apply(1.0 - share),
        }
    }
}

/// Iterates over the samples, and now and then lets the caller stop the work.
fn interruptible<'a>(
    samples: &'a Tabulation,
    progress: &'a Progress,
) -> impl Iterator<Item = Result<(Point, f64), Error>> + 'a {
    let check = |index: usize| if index.is_multiple_of(4096) { progress.check() } else { Ok(()) };
    samples
        .values
        .iter()
        .enumerate()
        .map(move |(at, &value)| check(at).map(|()| (samples.points.get(at), value)))
}

/// Whether the samples determine a unique best plane. The penalty determines all the rest of the spline.
fn determine_a_plane(samples: &Tabulation, variables: usize) -> bool {
    let mut gram = Band::new(variables + 1, variables);
    for point in samples.points.iter() {
        gram.add_square(&[1.0].into_iter().chain(point).enumerate().collect(), 1.0);
    }
    gram.factorize().is_some()
}
