//! Solves a program that has rows for every point and columns for every atom, by row and column generation.
//!
//! Each round solves the program restricted to a small working set. It then adds the rows that this solution
//! violates, and the columns that would improve it.

use super::{
    atom::{Atom, AtomValues, Dictionary},
    program::{Flows, Limit, Program, Row, RowKey, Scalars},
    simplex::{Problem, SLACK},
};
use crate::fit::domain::MAX_VARIABLES;
use crate::fit::error::Error;
use crate::fit::points::Points;
use crate::fit::progress::Progress;
use std::{
    cell::Cell,
    collections::{BTreeSet, HashMap},
};

/// A row or a column leaves the working set after this many rounds out of the basis.
const MAX_IDLE_ROUNDS: u8 = 2;
/// No columns are added after this many rounds. Rows may be added for as many rounds again.
const ROUNDS: usize = 25;
/// A limit counts as violated when it is exceeded by this fraction.
const BROKEN: f64 = 2e-3;
/// The number of columns that come before the atoms'.
const SCALARS: usize = 3;

/// An atom whose spikes all raise the output's potential, or all lower it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Column {
    pub atom: Atom,
    pub raising: bool,
}

impl Column {
    /// Constant inhibition from outside is never useful: a higher firing rate of the output has the same
    /// effect for fewer events.
    fn is_useful(&self) -> bool {
        self.raising || self.atom.source.is_some() || !self.atom.factors.is_empty()
    }
}

/// The weights that a program chose.
#[derive(Debug, Clone, Default)]
pub(super) struct Mixture {
    /// Each column with its weight, which is its flow where the atom is at its maximum.
    pub columns: Vec<(Column, f64)>,
    pub scalars: Scalars,
}

impl Mixture {
    /// The flows at each point, without the output's own firings.
    pub(super) fn flows(&self, points: &Points) -> Vec<Flows> {
        let mut sums = vec![Flows { drain: self.scalars.rate, ..Flows::default() }; points.len()];
        let mut evaluated = AtomValues::default();
        for (column, weight) in &self.columns {
            column.atom.evaluate(points, &mut evaluated);
            for ((sum, flow), traffic) in sums.iter_mut().zip(&evaluated.flow).zip(&evaluated.traffic) {
                *(if column.raising { &mut sum.excitation } else { &mut sum.drain }) += weight * flow;
                sum.traffic += weight * traffic;
            }
        }
        sums
    }
}

/// The rows and columns of the restricted program, each with the number of rounds since it was last in the
/// basis.
#[derive(Debug, Clone)]
pub(super) struct WorkingSet {
    rows: Vec<(RowKey, u8)>,
    columns: Vec<(Column, u8)>,
    scalars: [bool; SCALARS],
}

/// The points of some rows in one array, so that evaluating an atom once gives its entry in all those rows.
struct RowLayout {
    points: Points,
    /// For each point, its row and its form.
    forms: Vec<(usize, Flows)>,
}

impl RowLayout {
    fn new<'a>(points: &Points, rows: impl Iterator<Item = (usize, &'a Row)>) -> Self {
        let forms =
            rows.flat_map(|(index, row)| row.forms.iter().map(move |&(at, form)| (at, (index, form))));
        let (indices, forms): (Vec<_>, Vec<_>) = forms.unzip();
        Self { points: points.select(&indices), forms }
    }

    /// For each point: its row, and what an atom adds to that row if it raises the output and if it lowers
    /// it.
    fn parts<'a>(&'a self, evaluated: &'a AtomValues) -> impl Iterator<Item = (usize, [f64; 2])> + 'a {
        self.forms.iter().zip(&evaluated.flow).zip(&evaluated.traffic).map(
            |((&(row, form), flow), traffic)| {
                (
                    row,
                    [form.excitation, form.drain]
                        .map(|coefficient| coefficient * flow + form.traffic * traffic),
                )
            },
        )
    }
}

impl WorkingSet {
    pub(super) fn new() -> Self {
        let rows = [RowKey::GapFloor, RowKey::GapCeiling, RowKey::RateFloor].map(|key| (key, 1)).into();
        Self { rows, columns: Vec::new(), scalars: [false; SCALARS] }
    }

    /// The same rows, and the columns of just these atoms.
    pub(super) fn with_only<'a>(&self, atoms: impl Iterator<Item = &'a Atom>) -> Self {
        let both = atoms.flat_map(|atom| [true, false].map(|raising| Column { atom: atom.clone(), raising }));
        let columns: BTreeSet<_> = both.filter(Column::is_useful).collect();
        let aged = |column: Column| {
            let basic = self.columns.iter().any(|(held, idle)| *idle == 0 && *held == column);
            (column, u8::from(!basic))
        };
        let mut set =
            Self { rows: self.rows.clone(), columns: columns.into_iter().map(aged).collect(), ..*self };
        set.retire();
        set
    }

    fn retire(&mut self) {
        self.rows.retain(|&(key, idle)| idle <= MAX_IDLE_ROUNDS || !matches!(key, RowKey::At(..)));
        self.columns.retain(|&(_, idle)| idle <= MAX_IDLE_ROUNDS);
    }

    /// The program's optimum, or `None` if rounding defeats the simplex method. Without a dictionary
    /// no columns are added. The arithmetic is added to `work`.
    pub(super) fn solve(
        &mut self,
        program: &Program,
        dictionary: Option<&Dictionary>,
        progress: &Progress,
        work: &Cell<f64>,
    ) -> Result<Option<Mixture>, Error> {
        let (mut solution, mut last_objective, mut growing) = (None, f64::INFINITY, dictionary.is_some());
        let points = &program.tabulation.points;
        for round in 0..2 * ROUNDS {
            progress.check()?;
            let mut rows: Vec<_> = self.rows.iter().map(|&(key, _)| program.row(key)).collect();
            rows.push(program.objective());
            let Some((mixture, prices, objective)) = self.solve_restricted(points, &rows) else { break };
            let (used, size) = (mixture.columns.len(), self.rows.len() * self.columns.len());
            let traced = 10 * program.tabulation.values.len() + 1000 * used;
            work.set(work.get() + (used * (3 * size + traced)) as f64);
            let broken = self.broken_rows(program, &mixture);
            let settled = (last_objective - objective).abs() < 2e-3 * objective.max(0.1);
            growing &= round < ROUNDS && !(settled && broken.len() < 3 + used / 4);
            let better = dictionary
                .filter(|_| growing)
                .map(|atoms| self.better_columns(points, &rows, &prices, &mixture, atoms))
                .unwrap_or_default();
            (solution, last_objective) = (Some(mixture), objective);
            if broken.is_empty() && better.is_empty() {
                break;
            }
            if growing {
                self.retire();
            }
            self.rows.extend(broken.into_iter().map(|key| (key, 1)));
            self.columns.extend(better.into_iter().map(|column| (column, 1)));
        }
        Ok(solution)
    }

    /// Solves the restricted program for the weights, the rows' dual values and the objective's value. The
    /// last of `rows` is the objective.
    fn solve_restricted(&mut self, points: &Points, rows: &[Row]) -> Option<(Mixture, Vec<f64>, f64)> {
        let problem = self.problem(points, rows);
        let atoms = self.columns.iter().map(|&(_, idle)| idle == 0);
        let basic = chosen(self.scalars.into_iter().chain(atoms));
        let tight = chosen(self.rows.iter().map(|&(_, idle)| idle == 0));
        let vertex = problem.solve(&basic, &tight).or_else(|| problem.solve(&[], &[]))?;

        let age = |idle: &mut u8, used: &Option<f64>| {
            *idle = if used.is_some() { 0 } else { idle.saturating_add(1) }
        };
        self.rows.iter_mut().zip(&vertex.prices).for_each(|((_, idle), price)| age(idle, price));
        self.columns
            .iter_mut()
            .zip(&vertex.values[SCALARS..])
            .for_each(|((_, idle), value)| age(idle, value));
        self.scalars = std::array::from_fn(|index| vertex.values[index].is_some());

        let values: Vec<_> = vertex.values.iter().map(|value| value.unwrap_or(0.0)).collect();
        // A weight within the solver's tolerance of 0 is rounding noise. Its chain would hardly ever fire.
        let used = self.columns.iter().zip(&values[SCALARS..]).filter(|(_, value)| **value > SLACK);
        let mixture = Mixture {
            columns: used.map(|((column, _), &value)| (column.clone(), value)).collect(),
            scalars: Scalars { rate: values[0], error: values[1], cost: values[2] },
        };
        let prices = vertex.prices.iter().map(|price| price.unwrap_or(0.0)).chain([1.0]).collect();
        Some((mixture, prices, problem.costs.iter().zip(&values).map(|(cost, value)| cost * value).sum()))
    }

    fn problem(&self, points: &Points, rows: &[Row]) -> Problem {
        let start = |row: &Row| {
            let mut entries = vec![row.scalars.rate, row.scalars.error, row.scalars.cost];
            entries.resize(SCALARS + self.columns.len(), 0.0);
            entries
        };
        let mut matrix: Vec<_> = rows.iter().map(start).collect();
        let (layout, mut evaluated) =
            (RowLayout::new(points, rows.iter().enumerate()), AtomValues::default());
        for (index, (column, _)) in self.columns.iter().enumerate() {
            column.atom.evaluate(&layout.points, &mut evaluated);
            for (row, parts) in layout.parts(&evaluated) {
                matrix[row][SCALARS + index] += parts[usize::from(!column.raising)];
            }
        }
        let costs = matrix.pop().unwrap_or_default();
        Problem { costs, bounds: rows[..matrix.len()].iter().map(|row| row.bound).collect(), rows: matrix }
    }

    /// The rows that are most violated. Neighbouring points give nearly the same constraint, so the box is
    /// divided into cells, and each cell contributes at most one row per limit.
    fn broken_rows(&self, program: &Program, mixture: &Mixture) -> Vec<RowKey> {
        let points = &program.tabulation.points;
        let side = [48.0, 12.0, 6.0][points.variables() - 1];
        let mut worst = HashMap::new();
        for (at, flows) in mixture.flows(points).into_iter().enumerate() {
            for limit in Limit::ALL {
                let excess = program.excess(limit, at, flows, mixture.scalars);
                if excess > BROKEN {
                    let mut cell = [0; MAX_VARIABLES];
                    (0..points.variables()).for_each(|v| cell[v] = (points.axis(v)[at] * side).ceil() as u8);
                    let entry = worst.entry((limit as u8, cell)).or_insert((0.0, limit, at));
                    *entry = if excess > entry.0 { (excess, limit, at) } else { *entry };
                }
            }
        }
        let mut breaches: Vec<_> = worst.into_values().collect();
        breaches.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.2, a.1 as u8).cmp(&(b.2, b.1 as u8))));
        let keys = breaches.into_iter().map(|(_, limit, at)| RowKey::At(limit, at));
        keys.filter(|key| self.rows.iter().all(|(held, _)| held != key))
            .take(20 + mixture.columns.len())
            .collect()
    }

    /// The columns with the most negative reduced costs: a few from the initial atoms, and the best neighbour
    /// of each atom in use.
    fn better_columns(
        &self,
        points: &Points,
        rows: &[Row],
        prices: &[f64],
        mixture: &Mixture,
        dictionary: &Dictionary,
    ) -> Vec<Column> {
        let layout =
            RowLayout::new(points, rows.iter().enumerate().filter(|&(index, _)| prices[index] > 0.0));
        let held: BTreeSet<_> = self.columns.iter().map(|(column, _)| column).collect();
        let mut evaluated = AtomValues::default();
        let mut best = |atoms: &[Atom], count: usize| {
            let mut gains = Vec::new();
            for atom in atoms {
                atom.evaluate(&layout.points, &mut evaluated);
                let add = |sum: [f64; 2], (row, parts): (usize, [f64; 2])| {
                    [0, 1].map(|i| sum[i] + prices[row] * parts[i])
                };
                let costs = layout.parts(&evaluated).fold([0.0; 2], add).into_iter().zip([true, false]);
                gains.extend(
                    costs.filter(|(cost, _)| *cost < -1e-6).map(|(cost, raising)| (cost, atom, raising)),
                );
            }
            gains.sort_by(|a, b| a.0.total_cmp(&b.0));
            let columns = gains.into_iter().map(|(_, atom, raising)| Column { atom: atom.clone(), raising });
            columns
                .filter(|column| column.is_useful() && !held.contains(column))
                .take(count)
                .collect::<Vec<_>>()
        };
        let mut found = BTreeSet::from_iter(best(&dictionary.initial, 10));
        for (column, _) in &mixture.columns {
            found.extend(best(&dictionary.neighbours(&column.atom), 1));
        }
        found.into_iter().collect()
    }
}

fn chosen(flags: impl Iterator<Item = bool>) -> Vec<usize> {
    flags.enumerate().filter(|&(_, flag)| flag).map(|(index, _)| index).collect()
}
