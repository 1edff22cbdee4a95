//! Results as tables, CSV, JSON and pages, and the files that they go to.
//!
//! [`Render`] writes a result in any [`Format`]; the module `text` implements it for each kind of result.
//! A [`Report`] holds a result's figures; the module `pages` draws them. A [`Destination`] is a file that
//! is replaced whole or not at all.

#![forbid(unsafe_code)]

mod destination;
mod drawing;
mod pages;
mod render;
mod sheet;
mod text;

pub use destination::Destination;
pub use drawing::Drawing;
pub use pages::{Excerpt, Figure, Plotted, Report, SweepExcerpt};
pub use render::{Format, Render};
pub use sheet::Sheet;
pub use text::{Listing, columns};
