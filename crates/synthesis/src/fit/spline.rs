//! A smooth function through noisy or scattered samples.
//!
//! It is a cubic tensor spline with a penalty on bending (Eilers and Marx's P-spline). Restricted
//! maximum likelihood weighs the penalty, so exact samples are interpolated and noise is averaged out.

use super::{
    Error, Watch,
    domain::{Point, Survey},
};

/// A few coefficients by index, each with a multiplier.
type Stencil = Vec<(usize, f64)>;

pub(super) struct Spline {
    variables: usize,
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
        let mut spline = Self { variables, side, mean, coefficients: Vec::new(), noise: 0.0 };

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
        Ok(Self { coefficients: best.1, noise: best.2, ..spline })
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
        for share in &point[..self.variables] {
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
        let strides: Vec<_> = (0..self.variables as u32).map(|v| self.side.pow(v)).collect();
        let mut bends = Vec::new();
        for at in 0..self.side.pow(self.variables as u32) {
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

/// The lower half of a symmetric band matrix. Row `i` holds its entries up to and with the diagonal.
#[derive(Clone)]
struct Band(Vec<Vec<f64>>);

/// The product of two rows whose last entries are in the same column.
fn overlap(a: &[f64], b: &[f64]) -> f64 {
    a.iter().rev().zip(b.iter().rev()).map(|(a, b)| a * b).sum()
}

impl Band {
    fn new(size: usize, reach: usize) -> Self {
        Self((0..size).map(|row| vec![0.0; row.min(reach) + 1]).collect())
    }

    fn add_square(&mut self, stencil: &Stencil, weight: f64) {
        for &(i, a) in stencil {
            let row = &mut self.0[i];
            let diagonal = row.len() - 1;
            stencil
                .iter()
                .filter(|(j, _)| *j <= i)
                .for_each(|&(j, b)| row[diagonal - (i - j)] += weight * a * b);
        }
    }

    /// Becomes its own Cholesky factor and returns the logarithm of the determinant; `None` if singular.
    fn factorize(&mut self) -> Option<f64> {
        let mut log_determinant = 0.0;
        for i in 0..self.0.len() {
            let (above, rest) = self.0.split_at_mut(i);
            let (diagonal, row) = rest[0].split_last_mut()?;
            for (k, earlier) in above[i - row.len()..].iter().enumerate() {
                let (pivot, earlier) = earlier.split_last()?;
                row[k] = (row[k] - overlap(&row[..k], earlier)) / pivot;
            }
            let square = Some(*diagonal - overlap(row, row)).filter(|square| *square > 1e-11 * *diagonal)?;
            log_determinant += square.ln();
            *diagonal = square.sqrt();
        }
        Some(log_determinant)
    }

    /// Solves the system, once it has been factorized.
    fn solve(&self, mut values: Vec<f64>) -> Vec<f64> {
        let rows = || self.0.iter().map(|row| (&row[..row.len() - 1], row[row.len() - 1])).enumerate();
        for (i, (row, diagonal)) in rows() {
            values[i] = (values[i] - overlap(row, &values[..i])) / diagonal;
        }
        for (i, (row, diagonal)) in rows().rev() {
            values[i] /= diagonal;
            let solved = values[i];
            values[i - row.len()..i].iter_mut().zip(row).for_each(|(value, entry)| *value -= entry * solved);
        }
        values
    }
}
