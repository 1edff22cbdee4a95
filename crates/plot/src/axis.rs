//! Axes, and the map from values to pixels.

use crate::svg::{LINE, Label};
use crate::ticks::{self, Tick};

/// Values of this magnitude or more are not drawn, so that the difference of two values cannot overflow.
const HUGE: f64 = 1e300;
/// The maximum width of a tick's label, in pixels.
const MAX_LABEL_WIDTH: f64 = 150.0;

/// The x or y axis of a chart. Its range is chosen to fit the data.
#[derive(Debug, Clone)]
pub struct Axis {
    pub(crate) title: String,
    kind: Kind,
    included: Vec<f64>,
}

#[derive(Debug, Clone, PartialEq)]
enum Kind {
    Linear,
    Whole,
    Log,
    Names(Vec<String>),
}

impl Axis {
    fn new(title: impl ToString, kind: Kind) -> Self {
        Self { title: title.to_string(), kind, included: Vec::new() }
    }

    /// A linear axis.
    pub fn linear(title: impl ToString) -> Self {
        Self::new(title, Kind::Linear)
    }

    /// A linear axis with ticks only at whole numbers.
    pub fn whole(title: impl ToString) -> Self {
        Self::new(title, Kind::Whole)
    }

    /// A logarithmic axis. Points at or below zero are left out, and bars and bands stop at its edge.
    pub fn log(title: impl ToString) -> Self {
        Self::new(title, Kind::Log)
    }

    /// A categorical axis: the values 0, 1, 2 and so on are labelled with these names. It runs from left to
    /// right, or from top to bottom.
    pub fn names(title: impl ToString, names: impl IntoIterator<Item: ToString>) -> Self {
        Self::new(title, Kind::Names(names.into_iter().map(|name| name.to_string()).collect()))
    }

    /// Extends the range to include this value.
    pub fn including(mut self, value: f64) -> Self {
        self.included.push(value);
        self
    }

    /// The number of names, if the axis is categorical.
    pub(crate) fn count(&self) -> Option<usize> {
        if let Kind::Names(names) = &self.kind { Some(names.len()) } else { None }
    }

    /// Transforms a value so that position is linear in the result: the logarithm on a log axis, and
    /// otherwise the value itself.
    pub(crate) fn transformed(&self, value: f64) -> f64 {
        if self.kind == Kind::Log { value.max(0.0).log10() } else { value }
    }

    pub(crate) fn untransformed(&self, position: f64) -> f64 {
        if self.kind == Kind::Log { 10f64.powf(position) } else { position }
    }

    /// Whether a point at this value can be drawn.
    pub(crate) fn can_show(&self, value: f64) -> bool {
        value.abs() < HUGE && (self.kind != Kind::Log || value > HUGE.recip())
    }

    /// A scale whose range includes these values, extended at each end by the fraction `padding` of its
    /// length.
    pub(crate) fn fit(&self, values: impl Iterator<Item = f64>, padding: f64) -> Scale<'_> {
        let values = values.chain(self.included.iter().copied()).filter(|&value| self.can_show(value));
        let ends = values.map(|value| (self.transformed(value), self.transformed(value)));
        let (low, high) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
        let size = low.abs().max(high.abs());
        let (low, high) = match self.count() {
            Some(count) => (-0.5, count.max(1) as f64 - 0.5),
            None if self.kind == Kind::Log && high - low < 1e-9 => (low - 0.5, high + 0.5),
            None if size < HUGE.recip() => (-1.0, 1.0),
            None if high - low <= 1e-9 * size => (low - 0.1 * size, high + 0.1 * size),
            None => (low - padding * (high - low), high + padding * (high - low)),
        };
        let limit = self.transformed(HUGE);
        Scale { axis: self, low: low.max(-limit), high: high.min(limit), from: 0.0, to: 1.0 }
    }
}

/// An axis together with its range of values and its position in pixels.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Scale<'a> {
    pub(crate) axis: &'a Axis,
    low: f64,
    high: f64,
    /// The pixels of the low and the high end.
    pub(crate) from: f64,
    pub(crate) to: f64,
}

impl Scale<'_> {
    pub(crate) fn across(self, left: f64, right: f64) -> Self {
        Self { from: left, to: right, ..self }
    }

    pub(crate) fn upright(self, top: f64, bottom: f64) -> Self {
        let (from, to) = if self.axis.count().is_some() { (top, bottom) } else { (bottom, top) };
        Self { from, to, ..self }
    }

    /// The pixel coordinate of a value. A value outside the range is placed at the nearest end.
    pub(crate) fn place(&self, value: f64) -> f64 {
        let share = (self.axis.transformed(value) - self.low) / (self.high - self.low);
        self.from + share.clamp(0.0, 1.0) * (self.to - self.from)
    }

    fn round_values(&self, parts: usize) -> Vec<Tick> {
        match &self.axis.kind {
            Kind::Linear => ticks::linear(self.low, self.high, parts, 0.0),
            Kind::Whole => ticks::linear(self.low, self.high, parts, 1.0),
            Kind::Log => ticks::logarithmic(
                self.axis.untransformed(self.low),
                self.axis.untransformed(self.high),
                parts,
            ),
            Kind::Names(names) => {
                let all = names.iter().enumerate().step_by(names.len().div_ceil(parts).max(1));
                all.map(|(at, name)| (at as f64, name.clone())).collect()
            }
        }
    }

    /// The positions and labels of as many ticks as fit without overlapping. `extent` gives the length that a
    /// label takes up along the axis.
    pub(crate) fn ticks(&self, extent: impl Fn(&Label) -> f64) -> Vec<(f64, Label)> {
        let spacing = if self.axis.count().is_some() { LINE - 2.0 } else { 26.0 };
        let most = ((self.to - self.from).abs() / spacing).max(1.0) as usize;
        let most = if self.axis.count().is_some() { most } else { most.min(8) };
        let placed = |parts| -> Vec<_> {
            let ticks = self.round_values(parts).into_iter();
            ticks.map(|(value, text)| (self.place(value), Label::new(&text, MAX_LABEL_WIDTH))).collect()
        };
        let apart = |pair: &[(f64, Label)]| {
            (pair[1].0 - pair[0].0).abs() >= (extent(&pair[0].1) + extent(&pair[1].1)) / 2.0
        };
        (1..=most).rev().map(placed).find(|ticks| ticks.windows(2).all(apart)).unwrap_or_default()
    }
}
