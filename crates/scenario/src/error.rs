//! Refusals of bad input: a place, a cause and a remedy.

use crate::remedy::{FrontEnd, Remedy};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use spikewalk_model::Fault;
use std::{fmt, ops::Range};
use unicode_normalization::UnicodeNormalization;

/// The most characters of a user's text that a message repeats.
const QUOTED: usize = 60;

/// Why a scenario or a table was refused. It displays with the offending line, where there is one.
#[derive(Debug, Clone, PartialEq)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq)]
struct Details {
    cause: String,
    remedy: Remedy,
    front_end: FrontEnd,
    place: Place,
}

/// Where the fault lies.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Place {
    Nowhere,
    /// A file as a whole, or a cell of a table that no file holds.
    Named(String),
    /// The bytes `span` of `text`, which is line `line` of `file`, counting from 1.
    Line {
        file: String,
        line: usize,
        text: String,
        span: Range<usize>,
    },
}

impl Place {
    /// The bytes `span` of `text`, which starts at line `first_line` of `file`.
    pub(crate) fn within(file: &str, text: &str, first_line: usize, span: Range<usize>) -> Self {
        let at = text.floor_char_boundary(span.start);
        let start = text[..at].rfind('\n').map_or(0, |before| before + 1);
        let end = text[at..].find(['\r', '\n']).map_or(text.len(), |length| at + length);
        let line = first_line + text[..start].matches('\n').count();
        let (before, marked) =
            (&text[start..at], &text[at..text.floor_char_boundary(span.end).clamp(at, end)]);
        let (before, marked) = (printable(before), printable(marked));
        let span = before.len()..before.len() + marked.len();
        Self::Line { file: printable(file), line, text: printable(&text[start..end]), span }
    }
}

impl Error {
    /// An error without a place.
    pub fn new(cause: impl AsRef<str>, remedy: impl AsRef<str>) -> Self {
        let (cause, remedy) = (printable(cause.as_ref()), remedy.as_ref().into());
        Self(Box::new(Details { cause, remedy, front_end: FrontEnd::default(), place: Place::Nowhere }))
    }

    /// The same error with a remedy that names an option, which each front end spells in its own way.
    #[must_use]
    pub fn with_remedy(mut self, remedy: Remedy) -> Self {
        self.0.remedy = remedy;
        self
    }

    /// The same error, displayed in the terms of a front end.
    #[must_use]
    pub fn worded_for(mut self, front_end: FrontEnd) -> Self {
        self.0.front_end = front_end;
        self
    }

    /// What to change.
    pub fn remedy(&self) -> &Remedy {
        &self.0.remedy
    }

    fn advice(&self) -> String {
        printable(&self.0.remedy.worded(self.0.front_end))
    }

    /// The error for a `word` that is not among the `known` ones of its kind, `what`.
    pub fn unknown<'a>(what: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self::new(format!("unknown {what} {}", quote(word)), suggest(word, known))
    }

    /// The error for a name that two neurons, inputs or populations have.
    pub(crate) fn name_taken(name: &str) -> Self {
        Self::new(format!("the name {} is used twice", quote(name)), "rename one of the two")
    }

    /// Adds another thing to try to the remedy.
    pub(crate) fn or_else(self, advice: &str) -> Self {
        let remedy = Remedy::any_of([self.0.remedy.clone(), advice.into()]);
        self.with_remedy(remedy)
    }

    /// Gives the error a place, unless it has one.
    pub(crate) fn at(mut self, place: Place) -> Self {
        if self.0.place == Place::Nowhere {
            self.0.place = place;
        }
        self
    }

    /// The cause and the remedy on one line, without the place.
    pub fn brief(&self) -> String {
        format!("{}; {}", self.0.cause, self.advice())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { cause, place, .. } = &*self.0;
        match place {
            Place::Nowhere => f.write_str(&self.brief()),
            Place::Named(name) => write!(f, "{}: {}", printable(name), self.brief()),
            Place::Line { file, line, text, span } => {
                let mark = AnnotationKind::Primary.span(span.clone());
                let group = Group::with_title(Level::ERROR.no_name().primary_title(cause))
                    .element(Snippet::source(text).path(file).line_start(*line).annotation(mark))
                    .element(Level::HELP.message(self.advice()));
                f.write_str(&Renderer::plain().render(&[group]))
            }
        }
    }
}

impl std::error::Error for Error {}

/// A broken rule of the model, without a place.
impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::new(fault.cause, fault.remedy)
    }
}

/// `text` with a stand-in for each character that would steer a terminal or reorder a line.
pub fn printable(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.into();
    }
    let shown = |c: char| match c {
        '\t' => ' ',
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        c if c.is_control() => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    text.chars().map(shown).collect()
}

/// A user's word in backticks, cut short if it is long. A combining accent is shown as its code, because `e`
/// followed by one looks just like `é`, which is a different name.
pub(crate) fn quote(word: &str) -> String {
    let shown =
        |c: char| if matches!(c, '\u{300}'..='\u{36f}') { c.escape_unicode().to_string() } else { c.into() };
    let more = if word.chars().nth(QUOTED).is_some() { "…" } else { "" };
    format!("`{}{more}`", word.chars().take(QUOTED).map(shown).collect::<String>())
}

/// The remedy for an unknown `word`: the nearest of the `known` ones, or else a list of them.
pub fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 16;
    let folded = |word: &str| word.nfkc().take(QUOTED).flat_map(char::to_lowercase).collect::<String>();
    let word = folded(word);
    let (mut listed, mut nearest) = (Vec::new(), (0.5, None));
    for candidate in known {
        let (other, length) = (folded(candidate), |word: &str| word.chars().count());
        let likeness =
            1.0 - strsim::osa_distance(&word, &other) as f64 / length(&word).max(length(&other)) as f64;
        if likeness > nearest.0 {
            nearest = (likeness, Some(candidate));
        }
        match listed.len() {
            ..LISTED => listed.push(quote(candidate)),
            LISTED => listed.push("…".into()),
            _ => {}
        }
    }
    match nearest.1 {
        Some(nearest) => format!("did you mean {}?", quote(nearest)),
        None if listed.is_empty() => "none is declared".into(),
        None => format!("use one of {}", listed.join(", ")),
    }
}
