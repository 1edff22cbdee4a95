//! One step of the fit, stated as a linear program in the atoms' weights.
//!
//! The output has excitation `E` and drain `D` (its rate plus inhibition), and the net has `T` events
//! per unit of time. All three are linear in the weights. With the gap `G = D − E` the output's
//! potential is `E/G`, so a bound on the error is linear too. A step of the differential correction
//! method then lowers either the error or the cost, measured against the last step's gap.

use crate::fit::{
    design::{LOAD, variance},
    domain::{Point, Survey},
};

/// The output's lowest firing rate, against a typical gap of 1.
const LOWEST_RATE: f64 = 1e-3;
/// The price of passing a limit, against 1 for the aim. It keeps every program feasible.
const PENALTY: f64 = 30.0;

/// How the output's potential maps to the function, which is rescaled to run from 0 to 1.
#[derive(Debug, Clone, Copy)]
pub(super) struct Window {
    /// How far below the function's lowest value a potential of 0 lies.
    pub pedestal: f64,
    /// The potential at the function's highest value.
    pub top: f64,
}

impl Window {
    pub(super) fn scale(self) -> f64 {
        (1.0 + self.pedestal) / self.top
    }

    pub(super) fn potential(self, value: f64) -> f64 {
        (value + self.pedestal) / self.scale()
    }
}

/// `E`, `D` and `T` at one point, or the coefficients of a linear form in them.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Flows {
    pub fill: f64,
    pub drain: f64,
    pub traffic: f64,
}

impl Flows {
    pub(super) fn dot(self, other: Self) -> f64 {
        self.fill * other.fill + self.drain * other.drain + self.traffic * other.traffic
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
    /// The weights may be scaled freely, so the gap is held from below and above at a few anchors.
    GapFloor,
    GapCeiling,
    RateFloor,
}

/// The columns that are not atoms.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Extras {
    /// The output's firing rate.
    pub rate: f64,
    /// The error beyond the least that this step may reach.
    pub error: f64,
    /// The like for the cost, as a share of the program's.
    pub cost: f64,
}

/// `Σ forms·flows + extras·(the extra columns) ≤ bound`.
pub(super) struct Row {
    pub forms: Vec<(Point, Flows)>,
    pub extras: Extras,
    pub bound: f64,
}

/// What a step lowers. The other is held to its limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    Error,
    Cost,
}

pub(super) struct Program<'a> {
    pub survey: &'a Survey,
    /// The indices of a few points that are spread over the box.
    pub anchors: &'a [usize],
    pub window: Window,
    pub aim: Aim,
    /// The limit on the error, or its value so far.
    pub error: f64,
    /// The like for the cost: the events that bring the standard error to 1.
    pub cost: f64,
    /// The last step's gap at each point.
    pub gaps: &'a [f64],
    /// The last step's result at each point.
    pub fitted: &'a [f64],
}

impl Program<'_> {
    /// The potential about which the cost is linearized. Near 0 a tangent would pin it there.
    fn expected(&self, at: usize) -> f64 {
        let floor = (0.02 + self.error / 2.0) / self.window.scale();
        self.window.potential(self.fitted[at]).max(floor).min(LOAD / (1.0 - LOAD))
    }

    /// The left side of a limit at a point, in units of the function's range or of the limit itself.
    pub(super) fn form(&self, limit: Limit, at: usize) -> Flows {
        let (scale, gap) = (self.window.scale(), self.gaps[at]);
        let wanted = self.survey.values[at] + self.window.pedestal;
        let (fill, drain, traffic) = match limit {
            Limit::NotAbove => (scale + wanted + self.error, -wanted - self.error, 0.0),
            Limit::NotBelow => (-scale - wanted + self.error, wanted - self.error, 0.0),
            Limit::Load => (0.1, -0.1 * LOAD, 0.0),
            Limit::Cost => {
                // The budget asks for T/D ≤ ψ(q), and ψ is convex. So its tangent, which is linear
                // once multiplied by D, is a safe stand-in that is exact where the steps settle.
                let a = self.expected(at);
                let elasticity = 1.0 + 4.0 * a + a / (1.0 + 2.0 * a);
                let allowed = self.cost / (scale * scale * variance(a));
                (elasticity / a, -(1.0 + elasticity) / (1.0 + a), 1.0 / (allowed * (1.0 + a)))
            }
        };
        Flows { fill: fill / gap, drain: drain / gap, traffic: traffic / gap }
    }

    /// How far the aim may fall below its value so far, and that share of the way back to it.
    fn room(&self) -> (f64, f64) {
        if self.aim == Aim::Error { (self.error, 0.0) } else { (0.0, 0.95) }
    }

    /// By how much of its own size a limit is passed at a point.
    pub(super) fn excess(&self, limit: Limit, at: usize, flows: Flows, extras: Extras) -> f64 {
        let (side, (error_room, cost_room)) = (self.form(limit, at).dot(flows), self.room());
        match limit {
            Limit::NotAbove | Limit::NotBelow => {
                (side + error_room - extras.error) / extras.error.max(self.error)
            }
            Limit::Load => 100.0 * side,
            Limit::Cost => {
                let firing = extras.rate * self.firing(at) * self.form(limit, at).traffic;
                side + firing + cost_room - extras.cost
            }
        }
    }

    /// The output's own events per unit of its rate.
    fn firing(&self, at: usize) -> f64 {
        self.expected(at) / (1.0 + self.expected(at))
    }

    fn sum(&self, forms: impl Iterator<Item = (usize, Flows)>, mut extras: Extras, bound: f64) -> Row {
        let place = |(at, form): (usize, Flows)| {
            extras.rate += form.drain + form.traffic * self.firing(at);
            (self.survey.points.get(at), form)
        };
        Row { forms: forms.map(place).collect(), extras, bound }
    }

    pub(super) fn row(&self, key: RowKey) -> Row {
        let ((error_room, cost_room), none) = (self.room(), Extras::default());
        let gap = |sign: f64| {
            self.anchors.iter().map(move |&at| {
                let weight = sign / (self.gaps[at] * self.anchors.len() as f64);
                (at, Flows { fill: -weight, drain: weight, traffic: 0.0 })
            })
        };
        match key {
            RowKey::At(limit, at) => {
                let (extras, bound) = match limit {
                    Limit::NotAbove | Limit::NotBelow => (Extras { error: -1.0, ..none }, -error_room),
                    Limit::Load => (none, 0.0),
                    Limit::Cost => (Extras { cost: -1.0, ..none }, -cost_room),
                };
                self.sum([(at, self.form(limit, at))].into_iter(), extras, bound)
            }
            RowKey::GapFloor => self.sum(gap(-1.0), none, -0.999),
            RowKey::GapCeiling => self.sum(gap(1.0), none, 1.001),
            RowKey::RateFloor => {
                Row { forms: Vec::new(), extras: Extras { rate: -1.0, ..none }, bound: -LOWEST_RATE }
            }
        }
    }

    /// The objective, in which 1 is the aim's value so far. A small price on all traffic drops the
    /// atoms that do nothing.
    pub(super) fn objective(&self) -> Row {
        let (error, cost) = if self.aim == Aim::Error { (1.0, PENALTY) } else { (PENALTY, 1.0) };
        let thrift = self.anchors.iter().map(|&at| {
            let traffic = 0.01 * self.form(Limit::Cost, at).traffic / self.anchors.len() as f64;
            (at, Flows { traffic, ..Flows::default() })
        });
        self.sum(thrift, Extras { rate: 0.0, error: error / self.error, cost }, 0.0)
    }
}
