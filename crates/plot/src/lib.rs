//! Charts and diagrams as standalone SVG. This crate knows no neurons.
//!
//! ```
//! use spikewalk_plot::{Axis, Chart, Mark, Pen};
//!
//! let mut chart = Chart::new(Axis::linear("time"), Axis::log("share"));
//! chart.named("decay", Pen::nth(0), Mark::Line(vec![(0.0, 1.0), (1.0, 0.1), (2.0, 0.01)]));
//! assert!(chart.svg().starts_with("<svg"));
//! ```
//!
//! A picture has no style sheet, script, identifier or reference to a font file. So it looks the same
//! in a page, beside other pictures and in a drawing program, and its text stays editable.

mod axis;
mod chart;
mod diagram;
mod heat;
mod legend;
mod mark;
mod pen;
mod svg;
#[cfg(test)]
mod tests;
mod ticks;

pub use axis::Axis;
pub use chart::Chart;
pub use diagram::{Diagram, Edge, Head, Node};
pub use heat::{Heat, Ramp};
pub use mark::{Mark, Point};
pub use pen::Pen;
