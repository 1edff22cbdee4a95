//! Finding a CSV file's header and delimiter, past any title above it.

use super::{Columns, number::Marks};
use crate::error::Place;
use csv::{Reader, ReaderBuilder, StringRecord};

/// How many rows from the top may be the header.
const SEARCHED: usize = 50;
const DELIMITERS: [u8; 4] = *b",;\t|";

/// The header of a CSV file.
#[derive(Debug, Clone)]
pub(super) struct Header {
    pub(super) delimiter: u8,
    /// One for each field: in the caller's spelling if it knows the column, and empty if it has no name.
    pub(super) names: Vec<String>,
    pub(super) line: usize,
    /// The byte at which the rows start.
    pub(super) end: usize,
}

pub(super) fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

/// A field without the space around it, and without the quotes that such space hid from the parser.
#[inline(always)]
pub(super) fn trim(field: &str) -> &str {
    if let [first, .., last] | [first @ last] = field.as_bytes()
        && first.is_ascii_graphic()
        && last.is_ascii_graphic()
    {
        return field;
    }
    trim_fully(field)
}

fn trim_fully(field: &str) -> &str {
    let field = field.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(field)
}

/// The number of line breaks before the record that was read from byte `start` on.
pub(super) fn breaks_before(text: &str, record: &StringRecord) -> usize {
    let Some(position) = record.position() else { return 0 };
    // A record's position is where the one before it ended, which is ahead of any blank lines.
    let blank = text.as_bytes()[position.byte() as usize..].iter().take_while(|byte| b"\r\n".contains(byte));
    position.line() as usize - 1 + blank.filter(|&&byte| byte == b'\n').count()
}

/// A column's name without its case, and with any spaces and hyphens as underscores.
fn fold(name: &str) -> String {
    name.split([' ', '\u{a0}', '\n', '-', '_'])
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
        .to_lowercase()
}

impl Header {
    /// The row with the most known names, and of those the first that most [`looks`] like a header.
    /// `None` if no row near the top can be one.
    pub(super) fn find(text: &str, columns: Columns) -> Option<Self> {
        let known: Vec<_> =
            columns.text.iter().chain(columns.numbers).map(|&name| (name, fold(name))).collect();
        let spelling = |field: &str| {
            let folded = fold(field);
            let exact = known.iter().find(|name| name.0 == field);
            exact.or_else(|| known.iter().find(|name| name.1 == folded)).map(|name| name.0)
        };
        let mut best = None;
        for delimiter in DELIMITERS {
            let rows = top_rows(text, delimiter);
            for (index, Row { cells, end, .. }) in rows.iter().enumerate() {
                let matches = names(cells).filter_map(spelling).count();
                let rank = (matches, looks(&rows[index], &rows[index + 1..]));
                if rank != (0, None) && best.as_ref().is_none_or(|(best, _)| rank > *best) {
                    let names = names(cells).map(|field| spelling(field).unwrap_or(field).into()).collect();
                    best = Some((
                        rank,
                        Self { delimiter, names, line: 1 + breaks_before(text, cells), end: *end },
                    ));
                }
                // The table has begun, and a better header further down must not hide its rows.
                if matches > 1 && rows.get(index + 1).is_some_and(Row::has_number) {
                    break;
                }
            }
        }
        best.map(|best| best.1)
    }

    /// The place of a field, or else of the whole row, in the text of line `line`.
    pub(super) fn place(&self, file: &str, text: &str, line: usize, field: Option<usize>) -> Place {
        let mut quoted = false;
        let mut fields = text.split(|c| {
            quoted ^= c == '"';
            !quoted && c == char::from(self.delimiter)
        });
        let span = field.and_then(|field| {
            let start: usize = fields.by_ref().take(field).map(|before| before.len() + 1).sum();
            fields.next().map(|found| start..start + found.len())
        });
        Place::within(file, text, line, span.unwrap_or(0..text.len()))
    }
}

/// A row's cells as the names of columns. NumPy writes its header as a comment.
fn names(cells: &StringRecord) -> impl Iterator<Item = &str> {
    let first = cells.iter().take(1).map(|name| trim(trim(name).trim_start_matches('#')));
    first.chain(cells.iter().skip(1).map(trim))
}

/// A row near the top that holds anything.
struct Row {
    cells: StringRecord,
    /// The number of cells up to the last filled one.
    width: usize,
    /// The byte at which it ends.
    end: usize,
}

impl Row {
    fn has_number(&self) -> bool {
        names(&self.cells).any(|name| Marks::default().read(name, (0, 0)).is_some())
    }
}

fn top_rows(text: &str, delimiter: u8) -> Vec<Row> {
    let (mut reader, mut cells, mut rows) = (reader(text, delimiter), StringRecord::new(), Vec::new());
    while rows.len() < SEARCHED && reader.read_record(&mut cells).unwrap_or(false) {
        if let Some(last) = (0..cells.len()).rposition(|field| !trim(&cells[field]).is_empty()) {
            rows.push(Row { cells: cells.clone(), width: last + 1, end: reader.position().byte() as usize });
        }
    }
    rows
}

/// How much a row looks like the header of those `below`: how many of their columns it names, whether
/// it spans them all, and whether the next has as many cells. `None` if it holds a number, or is one
/// cell only because the delimiter is the wrong one.
fn looks(row: &Row, below: &[Row]) -> Option<(usize, bool, bool)> {
    let unsplit = row.cells.len() == 1 && row.cells[0].bytes().any(|byte| DELIMITERS.contains(&byte));
    if unsplit || row.has_number() {
        return None;
    }
    let width = below.iter().map(|row| row.width).max().unwrap_or(1);
    let regular = below.first().is_some_and(|next| next.cells.len() == row.cells.len());
    let named = names(&row.cells).filter(|name| !name.is_empty()).count();
    Some((named.min(width), width <= row.width, regular))
}
