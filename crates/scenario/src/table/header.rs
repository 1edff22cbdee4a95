//! Finds a CSV file's header and delimiter, past any title above them.

use super::{
    number::is_number,
    split::{Position, SPACES, Splitter, span_of, trim},
};
use crate::{
    error::{Error, Place},
    remedy::Remedy,
};
use std::borrow::Cow;

/// What stands above and below a table that was copied from a Markdown page.
pub(super) const FENCE: &str = "```";
/// How many rows from the top may be the header.
const SEARCHED: usize = 50;
/// The delimiters that a cell seldom holds. [`SPACES`] is tried only where none of these splits the rows.
const DELIMITERS: [u8; 4] = *b",;\t|";

/// The columns that a caller knows of. They help to find the header, and get this spelling whatever
/// their case in the file. None has to be present, and any others are read like `numbers`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Columns<'a> {
    /// Columns whose cells stay text, so that `007` is a name.
    pub text: &'a [&'a str],
    /// Columns in which a cell is a number if it spells one.
    pub numbers: &'a [&'a str],
}

impl<'a> Columns<'a> {
    pub(super) fn names(self) -> impl Iterator<Item = &'a str> {
        self.text.iter().chain(self.numbers).copied()
    }
}

/// Whether a file starts with a row that names its columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HeaderRow {
    /// It must, since the caller knows the columns by name and offers no way to say otherwise.
    Required,
    /// The user says that it does, even if that row is all numbers.
    Present,
    /// It does not, and the columns are named `1`, `2` and so on.
    Absent,
    /// The user has an option called `header` to say which, and has left it out. A header is expected, but
    /// one that looks like a row of data is refused, so that no row is lost in silence.
    Unstated,
}

/// From the value of an option called `header`.
impl From<Option<bool>> for HeaderRow {
    fn from(header: Option<bool>) -> Self {
        match header {
            Some(true) => Self::Present,
            Some(false) => Self::Absent,
            None => Self::Unstated,
        }
    }
}

impl HeaderRow {
    /// The error for a table that has no header, or seems to have none.
    pub(super) fn refusal(self, cause: &str) -> Error {
        let error = Error::new(cause, "start it with a row of column names");
        let how = "say whether its first row holds the column names (if not, the columns are numbered from 1) \
                   with true or false for";
        if self == Self::Unstated { error.with_remedy(Remedy::adjust(how, "header")) } else { error }
    }
}

/// The header of a CSV file.
#[derive(Debug, Clone)]
pub(super) struct Header {
    pub(super) delimiter: u8,
    /// One for each field: in the caller's spelling if it knows the column, and empty if it has no name.
    pub(super) names: Vec<String>,
    /// The names as the file spells them; none if the columns are only numbered.
    pub(super) written: Vec<String>,
    /// The line of the header, or else of the first row.
    pub(super) line: usize,
    /// Where the rows of data start.
    pub(super) body: Position,
}

/// How well a row would do as the header. The fields are compared in order, and greater is better.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
struct Rank {
    /// How many of its cells are names that the caller knows.
    known_names: usize,
    /// How many columns of the rows below it names. It is 0 if the row holds a number, or is one cell only
    /// because the delimiter is the wrong one.
    named_columns: usize,
    /// Whether no row below is wider.
    spans_all: bool,
    /// Whether the next row has as many cells.
    matches_next: bool,
}

impl Rank {
    /// How many columns the row is known to name.
    fn columns(self) -> usize {
        self.known_names.max(self.named_columns)
    }
}

impl Header {
    /// The best header among the rows at the top of `text`; `None` if none of them can be one.
    pub(super) fn find(text: &str, columns: Columns) -> Option<Self> {
        let best_with = |delimiter| Self::best_with(text, delimiter, columns);
        // Of equally good headers, `max_by_key` gives the last, and the first delimiter should win.
        let delimited = DELIMITERS.into_iter().rev().filter_map(best_with).max_by_key(|(rank, _)| *rank);
        let rank = delimited.as_ref().map_or(Rank::default(), |(rank, _)| *rank);
        // Titles and names hold spaces too, so spaces win only where no other delimiter gives a real table.
        let spaced = best_with(SPACES).filter(|&(other, _)| {
            let only_spaces_split = rank.columns() <= 1 && other.columns() > 1 && other > rank;
            only_spaces_split || (rank.known_names == 0 && other.known_names > 1)
        });
        spaced.or(delimited).map(|(_, header)| header)
    }

    /// The first of the best headers, if cells end at this delimiter.
    fn best_with(text: &str, delimiter: u8, columns: Columns) -> Option<(Rank, Self)> {
        let known: Vec<_> = columns.names().map(|name| (name, fold(name))).collect();
        let spelling = |written: &str| {
            let folded = fold(written);
            let exact = known.iter().find(|(name, _)| *name == written);
            exact.or_else(|| known.iter().find(|(_, other)| *other == folded)).map(|&(name, _)| name)
        };
        let rows = top_rows(text, delimiter);
        let mut best: Option<(Rank, Self)> = None;
        for (index, row) in rows.iter().enumerate() {
            let (written, below) = (row.as_names(delimiter), &rows[index + 1..]);
            let known_names = written.iter().filter_map(|name| spelling(name)).count();
            let rank = Rank { known_names, ..rank_by_shape(&written, below) };
            if rank > best.as_ref().map_or(Rank::default(), |(rank, _)| *rank) {
                let names = written.iter().map(|name| spelling(name).unwrap_or(name).into()).collect();
                best = Some((rank, Self { delimiter, names, written, line: row.start.line, body: row.end }));
            }
            // The table has begun, and a better header further down must not hide its rows.
            if known_names > 1
                && below.first().is_some_and(|next| next.cells.iter().any(|cell| is_number(cell)))
            {
                break;
            }
        }
        best
    }

    /// Numbers the columns of a table that has no header; `None` if it has no rows either.
    pub(super) fn numbered(text: &str) -> Option<Self> {
        let comments = text.split_inclusive('\n').take_while(|line| is_comment_or_blank(line));
        let body = Position { byte: comments.clone().map(str::len).sum(), line: 1 + comments.count() };
        let text = &text[body.byte..];
        let splits_rows = |delimiter: &u8| {
            let rows = top_rows(text, *delimiter);
            // A comma may also be a decimal mark, as in `0 1 0,5`, or stand in a dict of networkx's.
            let split = rows.iter().filter(|row| row.cells.len() > 1 && !is_spaced_row(&row.cells[0]));
            2 * split.count() > rows.len()
        };
        let delimiter = [b'\t', b';', b'|', b',', SPACES].into_iter().find(splits_rows).unwrap_or(b'\t');
        let rows = top_rows(text, delimiter);
        // Between spaces no cell can be empty, so the first row shows all the columns.
        let counted = if delimiter == SPACES { rows.get(..1)? } else { &rows };
        let width = counted.iter().map(|row| width(&row.cells)).max()?;
        let names = (1..=width).map(|number| number.to_string()).collect();
        Some(Self { delimiter, names, written: Vec::new(), line: body.line, body })
    }

    /// Takes the first row for the header, whatever it holds; `None` if there are no rows.
    pub(super) fn first_row(text: &str) -> Option<Self> {
        let Self { delimiter, body: start, .. } = Self::numbered(text)?;
        let row = top_rows(text, delimiter).into_iter().find(|row| row.start.byte >= start.byte)?;
        let names = row.as_names(delimiter);
        Some(Self { delimiter, written: names.clone(), names, line: row.start.line, body: row.end })
    }

    /// The place of a field, or else of the whole row, in the text of line `line`.
    pub(super) fn place(&self, file: &str, text: &str, line: usize, field: Option<usize>) -> Place {
        let span = field.and_then(|field| span_of(text, self.delimiter, field));
        Place::within(file, text, line, span.unwrap_or(0..text.len()))
    }
}

/// Whether a line above a table without a header is a comment, as in the edge lists of SNAP and KONECT. The
/// mark must stand apart, since `#python` may be a name. Excel's `sep=;` and a Markdown fence count too.
fn is_comment_or_blank(line: &str) -> bool {
    line.split_whitespace().next().is_none_or(|first| {
        first == "%"
            || first.starts_with("sep=")
            || first.starts_with(FENCE)
            || first.bytes().all(|byte| byte == b'#')
    })
}

/// Whether a cell is really several that spaces separate: it holds two numbers, or a dict of networkx's.
fn is_spaced_row(cell: &str) -> bool {
    cell.contains(" {") || cell.split(' ').filter(|word| is_number(word)).count() > 1
}

/// A column's name without its case, and with any spaces and hyphens as underscores.
fn fold(name: &str) -> String {
    let words = name.split([' ', '\u{a0}', '\r', '\n', '-', '_']).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

/// A row near the top that holds anything.
struct Row<'a> {
    cells: Vec<Cow<'a, str>>,
    start: Position,
    /// Where the next row starts.
    end: Position,
}

impl Row<'_> {
    /// The cells as the names of columns, without the `#` with which NumPy starts its header.
    fn as_names(&self, delimiter: u8) -> Vec<String> {
        let first = trim(self.cells[0].trim_start_matches('#'));
        let first = Some(first).filter(|name| delimiter != SPACES || !name.is_empty());
        first.into_iter().chain(self.cells[1..].iter().map(AsRef::as_ref)).map(str::to_owned).collect()
    }
}

/// The number of cells up to the last one that is filled.
fn width(cells: &[impl AsRef<str>]) -> usize {
    cells.iter().rposition(|cell| !cell.as_ref().is_empty()).map_or(0, |last| last + 1)
}

fn top_rows(text: &str, delimiter: u8) -> Vec<Row<'_>> {
    let (mut splitter, mut cells, mut rows) = (Splitter::new(text, delimiter, 1), Vec::new(), Vec::new());
    // A quote that stays open ends the search. It is reported when the rows are read.
    while rows.len() < SEARCHED
        && let Ok(Some(start)) = splitter.next_row(&mut cells)
    {
        if width(&cells) > 0 {
            rows.push(Row { cells: cells.clone(), start, end: splitter.position() });
        }
    }
    rows
}

/// How much these names look like the header of the rows `below`, whatever they say.
fn rank_by_shape(names: &[String], below: &[Row]) -> Rank {
    let is_unsplit = |name: &str| name.bytes().any(|byte| DELIMITERS.contains(&byte)) || is_spaced_row(name);
    if matches!(names, [only] if is_unsplit(only)) || names.iter().any(|name| is_number(name)) {
        return Rank::default();
    }
    let widest = below.iter().map(|row| width(&row.cells)).max().unwrap_or(1);
    Rank {
        known_names: 0,
        named_columns: names.iter().filter(|name| !name.is_empty()).count().min(widest),
        spans_all: widest <= width(names),
        matches_next: below.first().is_some_and(|next| next.cells.len() == names.len()),
    }
}
