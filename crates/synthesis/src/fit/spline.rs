//! A smooth function through noisy or scattered samples.
//!
//! It is a cubic tensor spline with a penalty on bending (Eilers and Marx's P-spline). Restricted
//! maximum likelihood weighs the penalty, so exact samples are interpolated and noise is averaged out.

mod band;

use super::{
    Error, Watch,
    domain::{Point, Survey, peak},
};
use band::Band;
use std::cmp::Ordering;

/// A few coefficients by index, each with a multiplier.
type Stencil = Vec<(usize, f64)>;

pub(super) struct Spline {
    /// One for each variable.
    warps: Vec<Warp>,
    /// The coefficients along each side; three more than the cells.
    side: usize,
    mean: f64,
    coefficients: Vec<f64>,
    /// The estimated standard deviation of the samples about the function.
    pub noise: f64,
}

impl Spline {
    pub(super) fn through(samples: &Survey, variables: usize, watch: &Watch) -> Result<Self, Error> {
        let (side, count) = ([515_usize, 32, 11][variables - 1], samples.values.len());
        let (size, reach) =
            (side.pow(variables as u32), 3 * (0..variables as u32).map(|v| side.pow(v)).sum::<usize>());
        let mean = samples.values.iter().sum::<f64>() / count as f64;
        let warps = (0..variables).map(|variable| Warp::of(samples.points.axis(variable))).collect();
        let mut spline = Self { warps, side, mean, coefficients: Vec::new(), noise: 0.0 };

        let (mut gram, mut moments) = (Band::new(size, reach), vec![0.0; size]);
        for sample in watched(samples, watch) {
            let (point, value) = sample?;
            let stencil = spline.stencil(point);
            gram.add_square(&stencil, 1.0);
            stencil.iter().for_each(|&(index, weight)| moments[index] += weight * (value - mean));
        }

        // A plane costs nothing to bend, so it takes its degrees of freedom from both counts.
        let (bends, plane) = (spline.bends(), variables + 1);
        let freedom = count.saturating_sub(plane).max(1) as f64;
        let mut best = (f64::INFINITY, Vec::new(), 0.0);
        for power in -4..=(4.0 * (side as f64).log10()) as i32 {
            let stiffness = 10_f64.powi(power) * count as f64 / size as f64;
            let mut system = gram.clone();
            bends.iter().for_each(|bend| system.add_square(bend, stiffness));
            let Some(log_determinant) = system.factorize() else { continue };
            spline.coefficients = system.solve(moments.clone());
            let mut misfit = stiffness * bends.iter().map(|bend| spline.apply(bend).powi(2)).sum::<f64>();
            for sample in watched(samples, watch) {
                let (point, value) = sample?;
                misfit += (spline.at(point) - value).powi(2);
            }
            let deviance = freedom * misfit.ln() + log_determinant - (size - plane) as f64 * stiffness.ln();
            // With a handful of samples the evidence is flat, and then they are taken at their word.
            let deviance = deviance - if power == -4 { 2.0 } else { 0.0 };
            if deviance < best.0 {
                best = (deviance, spline.coefficients.clone(), (misfit / freedom).sqrt());
            }
        }
        if best.1.is_empty() || !fix_a_plane(samples, variables) {
            let cause =
                "the samples lie on one line or plane, so they do not fix a function on the whole domain";
            return Err(Error::input(cause, "add samples elsewhere, or fit fewer variables"));
        }
        let noise =
            if best.2 > 1e-9 * peak(samples.values.iter().map(|value| value.abs())).1 { best.2 } else { 0.0 };
        Ok(Self { coefficients: best.1, noise, ..spline })
    }

    pub(super) fn at(&self, point: Point) -> f64 {
        self.mean + self.apply(&self.stencil(point))
    }

    fn apply(&self, stencil: &Stencil) -> f64 {
        stencil.iter().map(|&(index, weight)| weight * self.coefficients[index]).sum()
    }

    /// The B-splines that are not zero at a point.
    fn stencil(&self, point: Point) -> Stencil {
        let cells = self.side - 3;
        let mut stencil = vec![(0, 1.0)];
        for (warp, share) in self.warps.iter().zip(point) {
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

    /// Every second difference of the coefficients, the mixed ones too: a thin plate's bending.
    fn bends(&self) -> Vec<Stencil> {
        let strides: Vec<_> = (0..self.warps.len() as u32).map(|v| self.side.pow(v)).collect();
        let mut bends = Vec::new();
        for at in 0..self.side.pow(self.warps.len() as u32) {
            let has_room = |stride: usize, steps: usize| at / stride % self.side + steps < self.side;
            for (index, &a) in strides.iter().enumerate() {
                if has_room(a, 2) {
                    bends.push(vec![(at, 1.0), (at + a, -2.0), (at + 2 * a, 1.0)]);
                }
                for &b in strides[..index].iter().filter(|&&b| has_room(a, 1) && has_room(b, 1)) {
                    let twice = std::f64::consts::SQRT_2;
                    bends.push(vec![(at, twice), (at + a, -twice), (at + b, -twice), (at + a + b, twice)]);
                }
            }
        }
        bends
    }
}

/// A logarithmic scale for a variable whose samples crowd at one end, as the doses of an assay do.
/// On an even scale they would share one cell, and their differences would pass for noise.
struct Warp {
    /// The share of the range that the crowd takes; 0.5 for an even scale.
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

/// The samples, with a look at the watch every so often.
fn watched<'a>(
    samples: &'a Survey,
    watch: &'a Watch,
) -> impl Iterator<Item = Result<(Point, f64), Error>> + 'a {
    let check = |index: usize| if index.is_multiple_of(4096) { watch.check() } else { Ok(()) };
    samples
        .values
        .iter()
        .enumerate()
        .map(move |(at, &value)| check(at).map(|()| (samples.points.get(at), value)))
}

/// Whether just one plane fits the samples best. The penalty settles everything else.
fn fix_a_plane(samples: &Survey, variables: usize) -> bool {
    let mut gram = Band::new(variables + 1, variables);
    for point in samples.points.iter() {
        gram.add_square(&[1.0].into_iter().chain(point).take(variables + 1).enumerate().collect(), 1.0);
    }
    gram.factorize().is_some()
}
