//! Poisson regression: the coefficients β for which `weight · exp(β · features)` best foretells an outcome.
//!
//! At the optimum, the forecasts and the outcomes give every feature the same weighted mean. That needs no
//! assumption on the law of the outcomes, most of which are 0 here.

/// Newton's method stops after so many steps, or when one gains less than this per unit of outcome.
const MOST_STEPS: usize = 25;
const SMALLEST_GAIN: f64 = 1e-3;
/// The penalty on the square of a coefficient, in the standard deviations of its feature. It decides among
/// features that say the same, and keeps those that say nothing near 0.
const RIDGE: f64 = 1e-3;

/// The data of a regression. The first feature of every row must be 1.
#[derive(Debug, Default)]
pub(super) struct Regression {
    /// The rows, one after another.
    pub(super) features: Vec<f64>,
    pub(super) weights: Vec<f64>,
    pub(super) outcomes: Vec<f64>,
}

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Regression {
    /// The best coefficients, which the penalty draws toward `prior`; `None` if all outcomes are 0.
    pub(super) fn fit(&self, prior: &[f64]) -> Option<Vec<f64>> {
        let (width, total) = (prior.len(), self.outcomes.iter().sum::<f64>());
        let rows = || self.features.chunks_exact(width);
        let mean = |of: &dyn Fn(&[f64]) -> f64| {
            rows().zip(&self.outcomes).map(|(row, outcome)| of(row) * outcome).sum::<f64>() / total
        };
        (total > 0.0).then_some(())?;
        let means: Vec<_> = (0..width).map(|at| mean(&|row| row[at])).collect();
        // A feature that is constant among the successes still gets a penalty, or its coefficient would run away.
        let penalty = |at: usize| RIDGE * (mean(&|row| (row[at] - means[at]).powi(2)) + 0.1);
        let penalties: Vec<_> = (0..width).map(|at| if at == 0 { 0.0 } else { penalty(at) }).collect();

        let forecasts = |beta: &[f64]| -> Vec<f64> {
            rows().zip(&self.weights).map(|(row, weight)| weight / total * dot(row, beta).exp()).collect()
        };
        let loss = |beta: &[f64], forecasts: &[f64]| {
            let penalty: f64 = (0..width).map(|at| penalties[at] * (beta[at] - prior[at]).powi(2)).sum();
            forecasts.iter().sum::<f64>() - dot(beta, &means) + penalty / 2.0
        };
        let mut beta = prior.to_vec();
        beta[0] -= forecasts(prior).iter().sum::<f64>().ln();
        let mut present = forecasts(&beta);
        for _ in 0..MOST_STEPS {
            let mut slope: Vec<_> =
                (0..width).map(|at| means[at] - penalties[at] * (beta[at] - prior[at])).collect();
            let mut curvature: Vec<_> = (0..width).map(|at| vec![0.0; at + 1]).collect();
            (0..width).for_each(|at| curvature[at][at] = penalties[at]);
            for (row, forecast) in rows().zip(&present) {
                for ((slope, line), feature) in slope.iter_mut().zip(&mut curvature).zip(row) {
                    let scaled = forecast * feature;
                    *slope -= scaled;
                    line.iter_mut().zip(row).for_each(|(sum, other)| *sum += scaled * other);
                }
            }
            let (step, before) = (solve(curvature, slope), loss(&beta, &present));
            let attempt = |halvings: i32| {
                let moved: Vec<_> =
                    beta.iter().zip(&step).map(|(b, s)| b + s * 0.5f64.powi(halvings)).collect();
                let forecasts = forecasts(&moved);
                let gain = before - loss(&moved, &forecasts);
                (gain > 0.0).then_some((moved, forecasts, gain))
            };
            let Some((moved, forecasts, gain)) = (0..20).find_map(attempt) else { break };
            (beta, present) = (moved, forecasts);
            if gain < SMALLEST_GAIN {
                break;
            }
        }
        beta.iter().all(|coefficient| coefficient.is_finite()).then_some(beta)
    }
}

/// Solves a small positive definite system, given by its lower triangle, by Cholesky's method.
fn solve(mut lower: Vec<Vec<f64>>, mut right: Vec<f64>) -> Vec<f64> {
    for row in 0..right.len() {
        for column in 0..=row {
            let rest = lower[row][column] - dot(&lower[row][..column], &lower[column][..column]);
            lower[row][column] = if column == row { rest.sqrt() } else { rest / lower[column][column] };
        }
        right[row] = (right[row] - dot(&lower[row][..row], &right[..row])) / lower[row][row];
    }
    for row in (0..right.len()).rev() {
        let later: f64 = (row + 1..right.len()).map(|other| lower[other][row] * right[other]).sum();
        right[row] = (right[row] - later) / lower[row][row];
    }
    right
}

#[test]
fn it_recovers_the_coefficients_of_exact_outcomes() {
    let (truth, mut data) = ([-2.0, 0.7, -0.3], Regression::default());
    for point in 0..400 {
        let row = [1.0, f64::from(point % 20), f64::from(point / 20)];
        let weight = 0.5f64.powf(row[1]) * 1.3f64.powf(row[2]);
        data.features.extend(row);
        data.weights.push(weight);
        data.outcomes.push(weight * dot(&row, &truth).exp());
    }
    let found = data.fit(&[0.0; 3]).unwrap();
    assert!(found.iter().zip(truth).all(|(found, truth)| (found - truth).abs() < 0.02), "{found:?}");
}
