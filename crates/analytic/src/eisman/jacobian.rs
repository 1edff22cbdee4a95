//! The derivative of equation (1), cut into strongly connected sections that are handled one by one.

use super::linear::{Lu, gmres};
use super::scatter::scatter;
use crate::vector::{add, dot};
use spikewalk_model::graph::Components;

/// Sections up to this size are handled as dense matrices.
const DENSE: usize = 160;

/// The most distinct eigenvalues that are sought in a larger section.
const FEW_EIGENVALUES: usize = 16;

/// A sparse square matrix J.
pub(super) struct Jacobian {
    rows: Vec<Vec<(usize, f64)>>,
    /// Each section comes after all that its rows refer to.
    sections: Vec<Section>,
}

/// A diagonal block of J − I.
struct Section {
    members: Vec<usize>,
    /// The entries of J, numbered within the section.
    entries: Vec<(usize, usize, f64)>,
}

impl Jacobian {
    /// Entries in the same place add up.
    pub(super) fn new(rows: Vec<Vec<(usize, f64)>>) -> Self {
        let components = Components::new(rows.len(), |row| rows[row].iter().map(|entry| entry.0 as u32));
        let (mut places, mut sections) = (vec![(usize::MAX, 0); rows.len()], Vec::new());
        for (section, nodes) in components.iter().rev().enumerate() {
            let members: Vec<usize> = nodes.iter().map(|&node| node as usize).collect();
            members.iter().enumerate().for_each(|(place, &member)| places[member] = (section, place));
            let mut entries = Vec::new();
            for (row, &member) in members.iter().enumerate() {
                let inside = rows[member].iter().filter(|&&(column, _)| places[column].0 == section);
                entries.extend(inside.map(|&(column, slope)| (row, places[column].1, slope)));
            }
            sections.push(Section { members, entries });
        }
        Self { rows, sections }
    }

    /// The inverse of (1 + `shift`)·I − J. Each unknown is found to an accuracy relative to its `scale`.
    pub(super) fn resolvent<'a>(&'a self, shift: f64, scale: &'a [f64]) -> Resolvent<'a> {
        let factor = |section: &Section| {
            let size = section.members.len();
            (2..=DENSE).contains(&size).then(|| {
                let mut matrix = vec![0.0; size * size];
                matrix.iter_mut().step_by(size + 1).for_each(|entry| *entry = 1.0 + shift);
                section.scaled(scale).for_each(|(row, column, slope)| matrix[row * size + column] -= slope);
                Lu::new(matrix, size)
            })
        };
        Resolvent { jacobian: self, shift, scale, factors: self.sections.iter().map(factor).collect() }
    }

    /// The spectral abscissa of J − I: the largest real part among its eigenvalues.
    pub(super) fn abscissa(&self) -> f64 {
        self.sections.iter().map(Section::abscissa).fold(f64::NEG_INFINITY, f64::max)
    }
}

/// A matrix (1 + shift)·I − J that is ready to solve with. Small sections are factored, and large ones iterated.
pub(super) struct Resolvent<'a> {
    jacobian: &'a Jacobian,
    shift: f64,
    scale: &'a [f64],
    factors: Vec<Option<Lu>>,
}

impl Resolvent<'_> {
    pub(super) fn solve(&self, side: Vec<f64>) -> Vec<f64> {
        let mut solution = vec![0.0; side.len()];
        for (section, factors) in self.jacobian.sections.iter().zip(&self.factors) {
            let known = |row: usize| {
                let upstream =
                    self.jacobian.rows[row].iter().map(|&(column, slope)| slope * solution[column]);
                side[row] + upstream.sum::<f64>()
            };
            if let [member] = section.members[..] {
                solution[member] = known(member) / (self.shift - section.abscissa());
                continue;
            }
            let known: Vec<f64> = section.members.iter().map(|&row| known(row) / self.scale[row]).collect();
            let found = match factors {
                Some(factors) => factors.solve(&known),
                None => self.iterate(section, &known),
            };
            section.members.iter().zip(found).for_each(|(&row, x)| solution[row] = x * self.scale[row]);
        }
        solution
    }

    fn iterate(&self, section: &Section, side: &[f64]) -> Vec<f64> {
        let entries: Vec<_> = section.scaled(self.scale).collect();
        let apply = |x: &[f64], y: &mut [f64]| {
            y.iter_mut().zip(x).for_each(|(y, x)| *y = (1.0 + self.shift) * x);
            entries.iter().for_each(|&(row, column, slope)| y[row] -= slope * x[column]);
        };
        gmres(apply, side, 1e-4, 300)
    }
}

impl Section {
    fn scaled(&self, scale: &[f64]) -> impl Iterator<Item = (usize, usize, f64)> {
        let scale = |place: usize| scale[self.members[place]];
        self.entries
            .iter()
            .map(move |&(row, column, slope)| (row, column, slope * scale(column) / scale(row)))
    }

    /// The growth rate of exp(t·(J − I)) over the latest doubling of t. A small section squares the whole
    /// matrix, which resolves rates down to rounding error; a large one follows a single disturbance.
    fn abscissa(&self) -> f64 {
        let size = self.members.len();
        if size == 1 {
            return self.entries.iter().map(|entry| entry.2).sum::<f64>() - 1.0;
        }
        if let Some(projected) = (size > DENSE).then(|| self.projection()).flatten() {
            return projected.abscissa();
        }
        let mut sums = vec![1.0; size];
        self.entries.iter().for_each(|&(row, _, slope)| sums[row] += slope.abs());
        let step = 1.0 / sums.into_iter().fold(0.0, f64::max);
        let (mut time, mut logarithm, mut rate) = (step, 0.0_f64, 0.0);
        if size <= DENSE {
            let unit = |column| (0..size).map(|row| f64::from(u8::from(row == column))).collect();
            let mut power: Vec<f64> =
                (0..size).flat_map(|column| self.evolve(unit(column), step, 18)).collect();
            while logarithm.abs() < 1e4 && time < 1e16 {
                power = square(&power, size);
                let gain = logarithm + normalize(&mut power);
                (rate, logarithm, time) = (gain / time, logarithm + gain, 2.0 * time);
            }
        } else {
            let mut disturbance: Vec<f64> = (0..size).map(|index| scatter(0, index)).collect();
            while logarithm.abs() < 30.0 && time < 500.0 {
                let mut gain = 0.0;
                for _ in 0..(time / step).round() as usize {
                    disturbance = self.evolve(disturbance, step, 4);
                    gain += normalize(&mut disturbance);
                }
                (rate, logarithm, time) = (gain / time, logarithm + gain, 2.0 * time);
            }
        }
        rate
    }

    /// A small matrix with the same eigenvalues, if J has only a few distinct ones, as in a net wired all to all.
    /// The powers of J then span a small space from any start (Arnoldi's method).
    fn projection(&self) -> Option<Self> {
        let mut start: Vec<f64> = (0..self.members.len()).map(|index| scatter(0, index)).collect();
        normalize(&mut start);
        let (mut basis, mut entries, mut norm) = (vec![start], Vec::new(), 0.0_f64);
        for column in 0..FEW_EIGENVALUES {
            let mut next = vec![0.0; self.members.len()];
            self.entries.iter().for_each(|&(row, at, slope)| next[row] += slope * basis[column][at]);
            norm = norm.max(dot(&next, &next).sqrt());
            // The second pass removes what rounding left of the first. Entries in the same place add up.
            for (row, vector) in basis.iter().enumerate().chain(basis.iter().enumerate()) {
                let along = dot(&next, vector);
                add(&mut next, -along, vector);
                entries.push((row, column, along));
            }
            let across = normalize(&mut next).exp();
            if across <= 1e-11 * norm {
                return Some(Self { members: (0..=column).collect(), entries });
            }
            entries.push((column + 1, column, across));
            basis.push(next);
        }
        None
    }

    /// exp(`time`·(J − I))·`start`, by its power series up to `order`.
    fn evolve(&self, start: Vec<f64>, time: f64, order: u32) -> Vec<f64> {
        (1..=order).rev().fold(start.clone(), |inner, term| {
            let factor = time / f64::from(term);
            let mut outer: Vec<f64> = start.iter().zip(&inner).map(|(x, y)| x - factor * y).collect();
            self.entries
                .iter()
                .for_each(|&(row, column, slope)| outer[row] += factor * slope * inner[column]);
            outer
        })
    }
}

fn square(matrix: &[f64], size: usize) -> Vec<f64> {
    let mut product = vec![0.0; matrix.len()];
    for (sums, weights) in product.chunks_mut(size).zip(matrix.chunks(size)) {
        for (weight, terms) in weights.iter().zip(matrix.chunks(size)) {
            add(sums, *weight, terms);
        }
    }
    product
}

/// Scales to length 1, and returns the logarithm of the former length.
fn normalize(values: &mut [f64]) -> f64 {
    let length = dot(values, values).sqrt();
    values.iter_mut().for_each(|value| *value /= length);
    length.ln()
}
