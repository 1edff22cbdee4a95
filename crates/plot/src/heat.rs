//! Heat maps, and the bar that explains their colours.

use crate::axis::{Axis, Scale};
use crate::svg::{INK, LINE, Label, Path, TICK};
use maud::{Markup, html};

/// The number of distinct colours in a map. All cells of one colour are drawn as one path, which keeps the
/// file small. The number is odd, so that zero has a colour of its own in a signed map.
const SHADES: usize = 65;
/// The width of the colour bar, and of the gap before it.
const BAR: f64 = 14.0;

/// Values on a grid.
#[derive(Debug, Clone)]
pub struct Heat {
    /// The centres of the columns, in ascending order.
    pub xs: Vec<f64>,
    /// The centres of the rows, in ascending order.
    pub ys: Vec<f64>,
    /// The values, row by row. NaN leaves a cell grey.
    pub values: Vec<f64>,
    /// The scale of the colours.
    pub scale: Axis,
    /// The colours.
    pub ramp: Ramp,
}

/// A colour map. Colour-blind readers see its colours in the same order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ramp {
    /// From dark to light (viridis).
    Rising,
    /// From red through white at zero to blue.
    Signed,
}

impl Ramp {
    /// The colour at position `share` of the map, from 0 to 1.
    pub(crate) fn colour(self, share: f64) -> String {
        let stops: &[u32] = match self {
            Self::Rising => {
                &[0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725]
            }
            Self::Signed => &[0x8c3b00, 0xe58a45, 0xffffff, 0x56a0d3, 0x00436b],
        };
        let position = share.clamp(0.0, 1.0) * (stops.len() - 1) as f64;
        let at = (position as usize).min(stops.len() - 2);
        let [red, green, blue] = [16, 8, 0].map(|shift| {
            let [from, to] = [stops[at], stops[at + 1]].map(|stop| f64::from(stop >> shift & 0xff));
            (from + (to - from) * (position - at as f64)).round() as u8
        });
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}

impl Heat {
    /// The borders of the columns and of the rows.
    pub(crate) fn edges(&self, x: &Axis, y: &Axis) -> (Vec<f64>, Vec<f64>) {
        (edges(&self.xs, x), edges(&self.ys, y))
    }
}

fn edges(middles: &[f64], axis: &Axis) -> Vec<f64> {
    let positions: Vec<_> = middles.iter().map(|&middle| axis.transformed(middle)).collect();
    let inner: Vec<_> = positions.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0).collect();
    let first = positions.first().map(|end| inner.first().map_or(end - 0.5, |next| 2.0 * end - next));
    let last = positions.last().map(|end| inner.last().map_or(end + 0.5, |next| 2.0 * end - next));
    first.into_iter().chain(inner).chain(last).map(|edge| axis.untransformed(edge)).collect()
}

/// The assignment of colours to a heat map's values. It draws the cells and the colour bar.
pub(crate) struct Colouring<'a> {
    heat: &'a Heat,
    /// Maps a value to its position in the colour map, from 0 to 1.
    scale: Scale<'a>,
    ticks: Vec<(f64, Label)>,
    height: f64,
}

impl<'a> Colouring<'a> {
    pub(crate) fn new(heat: &'a Heat, height: f64) -> Self {
        let mirror = if heat.ramp == Ramp::Signed { -1.0 } else { 1.0 };
        let scale = heat.scale.fit(heat.values.iter().flat_map(|&value| [value, mirror * value]), 0.0);
        Self { heat, scale, ticks: scale.upright(0.0, height).ticks(|_| LINE), height }
    }

    /// The width of the colour bar with its labels.
    pub(crate) fn width(&self) -> f64 {
        2.0 * (BAR + TICK) + self.ticks.iter().map(|tick| tick.1.width()).fold(0.0, f64::max) + LINE + 4.0
    }

    fn colour(&self, shade: usize) -> String {
        self.heat.ramp.colour(shade as f64 / (SHADES - 1) as f64)
    }

    pub(crate) fn cells(&self, x: &Scale, y: &Scale) -> Markup {
        let (xs, ys) = self.heat.edges(x.axis, y.axis);
        let cells = ys.windows(2).flat_map(|row| xs.windows(2).map(move |column| (column, row)));
        let mut shades = std::collections::BTreeMap::<_, Path>::new();
        for ((column, row), &value) in cells.zip(&self.heat.values) {
            let shade = || ((self.scale.place(value) * SHADES as f64) as usize).min(SHADES - 1);
            let path = shades.entry(self.heat.scale.can_show(value).then(shade)).or_default();
            path.rectangle((x.place(column[0]), x.place(column[1])), (y.place(row[0]), y.place(row[1])));
        }
        html! {
            g shape-rendering="crispEdges" {
                @for (shade, path) in shades {
                    (path.fill(&shade.map_or("#d0d0d0".into(), |shade| self.colour(shade)), 1.0))
                }
            }
        }
    }

    /// Draws the colour bar, given the chart's top right corner.
    pub(crate) fn draw(&self, right: f64, top: f64) -> Markup {
        let sides = (right + BAR, right + 2.0 * BAR);
        let level = |shade: usize| top + self.height * (1.0 - shade as f64 / SHADES as f64);
        let mut frame = Path::default();
        self.ticks.iter().for_each(|tick| _ = frame.push('M', &[sides.1, top + tick.0]).push('h', &[TICK]));
        html! {
            g shape-rendering="crispEdges" {
                @for shade in 0..SHADES {
                    (Path::default().rectangle(sides, (level(shade), level(shade + 1))).fill(&self.colour(shade), 1.0))
                }
            }
            (frame.rectangle(sides, (top, top + self.height)).stroke(INK, 0.8, None))
            @for (at, label) in &self.ticks { (label.at(sides.1 + 2.0 * TICK, top + at, "start")) }
            (Label::new(&self.heat.scale.title, self.height).upright(right + self.width() - LINE / 2.0, top + self.height / 2.0, "middle"))
        }
    }
}
