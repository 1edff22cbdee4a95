//! A simplex solver for small dense linear programs, warm-started from a guess at the optimal basis.
//!
//! The fitter solves thousands of programs, each fully dense, with a few hundred rows, and only slightly
//! different from the one before. The warm start is what makes that fast.

/// Entries smaller than this are never pivots.
const PIVOT: f64 = 1e-9;
/// A value or a reduced cost this far below zero counts as zero.
pub(super) const SLACK: f64 = 1e-10;

/// Minimize `costs·x` subject to `rows·x ≤ bounds` and `x ≥ 0`.
pub(super) struct Problem {
    pub costs: Vec<f64>,
    pub rows: Vec<Vec<f64>>,
    pub bounds: Vec<f64>,
}

/// An optimal vertex.
pub(super) struct Vertex {
    /// For each column in the basis, its value.
    pub values: Vec<Option<f64>>,
    /// For each row that holds with equality, its dual value: how much the objective falls per unit that its
    /// bound is raised.
    pub prices: Vec<Option<f64>>,
}

#[derive(Clone, Copy)]
enum Label {
    Column(usize),
    Slack(usize),
}

/// Line `i` reads `basic[i] + Σ entries·free = last entry`. After these lines come the reduced costs. During
/// the dual phase there is also a last line of costs that were made positive, so that the start is dual
/// feasible.
struct Tableau {
    lines: Vec<Vec<f64>>,
    basic: Vec<Label>,
    free: Vec<Label>,
}

impl Problem {
    /// Solves the program, starting as near as possible to the basis in which these `columns` are basic and
    /// these `rows` hold with equality. `None` if there is no optimum, or if rounding errors prevent finding
    /// it.
    pub(super) fn solve(&self, columns: &[usize], rows: &[usize]) -> Option<Vertex> {
        let mut tableau = Tableau::new(self);
        tableau.crash(columns, rows.to_vec());
        let limit = 20 * (self.rows.len() + self.costs.len());
        tableau.reach_feasibility(limit)?;
        tableau.reach_optimum(limit)?;
        Some(tableau.vertex())
    }
}

impl Tableau {
    fn new(problem: &Problem) -> Self {
        let line = |entries: &[f64], last: f64| [entries, &[last]].concat();
        let rows = problem.rows.iter().zip(&problem.bounds).map(|(row, &bound)| line(row, bound));
        Self {
            lines: rows.chain([line(&problem.costs, 0.0)]).collect(),
            basic: (0..problem.rows.len()).map(Label::Slack).collect(),
            free: (0..problem.costs.len()).map(Label::Column).collect(),
        }
    }

    fn pivot(&mut self, row: usize, column: usize) {
        let mut pivotal = std::mem::take(&mut self.lines[row]);
        let inverse = 1.0 / std::mem::replace(&mut pivotal[column], 1.0);
        pivotal.iter_mut().for_each(|entry| *entry *= inverse);
        for line in self.lines.iter_mut().filter(|line| !line.is_empty()) {
            let factor = std::mem::take(&mut line[column]);
            if factor != 0.0 {
                line.iter_mut().zip(&pivotal).for_each(|(entry, pivotal)| *entry -= factor * pivotal);
            }
        }
        self.lines[row] = pivotal;
        std::mem::swap(&mut self.basic[row], &mut self.free[column]);
    }

    /// Builds the starting ("crash") basis by Gaussian elimination with partial pivoting. It skips a column
    /// that depends on the others.
    fn crash(&mut self, columns: &[usize], mut rows: Vec<usize>) {
        for &column in columns {
            let sizes = rows.iter().map(|&row| self.lines[row][column].abs()).enumerate();
            if let Some(best) = greatest(sizes.filter(|&(_, size)| size > 100.0 * PIVOT)) {
                self.pivot(rows.swap_remove(best), column);
            }
        }
    }

    /// The dual simplex method.
    fn reach_feasibility(&mut self, limit: usize) -> Option<()> {
        let (height, width) = (self.basic.len(), self.free.len());
        // Giving each cost a slightly different minimum breaks the ties that would stall the method.
        let floor = |column: usize| 1e-7 * (1.0 + (column as f64 * 0.618_034).fract());
        let shifted =
            self.lines[height].iter().enumerate().map(|(j, cost)| cost.abs().max(floor(j))).collect();
        self.lines.push(shifted);
        for _ in 0..limit {
            let infeasible = self.lines[..height].iter().enumerate().filter(|(_, line)| line[width] < -SLACK);
            let steepness =
                |line: &[f64]| line[width].powi(2) / (1.0 + line[..width].iter().map(|e| e * e).sum::<f64>());
            let Some(row) = greatest(infeasible.map(|(row, line)| (row, steepness(line)))) else {
                return self.lines.pop().map(drop);
            };
            let pairs = self.lines[height + 1].iter().zip(&self.lines[row][..width]);
            self.pivot(row, ratio_test(pairs.map(|(&cost, &entry)| (cost, -entry)))?);
        }
        None
    }

    /// The primal simplex method, along the steepest edge.
    fn reach_optimum(&mut self, limit: usize) -> Option<()> {
        let (height, width) = (self.basic.len(), self.free.len());
        for _ in 0..limit {
            let mut lengths = vec![1.0; width];
            for line in &self.lines[..height] {
                lengths.iter_mut().zip(line).for_each(|(length, entry)| *length += entry * entry);
            }
            let gains =
                self.lines[height].iter().zip(lengths).enumerate().filter(|(_, (cost, _))| **cost < -SLACK);
            let Some(column) = greatest(gains.map(|(column, (cost, length))| (column, cost * cost / length)))
            else {
                return Some(());
            };
            self.pivot(
                ratio_test(self.lines[..height].iter().map(|line| (line[width], line[column])))?,
                column,
            );
        }
        None
    }

    fn vertex(&self) -> Vertex {
        let (height, width) = (self.basic.len(), self.free.len());
        let mut vertex = Vertex { values: vec![None; width], prices: vec![None; height] };
        for (label, line) in self.basic.iter().zip(&self.lines) {
            if let Label::Column(column) = *label {
                vertex.values[column] = Some(line[width].max(0.0));
            }
        }
        for (label, cost) in self.free.iter().zip(&self.lines[height]) {
            if let Label::Slack(row) = *label {
                vertex.prices[row] = Some(cost.max(0.0));
            }
        }
        vertex
    }
}

/// Harris's ratio test. Each pair is an amount and the rate at which it falls. Among the pairs that reach 0
/// first, to within the tolerance, it picks the one with the largest rate, which is the most stable pivot.
fn ratio_test(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> Option<usize> {
    let falling = pairs.enumerate().filter(|(_, (_, rate))| *rate > PIVOT);
    let max_step = falling.clone().map(|(_, (amount, rate))| (amount.max(0.0) + SLACK / 2.0) / rate);
    let max_step = max_step.fold(f64::INFINITY, f64::min);
    greatest(
        falling
            .filter(|(_, (amount, rate))| *amount <= max_step * rate)
            .map(|(index, (_, rate))| (index, rate)),
    )
}

fn greatest(scores: impl Iterator<Item = (usize, f64)>) -> Option<usize> {
    scores.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{collection::vec, prelude::*};

    fn dot(a: &[f64], b: &[f64]) -> f64 {
        a.iter().zip(b).map(|(a, b)| a * b).sum()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        /// Feasible values and feasible prices with equal objectives prove each other optimal.
        #[test]
        fn any_start_ends_with_a_certificate_of_optimality(
            mut rows in vec(vec(-1.0..1.0, 6), 8),
            costs in vec(-1.0..1.0, 6),
            inside in vec(0.0..1.0, 6),
            start in 0..6usize,
        ) {
            rows.push(vec![1.0; 6]);
            let bounds = rows.iter().map(|row| dot(row, &inside) + 0.1).collect();
            let problem = Problem { costs, rows, bounds };
            let start: Vec<_> = (0..start).collect();
            let vertex = problem.solve(&start, &start).unwrap();
            let [x, y] = [vertex.values, vertex.prices].map(|v| v.into_iter().map(|e| e.unwrap_or(0.0)).collect::<Vec<_>>());
            for (row, bound) in problem.rows.iter().zip(&problem.bounds) {
                prop_assert!(dot(row, &x) <= bound + 1e-8);
            }
            for (column, cost) in problem.costs.iter().enumerate() {
                let entries: Vec<_> = problem.rows.iter().map(|row| row[column]).collect();
                prop_assert!(cost + dot(&entries, &y) >= -1e-8);
            }
            prop_assert!((dot(&problem.costs, &x) + dot(&problem.bounds, &y)).abs() < 1e-8);
        }
    }

    #[test]
    fn there_is_no_vertex_without_an_optimum() {
        let problem =
            |cost, entry, bound| Problem { costs: vec![cost], rows: vec![vec![entry]], bounds: vec![bound] };
        assert!(problem(1.0, 1.0, -1.0).solve(&[], &[]).is_none());
        assert!(problem(-1.0, -1.0, 1.0).solve(&[], &[]).is_none());
    }
}
