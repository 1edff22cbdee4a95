//! One block of a CSV file, parsed into columns.

use super::{
    Cell, Column, Columns,
    header::{Header, breaks_before, reader, trim},
    number::Marks,
};
use crate::Error;
use spikewalk_model::Names;
use std::sync::Arc;

/// The names of columns that are for people.
const REMARKS: [&str; 6] = ["note", "notes", "comment", "comments", "remark", "remarks"];

/// How one field of each row is read.
enum Field {
    Ignored,
    Nameless,
    /// With the names that its cells are likely to hold.
    Text(Arc<Names>),
    Number,
}

/// Consecutive rows of a table.
#[derive(Default)]
pub(super) struct Chunk {
    /// One for each field; `None` where it is not read.
    pub(super) columns: Vec<Option<Column>>,
    pub(super) rows: usize,
    /// (row, line) for each row that is not on the line after the row before it.
    pub(super) jumps: Vec<(usize, usize)>,
    pub(super) marks: Marks,
}

impl Chunk {
    pub(super) fn append(&mut self, later: Self) {
        for (column, more) in self.columns.iter_mut().flatten().zip(later.columns.iter().flatten()) {
            column.append(self.rows, more);
        }
        self.jumps.extend(later.jumps.iter().map(|(row, line)| (self.rows + row, *line)));
        self.marks.merge(later.marks, self.rows);
        self.rows += later.rows;
    }
}

/// The cells of a text column, held back so that they can be looked up together. A run of equal cells,
/// as in a table that is sorted by its sources, is looked up once.
#[derive(Clone, Default)]
struct Pending {
    /// The texts of the runs, end to end.
    text: String,
    starts: Vec<usize>,
    /// Each cell's row and run.
    cells: Vec<(u32, u32)>,
}

impl Pending {
    #[inline]
    fn push(&mut self, row: usize, text: &str) {
        let last = &self.text.as_bytes()[self.starts.last().copied().unwrap_or(0)..];
        if last.last() != text.as_bytes().last() || last != text.as_bytes() {
            self.starts.push(self.text.len());
            self.text.push_str(text);
        }
        self.cells.push((row as u32, self.starts.len() as u32 - 1));
    }

    fn store(&self, column: &mut Column) {
        let ends = self.starts.iter().skip(1).copied().chain([self.text.len()]);
        column
            .set_texts(self.starts.iter().zip(ends).map(|(&start, end)| &self.text[start..end]), &self.cells);
    }
}

/// Parses the blocks of one file.
pub(super) struct Parser<'a> {
    pub(super) name: &'a str,
    pub(super) header: &'a Header,
    fields: Vec<Field>,
}

/// A chunk under construction.
struct Filler<'a> {
    fields: &'a [Field],
    chunk: Chunk,
    pending: Vec<Pending>,
    /// Whether the current row holds anything.
    filled: bool,
    /// The line that would follow the last row without a jump.
    next_line: usize,
}

impl<'a> Parser<'a> {
    pub(super) fn new(
        name: &'a str,
        header: &'a Header,
        columns: Columns,
        names: &dyn Fn(&str) -> Arc<Names>,
    ) -> Self {
        let field = |(index, name): (usize, &String)| match name.as_str() {
            name if columns.text.contains(&name) => Field::Text(names(name)),
            name if columns.numbers.contains(&name) => Field::Number,
            // Data frames write their row numbers under an empty name.
            "" if index == 0 => Field::Ignored,
            "" => Field::Nameless,
            name if name.starts_with('#')
                || REMARKS.iter().any(|remark| remark.eq_ignore_ascii_case(name)) =>
            {
                Field::Ignored
            }
            _ => Field::Number,
        };
        Self { name, header, fields: header.names.iter().enumerate().map(field).collect() }
    }

    /// Parses the rows of `text`, which starts at line `first_line`.
    pub(super) fn chunk(&self, text: &str, first_line: usize) -> Result<Chunk, Error> {
        let column = |field: &Field| match field {
            Field::Text(names) => Some(Column::sharing(names)),
            Field::Number => Some(Column::default()),
            Field::Ignored | Field::Nameless => None,
        };
        let chunk = Chunk { columns: self.fields.iter().map(column).collect(), ..Chunk::default() };
        let pending = vec![Pending::default(); self.fields.len()];
        let mut filler = Filler { fields: &self.fields, chunk, pending, filled: false, next_line: 0 };
        let fill = if text.contains('"') { Filler::quoted } else { Filler::plain };
        fill(&mut filler, text, self.header.delimiter, first_line).map_err(|(line, field, flaw)| {
            let place = self.header.place(
                self.name,
                text.lines().nth(line - first_line).unwrap_or(""),
                line,
                Some(field),
            );
            flaw.error().at(place)
        })?;
        for (pending, column) in filler.pending.iter().zip(&mut filler.chunk.columns) {
            column.iter_mut().for_each(|column| pending.store(column));
        }
        Ok(filler.chunk)
    }
}

/// What keeps a cell from being read.
enum Flaw {
    NoColumn,
    OpenQuote,
}

impl Flaw {
    fn error(self) -> Error {
        match self {
            Self::NoColumn => Error::new(
                "this cell is under no column",
                "name its column in the header, or put quotes around a cell that holds the delimiter",
            ),
            Self::OpenQuote => Error::new(
                "this quote is never closed, so its cell would swallow the rows below",
                "close it or remove it",
            ),
        }
    }
}

/// The line and the field of a cell that cannot be read.
type Stray = (usize, usize, Flaw);

impl Filler<'_> {
    fn quoted(&mut self, text: &str, delimiter: u8, first_line: usize) -> Result<(), Stray> {
        let (mut reader, mut record) = (reader(text, delimiter), csv::StringRecord::new());
        // Reading cannot fail: the text is in memory and valid, and rows may differ in length.
        while reader.read_record(&mut record).unwrap_or(false) {
            let line = first_line + breaks_before(text, &record);
            if record.as_slice().contains('\n') {
                let start = record.position().map_or(0, csv::Position::byte);
                let written = &text[start as usize..reader.position().byte() as usize];
                let is_open = |cell: &str| {
                    cell.contains('\n') && !written.contains(&format!("\"{}\"", cell.replace('"', "\"\"")))
                };
                if let Some(field) = record.iter().position(is_open) {
                    return Err((line, field, Flaw::OpenQuote));
                }
            }
            record.iter().enumerate().try_for_each(|(field, cell)| self.cell(line, field, cell))?;
            self.end_row(line);
        }
        Ok(())
    }

    /// Without quotes, every delimiter and line break ends a cell, which is quicker to find.
    fn plain(&mut self, text: &str, delimiter: u8, mut line: usize) -> Result<(), Stray> {
        let (mut start, mut field) = (0, 0);
        for end in memchr::memchr2_iter(delimiter, b'\n', text.as_bytes()).chain([text.len()]) {
            self.cell(line, field, &text[start..end])?;
            (start, field) = (end + 1, field + 1);
            if text.as_bytes().get(end) != Some(&delimiter) {
                self.end_row(line);
                (line, field) = (line + 1, 0);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn cell(&mut self, line: usize, field: usize, text: &str) -> Result<(), Stray> {
        let (text, row) = (trim(text), self.chunk.rows);
        match (self.fields.get(field), self.chunk.columns.get_mut(field)) {
            _ if text.is_empty() => return Ok(()),
            (Some(Field::Ignored), _) => return Ok(()),
            (Some(Field::Text(_)), _) => self.pending[field].push(row, unguard(text)),
            (_, Some(Some(column))) => match self.chunk.marks.read(text, (row, field)) {
                Some(number) => column.set_number(row, number),
                None => column.set(row, &Cell::from(text)),
            },
            _ => return Err((line, field, Flaw::NoColumn)),
        }
        self.filled = true;
        Ok(())
    }

    #[inline]
    fn end_row(&mut self, line: usize) {
        if std::mem::take(&mut self.filled) {
            if line != self.next_line {
                self.chunk.jumps.push((self.chunk.rows, line));
            }
            (self.chunk.rows, self.next_line) = (self.chunk.rows + 1, line + 1);
        }
    }
}

/// Drops the apostrophe that keeps a spreadsheet from running a name as a formula.
#[inline]
fn unguard(text: &str) -> &str {
    if let [b'\'', b'=' | b'+' | b'-' | b'@', ..] = text.as_bytes() { &text[1..] } else { text }
}
