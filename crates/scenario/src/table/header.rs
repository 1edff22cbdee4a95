//! Finding a CSV file's header and delimiter, past any title above it.

use super::Columns;
use crate::error::Place;
use csv::{Reader, ReaderBuilder, StringRecord};

/// How many rows from the top may be the header.
const SEARCHED: usize = 50;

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
#[inline]
pub(super) fn trim(field: &str) -> &str {
    if let [first, .., last] | [first @ last] = field.as_bytes()
        && first.is_ascii_graphic()
        && last.is_ascii_graphic()
    {
        return field;
    }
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
    /// The likeliest header: the row with the most known names, then without numbers, then with the
    /// most names. `None` if no row near the top can be one.
    pub(super) fn find(text: &str, columns: Columns) -> Option<Self> {
        let known: Vec<_> =
            columns.text.iter().chain(columns.numbers).map(|&name| (name, fold(name))).collect();
        let spelling = |field: &str| {
            let folded = fold(field);
            let exact = known.iter().find(|name| name.0 == field);
            exact.or_else(|| known.iter().find(|name| name.1 == folded)).map(|name| name.0)
        };
        let mut best = None;
        for delimiter in *b",;\t|" {
            let rows = top_rows(text, delimiter);
            let extent = |row: &StringRecord| (0..row.len()).rposition(|field| !trim(&row[field]).is_empty());
            for (index, (row, end)) in rows.iter().enumerate() {
                let filled = || row.iter().map(trim).filter(|field| !field.is_empty());
                let matches = filled().filter_map(spelling).count();
                let wordy =
                    !filled().any(|field| super::number::Marks::default().read(field, (0, 0)).is_some());
                let spans_rows = rows[index..].iter().all(|below| extent(&below.0) <= extent(row));
                let rank = (matches, wordy, filled().count(), spans_rows);
                if (matches > 0 || wordy) && best.as_ref().is_none_or(|(best, _)| rank > *best) {
                    let names =
                        row.iter().map(trim).map(|field| spelling(field).unwrap_or(field).into()).collect();
                    best = Some((
                        rank,
                        Self { delimiter, names, line: 1 + breaks_before(text, row), end: *end },
                    ));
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

/// The first rows that hold anything, each with the byte at which it ends.
fn top_rows(text: &str, delimiter: u8) -> Vec<(StringRecord, usize)> {
    let (mut reader, mut row, mut rows) = (reader(text, delimiter), StringRecord::new(), Vec::new());
    while rows.len() < SEARCHED && reader.read_record(&mut row).unwrap_or(false) {
        if row.iter().any(|field| !trim(field).is_empty()) {
            rows.push((row.clone(), reader.position().byte() as usize));
        }
    }
    rows
}
