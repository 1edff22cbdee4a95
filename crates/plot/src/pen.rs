//! How a series looks.

use crate::svg::{INK, Path};
use maud::Markup;

/// A colour and a symbol. The colours are the Okabe–Ito palette, which suits colour-blind readers, and the
/// symbols tell the series apart when printed in grey.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pen {
    pub(crate) colour: &'static str,
    symbol: Symbol,
    dashed: bool,
    /// A horizontal offset in pixels, added to everything that the pen draws.
    pub(crate) shift: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Symbol {
    Circle,
    /// The corners, on a scale where the circle has radius 1.
    Polygon(&'static [(f64, f64)]),
}

const SQUARE: Symbol = Symbol::Polygon(&[(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)]);
const DIAMOND: Symbol = Symbol::Polygon(&[(0.0, -1.3), (1.3, 0.0), (0.0, 1.3), (-1.3, 0.0)]);
const UP: Symbol = Symbol::Polygon(&[(0.0, -1.4), (1.25, 0.8), (-1.25, 0.8)]);
const DOWN: Symbol = Symbol::Polygon(&[(0.0, 1.4), (1.25, -0.8), (-1.25, -0.8)]);
const RIGHT: Symbol = Symbol::Polygon(&[(1.4, 0.0), (-0.8, 1.25), (-0.8, -1.25)]);

impl Pen {
    /// How many series one chart can tell apart.
    pub const COUNT: usize = 6;
    /// For the main series.
    pub const BLUE: Self = Self::new("#0072b2", Symbol::Circle);
    /// For what is wrong or opposed.
    pub const RED: Self = Self::new("#d55e00", SQUARE);
    /// For a reference.
    pub const BLACK: Self = Self::new(INK, Symbol::Circle);
    /// For the background.
    pub const GREY: Self = Self::new("#808080", DIAMOND);

    const fn new(colour: &'static str, symbol: Symbol) -> Self {
        Self { colour, symbol, dashed: false, shift: 0.0 }
    }

    /// The pen for the series with this index. The pens repeat after [`Pen::COUNT`].
    pub fn nth(series: usize) -> Self {
        let pens: [Self; Self::COUNT] = [
            Self::BLUE,
            Self::RED,
            Self::new("#009e73", UP),
            Self::new("#cc79a7", DIAMOND),
            Self::new("#e69f00", DOWN),
            Self::new("#56b4e9", RIGHT),
        ];
        pens[series % Self::COUNT]
    }

    /// The same pen, drawing dashed lines.
    pub fn dashed(self) -> Self {
        Self { dashed: true, ..self }
    }

    /// The same pen, offset to the right by `shift` pixels, so that its error bars do not cover those of
    /// another series.
    pub fn shifted(self, shift: f64) -> Self {
        Self { shift, ..self }
    }

    pub(crate) fn stroke(self, path: &Path, width: f64) -> Markup {
        path.stroke(self.colour, width, self.dashed.then_some("6 4"))
    }

    /// The outlines of the pen's symbol at each point.
    pub(crate) fn symbols(self, points: impl Iterator<Item = (f64, f64)>, radius: f64) -> Path {
        let mut path = Path::default();
        for (x, y) in points {
            match self.symbol {
                Symbol::Circle => {
                    let half = |dx: f64| [radius, radius, 0.0, 0.0, 0.0, dx * radius, 0.0];
                    path.push('M', &[x - radius, y]).push('a', &half(2.0)).push('a', &half(-2.0))
                }
                Symbol::Polygon(corners) => {
                    path.through(corners.iter().map(|corner| (x + radius * corner.0, y + radius * corner.1)))
                }
            }
            .push('Z', &[]);
        }
        path
    }
}
