//! The legend. It is drawn above the picture, so that it never covers data.

use crate::svg::{LINE, Label, MARGIN, Point};
use maud::{Markup, html};

/// The width of the sample line or symbol in front of each label, including the gap after it.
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

    /// The y coordinate at which the rest of the picture may begin.
    pub(crate) fn bottom(&self) -> f64 {
        self.entries.last().map_or(MARGIN + 4.0, |(_, start)| start.1 + LINE)
    }

    /// Draws the legend. `sample` is given an entry's index and a point, and draws that entry's sample
    /// centred there.
    pub(crate) fn draw(&self, sample: impl Fn(usize, Point) -> Markup) -> Markup {
        html! {
            @for (at, (label, (x, y))) in self.entries.iter().enumerate() {
                (sample(at, (x + 11.0, *y)))
                (label.at(x + SAMPLE, *y, "start"))
            }
        }
    }
}
