//! One step of the fit, stated as a linear program in the atoms' weights.
//!
//! The output has excitation `E` and drain `D`, which is its firing rate plus its inhibition. The net has `T`
//! events per unit of time. All three are linear in the weights. With the gap `G = D − E`, the output's mean
//! potential is `E/G`, so a bound on the error becomes linear once it is multiplied by `G`.
//!
//! This is the differential correction method of rational approximation. Each step lowers either the error or
//! the cost, with every constraint divided by the gap of the step before.

use crate::fit::design::{LOAD, variance};
use crate::fit::points::Tabulation;

/// The output's lowest firing rate, in units in which the gap is about 1.
const LOWEST_RATE: f64 = 1e-3;
/// The objective's weight on exceeding a limit, where the quantity being lowered has weight 1. A penalty in
/// place of a hard constraint keeps every program feasible.
const PENALTY: f64 = 30.0;

/// The linear map from the output's mean potential to the function, which is rescaled to run from 0 to 1.
#[derive(Debug, Clone, Copy)]
pub(super) struct Scaling {
    /// How far below the function's lowest value a potential of 0 lies.
    pub offset: f64,
    /// The potential at the function's highest value.
    pub top: f64,
}

impl Scaling {
    pub(super) fn scale(self) -> f64 {
        (1.0 + self.offset) / self.top
    }

    pub(super) fn potential(self, value: f64) -> f64 {
        (value + self.offset) / self.scale()
    }
}

/// `E`, `D` and `T` at one point, or the coefficients of a linear form in them.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Flows {
    pub excitation: f64,
    pub drain: f64,
    pub traffic: f64,
}

impl Flows {
    pub(super) fn dot(self, other: Self) -> f64 {
        self.excitation * other.excitation + self.drain * other.drain + self.traffic * other.traffic
    }
}

/// A condition that must hold at every point.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Limit {
    NotAbove,
    NotBelow,
    Load,
    Cost,
}

impl Limit {
    pub(super) const ALL: [Self; 4] = [Self::NotAbove, Self::NotBelow, Self::Load, Self::Cost];
}

/// Names a row, so that it can be carried from one program to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum RowKey {
    At(Limit, usize),
    /// Multiplying all weights by a constant changes nothing, so two rows fix the mean gap at the anchors,
    /// from below and from above.
    GapFloor,
    GapCeiling,
    RateFloor,
}

/// The program's unknowns other than the atoms' weights.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Scalars {
    /// The output's firing rate.
    pub rate: f64,
    /// An upper bound on the error. If the aim is the cost, it is only the part of the error that exceeds the
    /// limit.
    pub error: f64,
    /// The same for the cost, as a fraction of [`Program::cost`]. It is counted from the lowest cost that
    /// this step may reach.
    pub cost: f64,
}

/// The constraint `Σ forms·flows + scalars·(the scalar unknowns) ≤ bound`.
pub(super) struct Row {
    /// Each term of the sum: the index of a point, and the coefficients of the flows at that point.
    pub forms: Vec<(usize, Flows)>,
    pub scalars: Scalars,
    pub bound: f64,
}

/// What a step minimizes. The other quantity is kept within its limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    Error,
    Cost,
}

pub(super) struct Program<'a> {
    pub tabulation: &'a Tabulation,
    /// The indices of a few points that are spread over the box.
    pub anchors: &'a [usize],
    pub scaling: Scaling,
    pub aim: Aim,
    /// If the aim is the error, its value so far; otherwise the limit on it.
    pub error: f64,
    /// If the aim is the cost, its value so far; otherwise the limit on it. The cost is the number of events
    /// that bring the standard error to 1.
    pub cost: f64,
    /// The last step's gap at each point.
    pub gaps: &'a [f64],
    /// The last step's result at each point.
    pub fitted: &'a [f64],
}

impl Program<'_> {
    /// The potential at which the cost is linearized. It is kept away from 0, where the tangent is so steep
    /// that the potential could never rise again.
    fn expected(&self, at: usize) -> f64 {
        let floor = (0.02 + self.error / 2.0) / self.scaling.scale();
        self.scaling.potential(self.fitted[at]).max(floor).min(LOAD / (1.0 - LOAD))
    }

    /// The left side of a limit at a point, in units of the function's range or of the limit itself.
    pub(super) fn form(&self, limit: Limit, at: usize) -> Flows {
        let (scale, gap) = (self.scaling.scale(), self.gaps[at]);
        let wanted = self.tabulation.values[at] + self.scaling.offset;
        let (excitation, drain, traffic) = match limit {
            Limit::NotAbove => (scale + wanted + self.error, -wanted - self.error, 0.0),
            Limit::NotBelow => (-scale - wanted + self.error, wanted - self.error, 0.0),
            Limit::Load => (0.1, -0.1 * LOAD, 0.0),
            Limit::Cost => {
                // The budget requires T/D ≤ ψ(q) for a convex function ψ. The tangent of ψ lies below it, so
                // it is a safe substitute, and it is exact once the steps converge. Multiplied by D, it is
                // linear in the weights.
                let a = self.expected(at);
                let elasticity = 1.0 + 4.0 * a + a / (1.0 + 2.0 * a);
                let allowed = self.cost / (scale * scale * variance(a));
                (elasticity / a, -(1.0 + elasticity) / (1.0 + a), 1.0 / (allowed * (1.0 + a)))
            }
        };
        Flows { excitation: excitation / gap, drain: drain / gap, traffic: traffic / gap }
    }

    /// How far the error and the cost may fall in this step. Only the aim may fall: the error by all of its
    /// value so far, or the cost by the fraction 0.95.
    fn allowed_fall(&self) -> (f64, f64) {
        if self.aim == Aim::Error { (self.error, 0.0) } else { (0.0, 0.95) }
    }

    /// How far a limit is exceeded at a point, relative to the size of that limit.
    pub(super) fn excess(&self, limit: Limit, at: usize, flows: Flows, scalars: Scalars) -> f64 {
        let (side, (error_fall, cost_fall)) = (self.form(limit, at).dot(flows), self.allowed_fall());
        match limit {
            Limit::NotAbove | Limit::NotBelow => {
                (side + error_fall - scalars.error) / scalars.error.max(self.error)
            }
            Limit::Load => 100.0 * side,
            Limit::Cost => {
                let firing = scalars.rate * self.firing(at) * self.form(limit, at).traffic;
                side + firing + cost_fall - scalars.cost
            }
        }
    }

    /// The output's q, which is its number of firings per unit of its firing rate.
    fn firing(&self, at: usize) -> f64 {
        self.expected(at) / (1.0 + self.expected(at))
    }

    /// The row that sums these forms. The output's rate is part of both `D` and `T`, so it gets a coefficient too.
    fn sum(&self, forms: impl Iterator<Item = (usize, Flows)>, mut scalars: Scalars, bound: f64) -> Row {
        let forms: Vec<_> = forms.collect();
        for &(at, form) in &forms {
            scalars.rate += form.drain + form.traffic * self.firing(at);
        }
        Row { forms, scalars, bound }
    }

    pub(super) fn row(&self, key: RowKey) -> Row {
        let ((error_fall, cost_fall), none) = (self.allowed_fall(), Scalars::default());
        let gap = |sign: f64| {
            self.anchors.iter().map(move |&at| {
                let weight = sign / (self.gaps[at] * self.anchors.len() as f64);
                (at, Flows { excitation: -weight, drain: weight, traffic: 0.0 })
            })
        };
        match key {
            RowKey::At(limit, at) => {
                let (scalars, bound) = match limit {
                    Limit::NotAbove | Limit::NotBelow => (Scalars { error: -1.0, ..none }, -error_fall),
                    Limit::Load => (none, 0.0),
                    Limit::Cost => (Scalars { cost: -1.0, ..none }, -cost_fall),
                };
                self.sum([(at, self.form(limit, at))].into_iter(), scalars, bound)
            }
            RowKey::GapFloor => self.sum(gap(-1.0), none, -0.999),
            RowKey::GapCeiling => self.sum(gap(1.0), none, 1.001),
            RowKey::RateFloor => {
                Row { forms: Vec::new(), scalars: Scalars { rate: -1.0, ..none }, bound: -LOWEST_RATE }
            }
        }
    }

    /// The objective, scaled so that the aim's value so far is 1. A small weight on all traffic removes the
    /// atoms that contribute nothing.
    pub(super) fn objective(&self) -> Row {
        let (error, cost) = if self.aim == Aim::Error { (1.0, PENALTY) } else { (PENALTY, 1.0) };
        let traffic_price = self.anchors.iter().map(|&at| {
            let traffic = 0.01 * self.form(Limit::Cost, at).traffic / self.anchors.len() as f64;
            (at, Flows { traffic, ..Flows::default() })
        });
        self.sum(traffic_price, Scalars { rate: 0.0, error: error / self.error, cost }, 0.0)
    }
}
