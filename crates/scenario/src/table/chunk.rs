//! One block of a CSV file, parsed into columns.

use super::{
    cell::Cell,
    column::Column,
    header::{Columns, FENCE, Header},
    number::Marks,
    split::{OpenQuote, SPACES, Splitter},
};
use crate::{error::Error, text::Block};
use spikewalk_model::Names;
use std::{borrow::Cow, sync::Arc};

/// The names of columns that hold remarks for people, and are not read.
const REMARKS: [&str; 6] = ["note", "notes", "comment", "comments", "remark", "remarks"];

/// How one field of each row is read.
enum Field {
    Ignored,
    /// It has no name in the header, so it must be empty.
    Nameless,
    /// As text, which is likely to be one of these names.
    Text(Arc<Names>),
    /// As a number if it spells one, and else as text.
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
    /// The row after these, if the block ended inside one of its quoted cells.
    pub(super) unfinished: Option<Unfinished>,
}

/// The start of a row that goes on in the next block.
pub(super) struct Unfinished {
    pub(super) start: Block,
    /// The error to give if its quote is never closed.
    pub(super) error: Error,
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
struct Pending {
    /// The texts of the runs, end to end.
    text: String,
    /// The byte at which each run starts in `text`.
    starts: Vec<usize>,
    /// Each cell's row and run.
    cells: Vec<(u32, u32)>,
}

impl Pending {
    #[inline]
    fn push(&mut self, row: usize, text: &str) {
        let last = &self.text.as_bytes()[self.starts.last().copied().unwrap_or(0)..];
        // Numbered names mostly differ in their last byte, which is quicker to compare than the whole.
        if last.last() != text.as_bytes().last() || last != text.as_bytes() {
            self.starts.push(self.text.len());
            self.text.push_str(text);
        }
        self.cells.push((row as u32, self.starts.len() as u32 - 1));
    }

    fn store(&self, column: &mut Column) {
        let ends = self.starts.iter().skip(1).copied().chain([self.text.len()]);
        let texts = self.starts.iter().zip(ends).map(|(&start, end)| &self.text[start..end]);
        column.set_texts(texts, &self.cells);
    }
}

/// Parses the blocks of one file.
pub(super) struct Parser<'a> {
    /// The name of the file, for messages.
    pub(super) name: &'a str,
    header: &'a Header,
    fields: Vec<Field>,
}

impl<'a> Parser<'a> {
    /// `names` gives the names that the cells of a text column are likely to hold.
    pub(super) fn new(
        name: &'a str,
        header: &'a Header,
        columns: Columns,
        names: &dyn Fn(&str) -> Arc<Names>,
    ) -> Self {
        let is_remark = |name: &str| REMARKS.iter().any(|remark| remark.eq_ignore_ascii_case(name));
        let field = |(index, name): (usize, &String)| match name.as_str() {
            name if columns.text.contains(&name) => Field::Text(names(name)),
            name if columns.numbers.contains(&name) => Field::Number,
            // Data frames write their row numbers under an empty name.
            "" if index == 0 => Field::Ignored,
            "" => Field::Nameless,
            name if name.starts_with('#') || is_remark(name) => Field::Ignored,
            _ => Field::Number,
        };
        Self { name, header, fields: header.names.iter().enumerate().map(field).collect() }
    }

    /// Parses the rows of `text`, which starts with a row, at line `first_line` of the file.
    pub(super) fn chunk(&self, text: &str, first_line: usize) -> Result<Chunk, Error> {
        let refuse = |flaw: Flaw, line: usize, field: usize| {
            let written = text.lines().nth(line - first_line).unwrap_or("");
            let (flaw, field) = if written.starts_with('#') { (Flaw::Comment, 0) } else { (flaw, field) };
            flaw.error().at(self.header.place(self.name, written, line, Some(field)))
        };
        let mut filler = Filler::new(&self.fields, text);
        let (mut splitter, mut cells) = (Splitter::new(text, self.header.delimiter, first_line), Vec::new());
        loop {
            match splitter.next_row(&mut cells) {
                Ok(None) => return Ok(filler.finish(None)),
                Ok(Some(_)) if matches!(&cells[..], [only] if only == FENCE) => {}
                Ok(Some(row)) => {
                    if self.header.delimiter == SPACES && ![0, self.fields.len()].contains(&cells.len()) {
                        return Err(refuse(Flaw::Uneven, row.line, self.fields.len()));
                    }
                    filler
                        .add_row(&cells, row.line)
                        .map_err(|field| refuse(Flaw::NoColumn, row.line, field))?;
                }
                Err(OpenQuote { row, field, may_continue }) => {
                    let error = refuse(Flaw::OpenQuote, row.line, field);
                    if !may_continue {
                        return Err(error);
                    }
                    let start = Block { text: text[row.byte..].into(), line: row.line };
                    return Ok(filler.finish(Some(Unfinished { start, error })));
                }
            }
        }
    }
}

/// What keeps a row from being read.
pub(super) enum Flaw {
    NoColumn,
    OpenQuote,
    /// Spaces separate the columns, and the row has too many or too few cells.
    Uneven,
    Comment,
}

impl Flaw {
    pub(super) fn error(self) -> Error {
        match self {
            Self::NoColumn => Error::new(
                "this cell is under no column",
                "name its column in the header, or put quotes around a cell that holds the delimiter",
            ),
            Self::OpenQuote => Error::new(
                "this quote is never closed, so its cell would swallow the rows below",
                "close it or remove it",
            ),
            Self::Uneven => Error::new(
                "the columns are separated by spaces, and this row does not have one cell for each",
                "put double quotes around a cell that is empty or holds a space, or use commas or tabs",
            ),
            Self::Comment => Error::new(
                "this row looks like a comment, which may stand only above the table",
                "delete it or, if it is data, put another column first",
            ),
        }
    }
}

/// A chunk under construction.
struct Filler<'a> {
    fields: &'a [Field],
    chunk: Chunk,
    /// One for each field, used where that holds text.
    pending: Vec<Pending>,
    /// The line after that of the last row.
    next_line: usize,
}

impl<'a> Filler<'a> {
    /// Has room for the rows of `text`, so that the columns need not be copied as they grow.
    fn new(fields: &'a [Field], text: &str) -> Self {
        // A full row takes at least one byte for each field, whatever the number of blank lines.
        let rows = memchr::memchr_iter(b'\n', text.as_bytes()).count().min(text.len() / fields.len().max(1));
        let column = |field: &Field| match field {
            Field::Text(names) => Some(Column::sharing(names)),
            Field::Number => Some(Vec::with_capacity(rows).into()),
            Field::Ignored | Field::Nameless => None,
        };
        let chunk = Chunk { columns: fields.iter().map(column).collect(), ..Chunk::default() };
        let pending = |field: &Field| {
            let rows = if matches!(field, Field::Text(_)) { rows } else { 0 };
            Pending { text: String::new(), starts: Vec::with_capacity(rows), cells: Vec::with_capacity(rows) }
        };
        Self { fields, chunk, pending: fields.iter().map(pending).collect(), next_line: 0 }
    }

    /// Adds a row, unless all the cells that count are empty. The error is the index of a cell that is
    /// under no column.
    #[inline]
    fn add_row(&mut self, cells: &[Cow<str>], line: usize) -> Result<(), usize> {
        let (row, mut filled) = (self.chunk.rows, false);
        for (field, text) in cells.iter().enumerate().filter(|(_, text)| !text.is_empty()) {
            match (self.fields.get(field), self.chunk.columns.get_mut(field)) {
                (Some(Field::Ignored), _) => continue,
                (Some(Field::Text(_)), _) => self.pending[field].push(row, unguard(text)),
                (_, Some(Some(column))) => match self.chunk.marks.read(text, (row, field)) {
                    Some(number) => column.set_number(row, number),
                    None => column.set(row, &Cell::from(&**text)),
                },
                _ => return Err(field),
            }
            filled = true;
        }
        if filled {
            if line != self.next_line {
                self.chunk.jumps.push((row, line));
            }
            (self.chunk.rows, self.next_line) = (row + 1, line + 1);
        }
        Ok(())
    }

    fn finish(mut self, unfinished: Option<Unfinished>) -> Chunk {
        for (pending, column) in self.pending.iter().zip(&mut self.chunk.columns) {
            column.iter_mut().for_each(|column| pending.store(column));
        }
        Chunk { unfinished, ..self.chunk }
    }
}

/// Drops the apostrophe that keeps a spreadsheet from running a name as a formula.
#[inline]
fn unguard(text: &str) -> &str {
    if let [b'\'', b'=' | b'+' | b'-' | b'@', ..] = text.as_bytes() { &text[1..] } else { text }
}
