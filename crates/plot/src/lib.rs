//! Charts and diagrams as standalone SVG. Nothing in this crate is specific to neurons.
//!
//! ```
//! use spikewalk_plot::{Axis, Chart, Mark, Pen};
//!
//! let mut chart = Chart::new(Axis::linear("time"), Axis::log("share"));
//! chart.named("decay", Pen::nth(0), Mark::Line(vec![(0.0, 1.0), (1.0, 0.1), (2.0, 0.01)]));
//! assert!(chart.svg().starts_with("<svg"));
//! ```
//!
//! The SVG uses no style sheet, script, element identifier or font file. So a picture looks the same on its
//! own, embedded in a page beside other pictures, and in a drawing program, where its text stays editable.

#![forbid(unsafe_code)]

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
pub use mark::Mark;
pub use pen::Pen;
pub use svg::Point;
