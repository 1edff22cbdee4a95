//! Solves a program with a row for every point and a column for every atom, by holding only a few.
//!
//! Each round solves the program on a working set, then adds the rows that the solution breaks and
//! the columns that would improve it.

use super::{
    atom::{Atom, Dictionary, Trace},
    program::{Extras, Flows, Limit, Program, Row, RowKey},
    simplex::Problem,
};
use crate::fit::{Error, Watch, domain::Points};
use std::{
    cell::Cell,
    collections::{BTreeSet, HashMap},
};

/// A row or a column leaves the working set after this many rounds out of the basis.
const PATIENCE: u8 = 2;
/// No columns are added after this many rounds, and the rows get as many again.
const ROUNDS: usize = 25;
/// A limit counts as broken when it is passed by this share.
const BROKEN: f64 = 2e-3;
/// The number of columns that come before the atoms'.
const EXTRAS: usize = 3;

/// An atom whose spikes all raise the output's potential, or all lower it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Column {
    pub atom: Atom,
    pub raising: bool,
}

impl Column {
    /// Steady inhibition from outside does what the output's own firing does, for more events.
    fn is_useful(&self) -> bool {
        self.raising || self.atom.source.is_some() || !self.atom.factors.is_empty()
    }
}

/// The weights that a program chose.
#[derive(Debug, Clone, Default)]
pub(super) struct Mixture {
    /// Each with its flow at the atom's peak.
    pub columns: Vec<(Column, f64)>,
    pub extras: Extras,
}

impl Mixture {
    /// The flows at each point, without the output's own firings.
    pub(super) fn flows(&self, points: &Points) -> Vec<Flows> {
        let mut sums = vec![Flows { drain: self.extras.rate, ..Flows::default() }; points.len()];
        let mut trace = Trace::default();
        for (column, weight) in &self.columns {
            column.atom.trace(points, &mut trace);
            for ((sum, flow), traffic) in sums.iter_mut().zip(&trace.flow).zip(&trace.traffic) {
                *(if column.raising { &mut sum.fill } else { &mut sum.drain }) += weight * flow;
                sum.traffic += weight * traffic;
            }
        }
        sums
    }
}

/// The rows and columns in play, each with the rounds since it was last in the basis.
#[derive(Debug, Clone)]
pub(super) struct WorkingSet {
    rows: Vec<(RowKey, u8)>,
    columns: Vec<(Column, u8)>,
    extras: [bool; EXTRAS],
}

/// Some rows, laid out so that one trace of an atom gives its entry in each.
struct Sheet {
    points: Points,
    /// For each point, its row and its form.
    forms: Vec<(usize, Flows)>,
}

impl Sheet {
    fn new<'a>(rows: impl Iterator<Item = (usize, &'a Row)> + Clone) -> Self {
        let forms =
            rows.flat_map(|(index, row)| row.forms.iter().map(move |&(point, form)| (point, (index, form))));
        Self { points: forms.clone().map(|pair| pair.0).collect(), forms: forms.map(|pair| pair.1).collect() }
    }

    /// A traced atom's part in each row, if it raises and if it lowers.
    fn parts<'a>(&'a self, trace: &'a Trace) -> impl Iterator<Item = (usize, [f64; 2])> + 'a {
        self.forms.iter().zip(&trace.flow).zip(&trace.traffic).map(|((&(row, form), flow), traffic)| {
            (row, [form.fill, form.drain].map(|coefficient| coefficient * flow + form.traffic * traffic))
        })
    }
}

impl WorkingSet {
    pub(super) fn new() -> Self {
        let rows = [RowKey::GapFloor, RowKey::GapCeiling, RowKey::RateFloor].map(|key| (key, 1)).into();
        Self { rows, columns: Vec::new(), extras: [false; EXTRAS] }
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
        self.rows.retain(|&(key, idle)| idle <= PATIENCE || !matches!(key, RowKey::At(..)));
        self.columns.retain(|&(_, idle)| idle <= PATIENCE);
    }

    /// The program's optimum, or `None` if rounding defeats the simplex method. Without a dictionary
    /// no columns are added. The arithmetic is added to `work`.
    pub(super) fn solve(
        &mut self,
        program: &Program,
        dictionary: Option<&Dictionary>,
        watch: &Watch,
        work: &Cell<f64>,
    ) -> Result<Option<Mixture>, Error> {
        let (mut solution, mut last_objective, mut growing) = (None, f64::INFINITY, dictionary.is_some());
        for round in 0..2 * ROUNDS {
            watch.check()?;
            let mut rows: Vec<_> = self.rows.iter().map(|&(key, _)| program.row(key)).collect();
            rows.push(program.objective());
            let Some((mixture, prices, objective)) = self.solve_restricted(&rows) else { break };
            let (used, size) = (mixture.columns.len(), self.rows.len() * self.columns.len());
            let traced = 10 * program.survey.values.len() + 1000 * used;
            work.set(work.get() + (used * (3 * size + traced)) as f64);
            let broken = self.broken_rows(program, &mixture);
            let settled = (last_objective - objective).abs() < 2e-3 * objective.max(0.1);
            growing &= round < ROUNDS && !(settled && broken.len() < 3 + used / 4);
            let better = dictionary
                .filter(|_| growing)
                .map(|atoms| self.better_columns(&rows, &prices, &mixture, atoms))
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

    /// The weights, the rows' prices and the objective. The last of `rows` is the objective.
    fn solve_restricted(&mut self, rows: &[Row]) -> Option<(Mixture, Vec<f64>, f64)> {
        let problem = self.problem(rows);
        let atoms = self.columns.iter().map(|&(_, idle)| idle == 0);
        let basic = chosen(self.extras.into_iter().chain(atoms));
        let tight = chosen(self.rows.iter().map(|&(_, idle)| idle == 0));
        let vertex = problem.solve(&basic, &tight).or_else(|| problem.solve(&[], &[]))?;

        let age = |idle: &mut u8, used: &Option<f64>| {
            *idle = if used.is_some() { 0 } else { idle.saturating_add(1) }
        };
        self.rows.iter_mut().zip(&vertex.prices).for_each(|((_, idle), price)| age(idle, price));
        self.columns.iter_mut().zip(&vertex.values[EXTRAS..]).for_each(|((_, idle), value)| age(idle, value));
        self.extras = std::array::from_fn(|index| vertex.values[index].is_some());

        let values: Vec<_> = vertex.values.iter().map(|value| value.unwrap_or(0.0)).collect();
        let used = self.columns.iter().zip(&values[EXTRAS..]).filter(|(_, value)| **value > 0.0);
        let mixture = Mixture {
            columns: used.map(|((column, _), &value)| (column.clone(), value)).collect(),
            extras: Extras { rate: values[0], error: values[1], cost: values[2] },
        };
        let prices = vertex.prices.iter().map(|price| price.unwrap_or(0.0)).chain([1.0]).collect();
        Some((mixture, prices, problem.costs.iter().zip(&values).map(|(cost, value)| cost * value).sum()))
    }

    fn problem(&self, rows: &[Row]) -> Problem {
        let start = |row: &Row| {
            let mut entries = vec![row.extras.rate, row.extras.error, row.extras.cost];
            entries.resize(EXTRAS + self.columns.len(), 0.0);
            entries
        };
        let mut matrix: Vec<_> = rows.iter().map(start).collect();
        let (sheet, mut trace) = (Sheet::new(rows.iter().enumerate()), Trace::default());
        for (index, (column, _)) in self.columns.iter().enumerate() {
            column.atom.trace(&sheet.points, &mut trace);
            for (row, parts) in sheet.parts(&trace) {
                matrix[row][EXTRAS + index] += parts[usize::from(!column.raising)];
            }
        }
        let costs = matrix.pop().unwrap_or_default();
        Problem { costs, bounds: rows[..matrix.len()].iter().map(|row| row.bound).collect(), rows: matrix }
    }

    /// The worst breaches of the limits. Neighbouring points say much the same, so each cell of the
    /// box offers just one per limit.
    fn broken_rows(&self, program: &Program, mixture: &Mixture) -> Vec<RowKey> {
        let points = &program.survey.points;
        let side = [48.0, 12.0, 6.0][points.variables() - 1];
        let mut worst = HashMap::new();
        for (at, flows) in mixture.flows(points).into_iter().enumerate() {
            for limit in Limit::ALL {
                let excess = program.excess(limit, at, flows, mixture.extras);
                if excess > BROKEN {
                    let cell = (limit as u8, points.get(at).map(|share| (share * side).ceil() as u8));
                    let entry = worst.entry(cell).or_insert((0.0, limit, at));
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

    /// The best few of the stock, and the best neighbour of each atom in use, by reduced cost.
    fn better_columns(
        &self,
        rows: &[Row],
        prices: &[f64],
        mixture: &Mixture,
        dictionary: &Dictionary,
    ) -> Vec<Column> {
        let sheet = Sheet::new(rows.iter().enumerate().filter(|&(index, _)| prices[index] > 0.0));
        let held: BTreeSet<_> = self.columns.iter().map(|(column, _)| column).collect();
        let mut trace = Trace::default();
        let mut best = |atoms: &[Atom], count: usize| {
            let mut gains = Vec::new();
            for atom in atoms {
                atom.trace(&sheet.points, &mut trace);
                let add = |sum: [f64; 2], (row, parts): (usize, [f64; 2])| {
                    [0, 1].map(|i| sum[i] + prices[row] * parts[i])
                };
                let costs = sheet.parts(&trace).fold([0.0; 2], add).into_iter().zip([true, false]);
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
        let mut found = BTreeSet::from_iter(best(&dictionary.stock, 10));
        for (column, _) in &mixture.columns {
            found.extend(best(&dictionary.neighbours(&column.atom), 1));
        }
        found.into_iter().collect()
    }
}

fn chosen(flags: impl Iterator<Item = bool>) -> Vec<usize> {
    flags.enumerate().filter(|&(_, flag)| flag).map(|(index, _)| index).collect()
}
