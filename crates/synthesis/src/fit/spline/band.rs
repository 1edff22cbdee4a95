//! Cholesky's method for the banded normal equations of a spline.

/// A sparse linear combination of a spline's coefficients, as pairs of an index and a weight.
pub(super) type Stencil = Vec<(usize, f64)>;

/// The lower half of a symmetric band matrix. Each row holds its entries within the band, ending with the
/// diagonal.
#[derive(Clone)]
pub(super) struct Band(Vec<Vec<f64>>);

/// The dot product of two rows whose last entries are in the same column.
fn overlap(a: &[f64], b: &[f64]) -> f64 {
    a.iter().rev().zip(b.iter().rev()).map(|(a, b)| a * b).sum()
}

impl Band {
    pub(super) fn new(size: usize, bandwidth: usize) -> Self {
        Self((0..size).map(|row| vec![0.0; row.min(bandwidth) + 1]).collect())
    }

    /// Adds `weight` times the outer product of `stencil` with itself.
    pub(super) fn add_square(&mut self, stencil: &Stencil, weight: f64) {
        for &(i, a) in stencil {
            let row = &mut self.0[i];
            let diagonal = row.len() - 1;
            stencil
                .iter()
                .filter(|(j, _)| *j <= i)
                .for_each(|&(j, b)| row[diagonal - (i - j)] += weight * a * b);
        }
    }

    /// Replaces the matrix by its Cholesky factor, and returns the logarithm of its determinant; `None` if it
    /// is singular.
    pub(super) fn factorize(&mut self) -> Option<f64> {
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
    pub(super) fn solve(&self, mut values: Vec<f64>) -> Vec<f64> {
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
