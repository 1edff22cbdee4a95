//! Brings an equilibrium to full accuracy, and estimates the error that is left.

use super::{field::Field, level::Level, scatter::scatter};
use crate::vector::UNDERFLOW;

/// The most Newton steps. A share that is far too large shrinks by up to [`MOST_SHRINKING`] in each.
const MAX_STEPS: usize = 60;
const MOST_SHRINKING: f64 = 1e-6;

/// Each neuron's level at the equilibrium near `state`.
///
/// The flow stops once its large shares stand still, which may be too soon for tiny ones, so Newton's method
/// goes on from there. The same linear equations tell how far rounding in F moves the equilibrium. That is far
/// where the pull towards it is weak, as in the square root of a tiny number.
pub(super) fn refine(field: &Field, mut state: Vec<f64>) -> Vec<Level> {
    let live: Vec<bool> = state.iter().map(|&share| share > 0.0).collect();
    let mut steps = 0;
    loop {
        steps += 1;
        let (pivots, mut drift) = (field.pivots(&state), field.drift(&state));
        let scale: Vec<f64> =
            state.iter().zip(&drift).map(|(x, drift)| x.max(x + drift).max(UNDERFLOW)).collect();
        let mut rounding = field.rounding(&state);
        for place in (0..state.len()).filter(|&place| !live[place]).chain(pivots.iter().copied()) {
            (drift[place], rounding[place]) = (0.0, 0.0);
        }
        let jacobian = field.jacobian(&state, &pivots, &live);
        // The tiny shift keeps the solution finite at an equilibrium with no pull at all.
        let resolvent = jacobian.resolvent(f64::EPSILON, &scale);
        let step = resolvent.solve(drift);
        let mixed =
            rounding.iter().enumerate().map(|(place, error)| error * scatter(0, place).signum()).collect();
        let (alike, mixed) = (resolvent.solve(rounding.clone()), resolvent.solve(mixed));
        let noise = |place: usize| alike[place].abs().max(mixed[place].abs()).max(rounding[place]);

        let moves = (0..state.len()).any(|place| step[place].abs() > noise(place));
        let mut next: Vec<f64> =
            state.iter().zip(&step).map(|(x, step)| (x + step).max(MOST_SHRINKING * x)).collect();
        field.balance(&mut next, &pivots);
        if !moves || steps == MAX_STEPS || !pivots.iter().all(|&pivot| next[pivot] > 0.0) {
            // Newton's step covers at least a third of the way to a root that is at most triple.
            let mut errors: Vec<f64> =
                (0..state.len()).map(|place| noise(place) + 3.0 * step[place].abs()).collect();
            for (class, &pivot) in pivots.iter().enumerate() {
                errors[pivot] = errors[field.span(class)].iter().sum::<f64>() + f64::EPSILON;
            }
            let level = |(shares, errors): ([f64; 2], [f64; 2])| {
                Level::new(shares, [0, 1].map(|at| errors[at] / shares[at]))
            };
            return field.marginals(&state).into_iter().zip(field.marginals(&errors)).map(level).collect();
        }
        state = next;
    }
}
