//! The key above a picture, where it can hide nothing.

use crate::Point;
use crate::svg::{LINE, Label, MARGIN};
use maud::{Markup, html};

/// The room for a sample, with the gap after it.
const SAMPLE: f64 = 28.0;

/// Entries in rows, each a sample and a label.
pub(crate) struct Legend {
    /// Each label, and where its sample begins.
    entries: Vec<(Label, Point)>,
}

impl Legend {
    pub(crate) fn new<'a>(texts: impl Iterator<Item = &'a str>, left: f64, right: f64) -> Self {
        let (mut x, mut y) = (left, MARGIN + LINE / 2.0);
        let place = |text| {
            let label = Label::new(text, right - left - SAMPLE);
            if x > left && x + SAMPLE + label.width() > right {
                (x, y) = (left, y + LINE);
            }
            let start = (x, y);
            x += SAMPLE + label.width() + 12.0;
            (label, start)
        };
        Self { entries: texts.map(place).collect() }
    }

    /// Where the rest of the picture may begin.
    pub(crate) fn bottom(&self) -> f64 {
        self.entries.last().map_or(MARGIN + 4.0, |(_, start)| start.1 + LINE)
    }

    /// `sample` draws the sample of an entry around a point.
    pub(crate) fn draw(&self, sample: impl Fn(usize, Point) -> Markup) -> Markup {
        html! {
            @for (at, (label, (x, y))) in self.entries.iter().enumerate() {
                (sample(at, (x + 11.0, *y)))
                (label.at(x + SAMPLE, *y, "start"))
            }
        }
    }
}
