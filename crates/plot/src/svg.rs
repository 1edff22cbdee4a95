//! The SVG document, its text and its paths. Lengths are in pixels.

use maud::{Markup, html};
use std::fmt::Write;

/// An x and a y.
pub type Point = (f64, f64);

pub(crate) const FONT_SIZE: f64 = 13.0;
/// The height of a line of text.
pub(crate) const LINE: f64 = 18.0;
/// The blank border of a picture.
pub(crate) const MARGIN: f64 = 10.0;
/// The length of a tick mark, and the gap between it and its label.
pub(crate) const TICK: f64 = 4.0;
/// The colour of text and axes.
pub(crate) const INK: &str = "#222222";

/// Rounds a length to a tenth of a pixel, which is finer than print shows and keeps the file small. Adding
/// 0.0 turns −0 into 0.
pub(crate) fn px(length: f64) -> f64 {
    (length * 10.0).round() / 10.0 + 0.0
}

/// Wraps `body` in an SVG document with a white background.
pub(crate) fn document(width: f64, height: f64, body: Markup) -> String {
    let (width, height) = (width.ceil(), height.ceil());
    let picture = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
            font-family="Helvetica, Arial, sans-serif" font-size=(FONT_SIZE) fill=(INK) {
            rect width=(width) height=(height) fill="white" {}
            (body)
        }
    };
    picture.into_string()
}

/// Text that fits a given width and holds no character that XML forbids.
#[derive(Debug, Clone, Default)]
pub(crate) struct Label(String);

impl Label {
    /// Shortens a text that is wider than `max_width`. It removes the middle, because long names often differ
    /// only at the end.
    pub(crate) fn new(text: &str, max_width: f64) -> Self {
        let legal =
            |c: char| if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') { '\u{fffd}' } else { c };
        let letters = || text.chars().map(legal);
        if letters().map(advance).sum::<f64>() <= max_width {
            return Self(letters().collect());
        }
        let within = |left: &mut f64, letter| {
            *left -= advance(letter);
            (*left >= 0.0).then_some(letter)
        };
        let half = (max_width - advance('…')) / 2.0;
        let tail: Vec<_> = letters().rev().scan(half, within).collect();
        Self(letters().scan(half, within).chain(['…']).chain(tail.into_iter().rev()).collect())
    }

    pub(crate) fn width(&self) -> f64 {
        self.0.chars().map(advance).sum()
    }

    /// Draws the text, centred vertically on `y`. `anchor` says which part of it lies at `x`: its `start`,
    /// `middle` or `end`.
    pub(crate) fn at(&self, x: f64, y: f64, anchor: &str) -> Markup {
        html! { text x=(px(x)) y=(px(y + 0.35 * FONT_SIZE)) text-anchor=(anchor) { (self.0) } }
    }

    /// Like [`Self::at`], with the text rotated to read upwards.
    pub(crate) fn upright(&self, x: f64, y: f64, anchor: &str) -> Markup {
        html! { g transform={ "translate(" (px(x)) " " (px(y)) ") rotate(-90)" } { (self.at(0.0, 0.0, anchor)) } }
    }
}

/// An estimate of a letter's width. It errs on the wide side, because the reader's font is not known.
fn advance(letter: char) -> f64 {
    FONT_SIZE
        * match letter {
            'i' | 'j' | 'l' | 'f' | 't' | 'r' | ' ' | '.' | ',' | '(' | ')' => 0.35,
            'm' | 'w' | 'M' | 'W' | '@' | '%' | '…' => 0.97,
            '\u{2e80}'.. => 1.1,
            '&' | '−' | '×' => 0.84,
            '0'..='9' => 0.64,
            _ if letter.is_uppercase() => 0.75,
            _ => 0.59,
        }
}

/// The `d` attribute of a path.
#[derive(Debug, Default)]
pub(crate) struct Path(String);

impl Path {
    /// Appends a command of the path language.
    pub(crate) fn push(&mut self, command: char, numbers: &[f64]) -> &mut Self {
        self.0.push(command);
        for (at, &number) in numbers.iter().enumerate() {
            let _ = write!(self.0, "{}{}", if at > 0 { " " } else { "" }, px(number));
        }
        self
    }

    pub(crate) fn through(&mut self, points: impl IntoIterator<Item = (f64, f64)>) -> &mut Self {
        for (at, (x, y)) in points.into_iter().enumerate() {
            self.push(if at == 0 { 'M' } else { 'L' }, &[x, y]);
        }
        self
    }

    pub(crate) fn rectangle(&mut self, (left, right): (f64, f64), (top, bottom): (f64, f64)) -> &mut Self {
        self.push('M', &[left, top])
            .push('H', &[right])
            .push('V', &[bottom])
            .push('H', &[left])
            .push('Z', &[])
    }

    pub(crate) fn stroke(&self, colour: &str, width: f64, dashes: Option<&str>) -> Markup {
        html! {
            path d=(self.0) fill="none" stroke=(colour) stroke-width=(width) stroke-linejoin="round"
                stroke-dasharray=[dashes] {}
        }
    }

    pub(crate) fn fill(&self, colour: &str, opacity: f64) -> Markup {
        html! { path d=(self.0) fill=(colour) fill-opacity=[(opacity < 1.0).then_some(opacity)] {} }
    }
}
