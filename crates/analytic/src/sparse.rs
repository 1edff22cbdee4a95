//! Sparse linear systems: elimination where the band is narrow, and BiCGSTAB where it would fill in.

use crate::vector::{add, dot};
use std::ops::Range;

/// The most multiplications spent on an exact factorization, per entry of the matrix.
const EXACT_WORK: usize = 300;
/// The relative residual at which BiCGSTAB stops.
const TOLERANCE: f64 = 1e-11;
/// The most BiCGSTAB iterations for one system.
const MAX_ITERATIONS: usize = 1000;

/// A square matrix in compressed rows, with the columns of each row in order.
#[derive(Debug, Clone)]
pub(crate) struct Matrix {
    starts: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
}

impl Matrix {
    /// The matrix of these (row, column, value) entries. Entries in one place add.
    pub(crate) fn new(size: usize, entries: Vec<(u32, u32, f64)>) -> Self {
        let mut ends = vec![0; size + 1];
        entries.iter().for_each(|entry| ends[entry.0 as usize + 1] += 1);
        (0..size).for_each(|row| ends[row + 1] += ends[row]);
        let mut cells = vec![(0, 0.0); entries.len()];
        for (row, column, value) in entries {
            cells[ends[row as usize]] = (column, value);
            ends[row as usize] += 1;
        }
        let (mut matrix, mut start) = (Self::with_capacity(size, cells.len()), 0);
        for &end in &ends[..size] {
            let row = &mut cells[std::mem::replace(&mut start, end)..end];
            row.sort_unstable_by_key(|cell| cell.0);
            for same in row.chunk_by(|a, b| a.0 == b.0) {
                matrix.columns.push(same[0].0);
                matrix.values.push(same.iter().map(|cell| cell.1).sum());
            }
            matrix.starts.push(matrix.columns.len());
        }
        matrix
    }

    fn with_capacity(size: usize, entries: usize) -> Self {
        let mut starts = Vec::with_capacity(size + 1);
        starts.push(0);
        Self { starts, columns: Vec::with_capacity(entries), values: Vec::with_capacity(entries) }
    }

    pub(crate) fn size(&self) -> usize {
        self.starts.len() - 1
    }

    pub(crate) fn entry_count(&self) -> usize {
        self.values.len()
    }

    fn span(&self, row: usize) -> Range<usize> {
        self.starts[row]..self.starts[row + 1]
    }

    fn cells(&self, span: Range<usize>) -> impl Iterator<Item = (usize, f64)> {
        self.columns[span.clone()].iter().zip(&self.values[span]).map(|(&at, &value)| (at as usize, value))
    }

    /// The columns and values of a row.
    pub(crate) fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        self.cells(self.span(row))
    }

    /// Every (row, column, value).
    pub(crate) fn entries(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        (0..self.size()).flat_map(|row| self.row(row).map(move |(column, value)| (row, column, value)))
    }

    /// How far the entries reach below and above the diagonal.
    pub(crate) fn band(&self) -> (usize, usize) {
        self.entries().fold((0, 0), |(below, above), (row, column, _)| {
            (below.max(row.saturating_sub(column)), above.max(column.saturating_sub(row)))
        })
    }

    fn dot(&self, span: Range<usize>, vector: &[f64]) -> f64 {
        self.cells(span).map(|(column, value)| value * vector[column]).sum()
    }

    /// Overwrites `product` with this matrix times `vector`.
    pub(crate) fn multiply(&self, vector: &[f64], product: &mut [f64]) {
        for (row, product) in product.iter_mut().enumerate() {
            *product = self.dot(self.span(row), vector);
        }
    }

    /// The same matrix with every place in the band stored, which leaves room for all fill-in.
    fn padded(&self, (below, above): (usize, usize)) -> Self {
        let size = self.size();
        let mut padded = Self::with_capacity(size, size * size.min(below + above + 1));
        for row in 0..size {
            let (first, start) = (row.saturating_sub(below), padded.values.len());
            padded.columns.extend(first as u32..size.min(row + above + 1) as u32);
            padded.values.resize(padded.columns.len(), 0.0);
            self.row(row).for_each(|(column, value)| padded.values[start + column - first] = value);
            padded.starts.push(padded.columns.len());
        }
        padded
    }
}

/// A matrix ready to solve with. Its diagonal must be stored, and its principal minors must not be
/// negative, as holds for balance equations: there is no pivoting.
pub(crate) struct System {
    matrix: Matrix,
    /// The factors L and U in one matrix. Unless they are `exact`, entries outside the pattern of `matrix`
    /// are dropped. That is the incomplete factorization ILU(0), which serves as a preconditioner.
    factors: Matrix,
    /// Where each row's diagonal entry is stored in `factors`.
    diagonal: Vec<usize>,
    exact: bool,
}

impl System {
    /// Factors the matrix: exactly if its band is narrow enough for that to be cheap, or else incompletely.
    pub(crate) fn new(matrix: Matrix) -> Self {
        let (size, band) = (matrix.size(), matrix.band());
        let work = size.saturating_mul(band.0 + 1).saturating_mul(band.1 + 1);
        let exact =
            size <= 64 || (work <= EXACT_WORK * matrix.entry_count() && size * band.0.max(band.1) < 1 << 23);
        let mut factors = if exact { matrix.padded(band) } else { matrix.clone() };
        let (mut diagonal, mut places) = (Vec::with_capacity(size), vec![0; size]);
        for row in 0..size {
            let span = factors.span(row);
            span.clone().for_each(|at| places[factors.columns[at] as usize] = at);
            // A singular matrix gets a pivot of the size of its rounding error.
            let least = factors.values[places[row]].abs().max(f64::MIN_POSITIVE.sqrt()) * f64::EPSILON;
            for at in span.start..places[row] {
                let above = factors.columns[at] as usize;
                let factor = factors.values[at] / factors.values[diagonal[above]];
                factors.values[at] = factor;
                for source in diagonal[above] + 1..factors.starts[above + 1] {
                    let place = places[factors.columns[source] as usize];
                    if place >= span.start {
                        factors.values[place] -= factor * factors.values[source];
                    }
                }
            }
            factors.values[places[row]] = factors.values[places[row]].max(least);
            diagonal.push(places[row]);
        }
        Self { matrix, factors, diagonal, exact }
    }

    /// Solves with the factors in place, by forward and back substitution.
    fn substitute(&self, vector: &mut [f64]) {
        let factors = &self.factors;
        for (row, &diagonal) in self.diagonal.iter().enumerate() {
            vector[row] -= factors.dot(factors.starts[row]..diagonal, vector);
        }
        for (row, &diagonal) in self.diagonal.iter().enumerate().rev() {
            let known = factors.dot(diagonal + 1..factors.starts[row + 1], vector);
            vector[row] = (vector[row] - known) / factors.values[diagonal];
        }
    }

    /// The best solution found, and its residual as a share of `right`; 0 after exact elimination.
    pub(crate) fn solve(&self, right: Vec<f64>) -> (Vec<f64>, f64) {
        self.solve_while(right, || true)
    }

    /// Like [`Self::solve`], but asks `may_continue` before each iteration.
    pub(crate) fn solve_while(
        &self,
        mut right: Vec<f64>,
        may_continue: impl FnMut() -> bool,
    ) -> (Vec<f64>, f64) {
        let scale = right.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
        if self.exact || scale == 0.0 {
            self.substitute(&mut right);
            return (right, 0.0);
        }
        right.iter_mut().for_each(|value| *value /= scale);
        let (mut solution, residual) = self.bicgstab(right, may_continue);
        solution.iter_mut().for_each(|value| *value *= scale);
        (solution, residual)
    }

    /// Van der Vorst's method, preconditioned on the right, and restarted when it nears a breakdown.
    fn bicgstab(&self, mut residual: Vec<f64>, mut may_continue: impl FnMut() -> bool) -> (Vec<f64>, f64) {
        let [mut solution, mut step, mut image, mut second_image] =
            [(); 4].map(|()| vec![0.0; residual.len()]);
        let (mut shadow, mut direction) = (residual.clone(), residual.clone());
        let mut rho = dot(&residual, &residual);
        let (start, mut best) = (rho, (solution.clone(), 1.0));
        let advance = |along: &[f64], step: &mut Vec<f64>, image: &mut [f64]| {
            step.copy_from_slice(along);
            self.substitute(step);
            self.matrix.multiply(step, image);
        };
        for _ in (0..MAX_ITERATIONS).take_while(|_| may_continue()) {
            advance(&direction, &mut step, &mut image);
            let alpha = rho / dot(&shadow, &image);
            add(&mut solution, alpha, &step);
            add(&mut residual, -alpha, &image);
            let mut omega = 0.0;
            if dot(&residual, &residual) > start * TOLERANCE.powi(2) {
                advance(&residual, &mut step, &mut second_image);
                omega = dot(&second_image, &residual) / dot(&second_image, &second_image);
                add(&mut solution, omega, &step);
                add(&mut residual, -omega, &second_image);
            }
            let square = dot(&residual, &residual);
            let left = (square / start).sqrt();
            if left < best.1 {
                best.0.copy_from_slice(&solution);
                best.1 = left;
            }
            if left <= TOLERANCE || !left.is_finite() {
                break;
            }
            let next = dot(&shadow, &residual);
            if next.abs() < 1e-12 * (square * dot(&shadow, &shadow)).sqrt() || omega == 0.0 {
                shadow.copy_from_slice(&residual);
                direction.copy_from_slice(&residual);
                rho = square;
                continue;
            }
            let beta = next / std::mem::replace(&mut rho, next) * alpha / omega;
            for ((direction, residual), image) in direction.iter_mut().zip(&residual).zip(&image) {
                *direction = residual + beta * (*direction - omega * image);
            }
        }
        best
    }
}
