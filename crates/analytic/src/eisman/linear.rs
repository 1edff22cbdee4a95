//! Linear solvers for a Jacobian, whose pivots may have any sign, unlike those of balance equations.

use crate::vector::{add, dot};

/// The factors of a dense matrix, with partial pivoting.
pub(super) struct Lu {
    rows: Vec<Vec<f64>>,
    order: Vec<usize>,
}

impl Lu {
    pub(super) fn new(matrix: Vec<f64>, size: usize) -> Self {
        let mut rows: Vec<Vec<f64>> = matrix.chunks(size).map(<[f64]>::to_vec).collect();
        let mut order: Vec<usize> = (0..size).collect();
        for k in 0..size {
            let best = (k..size).max_by(|&a, &b| rows[a][k].abs().total_cmp(&rows[b][k].abs())).unwrap_or(k);
            rows.swap(k, best);
            order.swap(k, best);
            let (done, rest) = rows.split_at_mut(k + 1);
            for row in rest.iter_mut().filter(|row| row[k] != 0.0) {
                let factor = row[k] / done[k][k];
                row[k] = factor;
                add(&mut row[k + 1..], -factor, &done[k][k + 1..]);
            }
        }
        Self { rows, order }
    }

    pub(super) fn solve(&self, side: &[f64]) -> Vec<f64> {
        let mut x: Vec<f64> = self.order.iter().map(|&row| side[row]).collect();
        for (k, row) in self.rows.iter().enumerate() {
            x[k] -= dot(&row[..k], &x);
        }
        for (k, row) in self.rows.iter().enumerate().rev() {
            x[k] = (x[k] - dot(&row[k + 1..], &x[k + 1..])) / row[k];
        }
        x
    }
}

/// GMRES (Saad and Schultz, 1986), where `apply` multiplies by the matrix.
///
/// It gives the best solution within `limit` products, or the first whose relative residual is below `tolerance`.
pub(super) fn gmres(
    apply: impl Fn(&[f64], &mut [f64]),
    side: &[f64],
    tolerance: f64,
    limit: usize,
) -> Vec<f64> {
    let length = dot(side, side).sqrt();
    // The Krylov `basis` is orthonormal. In it the matrix is Hessenberg, and Givens `rotations` turn that into
    // the triangle held in `columns`. `rest` is the right-hand side, rotated alike; it ends with the residual.
    let mut basis = vec![side.iter().map(|x| x / length).collect::<Vec<f64>>()];
    let (mut columns, mut rotations, mut rest) =
        (Vec::<Vec<f64>>::new(), Vec::<(f64, f64)>::new(), vec![length]);
    while columns.len() < limit && rest[columns.len()].abs() > tolerance * length {
        let (k, mut next) = (columns.len(), vec![0.0; side.len()]);
        apply(&basis[k], &mut next);
        let mut column = Vec::new();
        for vector in &basis {
            let along = dot(&next, vector);
            add(&mut next, -along, vector);
            column.push(along);
        }
        let across = dot(&next, &next).sqrt();
        basis.push(next.iter().map(|x| x / across).collect());
        for (i, &(cos, sin)) in rotations.iter().enumerate() {
            (column[i], column[i + 1]) =
                (cos * column[i] + sin * column[i + 1], cos * column[i + 1] - sin * column[i]);
        }
        let radius = column[k].hypot(across);
        let (cos, sin) = (column[k] / radius, across / radius);
        column[k] = radius;
        rest.push(-sin * rest[k]);
        rest[k] *= cos;
        rotations.push((cos, sin));
        columns.push(column);
    }
    let mut solution = vec![0.0; side.len()];
    for (k, column) in columns.iter().enumerate().rev() {
        let weight = rest[k] / column[k];
        add(&mut rest, -weight, column);
        add(&mut solution, weight, &basis[k]);
    }
    solution
}
