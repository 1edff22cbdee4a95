//! Follows df/dt = F(f) − f to its end, however stiff it is.

use super::error::Error;
use super::field::Field;
use crate::vector::add;

/// The error allowed in one step, relative to each share. It only has to keep the flow in the right
/// basin: the last, enormous steps are Newton's method and converge to rounding error.
const TOLERANCE: f64 = 5e-4;
/// Shares below this are not followed closely.
const FLOOR: f64 = 1e-8;
/// The end of time, in memories. Rounding error moves a neutral state visibly after about 10¹⁴.
const HORIZON: f64 = 1e13;
/// The steps in the first and in the last stretch that is searched for lasting swings.
const STRETCHES: [usize; 2] = [256, 1 << 16];

/// The stages of RODAS3 (Sandu et al., 1997), an L-stable Rosenbrock method of order 3 with γ = 1/2:
/// the weights of the earlier stages in each one's argument, and on its right-hand side.
const STAGES: [(&[f64], &[f64]); 4] =
    [(&[], &[]), (&[], &[4.0]), (&[2.0], &[1.0, -1.0]), (&[2.0, 0.0, 1.0], &[1.0, -1.0, -8.0 / 3.0])];
const SOLUTION: [f64; 4] = [2.0, 0.0, 1.0, 1.0];

/// How a flow ends.
pub(super) enum End {
    /// At this state, which need not be stable.
    Rest(Vec<f64>),
    /// Never: these neurons keep swinging.
    Swings(Vec<u32>),
}

/// The flow of a field among the patterns that can occur.
pub(super) struct Flow<'a> {
    pub field: &'a Field<'a>,
    /// Whether each pattern can occur at all.
    pub live: Vec<bool>,
    /// The relative error allowed in one step.
    pub tolerance: f64,
    /// Asked at every step whether to give up.
    pub stop: &'a dyn Fn() -> bool,
}

impl<'a> Flow<'a> {
    /// The flow that starts at `state`.
    pub(super) fn from(field: &'a Field<'a>, state: &[f64], stop: &'a dyn Fn() -> bool) -> Self {
        Self {
            field,
            live: field.closure(state.iter().map(|&share| share > 0.0).collect()),
            tolerance: TOLERANCE,
            stop,
        }
    }

    /// Follows the flow, and sets to exactly 0 the shares that vanish in the limit.
    pub(super) fn follow(&self, start: Vec<f64>) -> Result<End, Error> {
        let mut state = match self.integrate(start)? {
            End::Rest(state) => state,
            swings => return Ok(swings),
        };
        // A share may vanish like a power of time, and so still be falling at the horizon.
        let lasts = |(&share, drift): (&f64, f64)| {
            share > 1e-3 || share > 100.0 / HORIZON && drift * HORIZON > -0.1 * share
        };
        let live = self.field.closure(state.iter().zip(self.field.drift(&state)).map(lasts).collect());
        let vanished = state.iter().zip(&live).any(|(&share, &live)| !live && share > 1e-30);
        state.iter_mut().zip(&live).filter(|(_, live)| !**live).for_each(|(share, _)| *share = 0.0);
        self.field.normalize(&mut state);
        if vanished { Self { live, ..*self }.follow(state) } else { Ok(End::Rest(state)) }
    }

    /// The largest real part among the eigenvalues of the flow at `state`.
    pub(super) fn growth(&self, state: &[f64]) -> f64 {
        self.field.whole_jacobian(state, &self.field.pivots(state), &self.live).abscissa()
    }

    /// Takes steps of adaptive length, in stretches of ever more steps, until the state rests or its swings last.
    fn integrate(&self, mut state: Vec<f64>) -> Result<End, Error> {
        let (mut time, mut step, mut stretch) = (0.0, 0.05, STRETCHES[0]);
        let mut earlier: Option<Swings> = None;
        loop {
            let mut swings = Swings::new(self.field.marginals(&state));
            for _ in 0..stretch {
                if (self.stop)() {
                    return Err(Error::Interrupted);
                }
                let (next, error) = self.step(&state, step);
                // Any motion at all would show in so long a step.
                let still =
                    step > 1e4 && next.iter().zip(&state).all(|(a, b)| (a - b).abs() <= 1e-12 * b + 1e-200);
                if error <= 1.0 {
                    (state, time) = (next, time + step);
                    swings.add(self.field.marginals(&state));
                }
                if still || time >= HORIZON {
                    return Ok(End::Rest(state));
                }
                step = (step * (0.9 / error.cbrt()).clamp(0.1, 30.0)).min(HORIZON);
            }
            if stretch == STRETCHES[1] || earlier.is_some_and(|earlier| swings.outlast(&earlier)) {
                return Ok(End::Swings(swings.neurons()));
            }
            (earlier, stretch) = (Some(swings), 2 * stretch);
        }
    }

    /// The state after `step`, and its error as a share of the tolerance.
    fn step(&self, state: &[f64], step: f64) -> (Vec<f64>, f64) {
        let (pivots, drift) = (self.field.pivots(state), self.field.drift(state));
        let scale: Vec<f64> =
            state.iter().zip(&drift).map(|(x, drift)| x.max(x + drift).max(1e-30)).collect();
        let jacobian = self.field.jacobian(state, &pivots, &self.live);
        let resolvent = jacobian.resolvent(2.0 / step, &scale);
        let mut stages: Vec<Vec<f64>> = Vec::new();
        for (argument, side) in STAGES {
            let mut slope = drift.clone();
            if !argument.is_empty() {
                let mut point = combine(state.to_vec(), argument, 1.0, &stages);
                self.field.balance(&mut point, &pivots);
                slope = self.field.drift(&point);
            }
            pivots.iter().for_each(|&pivot| slope[pivot] = 0.0);
            stages.push(resolvent.solve(combine(slope, side, 1.0 / step, &stages)));
        }
        let (mut next, mut error) = (combine(state.to_vec(), &SOLUTION, 1.0, &stages), 0.0_f64);
        for ((next, &before), &miss) in next.iter_mut().zip(state).zip(&stages[3]) {
            let miss = if next.is_finite() { miss.abs().max(-*next) } else { f64::INFINITY };
            error = error.max(miss / (self.tolerance * (before.max(next.min(1.0)) + FLOOR)));
            if *next <= 0.0 {
                *next = 1e-3 * before;
            }
        }
        self.field.balance(&mut next, &pivots);
        let overshot = pivots.iter().any(|&pivot| next[pivot] < 0.0);
        (next, if overshot { f64::INFINITY } else { error })
    }
}

/// `base` plus `factor` times the weighted stages.
fn combine(mut base: Vec<f64>, weights: &[f64], factor: f64, stages: &[Vec<f64>]) -> Vec<f64> {
    for (weight, stage) in weights.iter().zip(stages) {
        add(&mut base, factor * weight, stage);
    }
    base
}

/// How each neuron's frequency moved over a stretch of the flow.
struct Swings(Vec<Swing>);

/// One frequency's latest value, its range, and the total distance that it has moved.
struct Swing {
    last: f64,
    low: f64,
    high: f64,
    travel: f64,
}

impl Swing {
    /// Its range, if it went to and fro over it several times.
    fn width(&self) -> Option<f64> {
        Some(self.high - self.low).filter(|&width| width > 1e-7 && self.travel > 4.0 * width)
    }
}

impl Swings {
    fn new(shares: Vec<[f64; 2]>) -> Self {
        Self(shares.iter().map(|&[_, last]| Swing { last, low: last, high: last, travel: 0.0 }).collect())
    }

    fn add(&mut self, shares: Vec<[f64; 2]>) {
        for (swing, [_, now]) in self.0.iter_mut().zip(shares) {
            let travel = swing.travel + (now - swing.last).abs();
            *swing = Swing { last: now, low: swing.low.min(now), high: swing.high.max(now), travel };
        }
    }

    /// Whether the swings are no smaller than in the stretch before, which was half as long.
    fn outlast(&self, earlier: &Self) -> bool {
        let widths = self.0.iter().zip(&earlier.0).filter_map(|(now, then)| now.width().zip(then.width()));
        let (now, then) = widths.fold((0.0, 0.0), |sums, (now, then)| (sums.0 + now, sums.1 + then));
        now > 0.98 * then
    }

    fn neurons(&self) -> Vec<u32> {
        (0..).zip(&self.0).filter(|(_, swing)| swing.width().is_some()).map(|(neuron, _)| neuron).collect()
    }
}
