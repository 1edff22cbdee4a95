//! Reading a CSV file into a table, several blocks at a time.

use super::{
    Cell, Column, Origin, Spot, Table,
    header::{Header, breaks_before, reader, trim},
    number::Marks,
    origin::Lines,
};
use crate::{
    error::{Error, Place, quote},
    text::{Block, Blocks},
};
use rayon::prelude::*;
use spikewalk_model::Names;
use std::{io::Read, path::Path, sync::Arc};

/// The most rows in a table.
pub const MAX_ROWS: usize = 100_000_000;
/// The most columns in a table.
pub const MAX_COLUMNS: usize = 10_000;

/// The columns that a caller knows of. They help to find the header, and get this spelling whatever
/// their case in the file. None has to be present, and any others are read like `numbers`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Columns<'a> {
    /// Columns whose cells stay text, so that `007` is a name.
    pub text: &'a [&'a str],
    /// Columns in which a cell is a number if it spells one.
    pub numbers: &'a [&'a str],
}

/// How one field of each row is read.
enum Field {
    /// The row numbers that data frames write under an empty name.
    Index,
    Nameless,
    Text(Arc<Names>),
    Number,
}

/// The rows of one block.
struct Chunk {
    columns: Vec<Column>,
    rows: usize,
    jumps: Vec<(usize, usize)>,
    marks: Marks,
}

/// The cells of a text column, held back so that they can be looked up together.
#[derive(Clone, Default)]
struct Pending {
    rows: Vec<usize>,
    text: String,
    ends: Vec<usize>,
}

impl Pending {
    #[inline]
    fn push(&mut self, row: usize, text: &str) {
        self.rows.push(row);
        self.text.push_str(text);
        self.ends.push(self.text.len());
    }

    fn store(&self, column: &mut Column) {
        let texts =
            self.ends.iter().scan(0, |start, &end| Some(&self.text[std::mem::replace(start, end)..end]));
        column.set_texts(&self.rows, texts);
    }
}

struct Parser<'a> {
    name: &'a str,
    header: &'a Header,
    fields: Vec<Field>,
}

impl Table {
    /// Reads a CSV file as people and spreadsheets save one.
    ///
    /// # Errors
    /// If the file cannot be read, has no header, or is ambiguous.
    pub fn read(path: impl AsRef<Path>, columns: Columns) -> Result<Self, Error> {
        Self::read_sharing(path.as_ref(), columns, &|_| Arc::default())
    }

    /// Reads CSV text, which errors call `name`.
    ///
    /// # Errors
    /// As for [`Table::read`].
    pub fn parse(name: &str, text: &str, columns: Columns) -> Result<Self, Error> {
        read(Blocks::new(name.into(), text.as_bytes()), None, columns, &|_| Arc::default())
    }

    /// Reads a file whose text columns mostly hold the `names` given for them, which are not stored again.
    pub(crate) fn read_sharing(
        path: &Path,
        columns: Columns,
        names: &dyn Fn(&str) -> Arc<Names>,
    ) -> Result<Self, Error> {
        read(Blocks::open(path)?, Some(path), columns, names)
    }
}

fn read(
    mut blocks: Blocks<impl Read + Send>,
    path: Option<&Path>,
    columns: Columns,
    names: &dyn Fn(&str) -> Arc<Names>,
) -> Result<Table, Error> {
    let name = blocks.name().to_owned();
    let head = blocks.next()?.unwrap_or(Block { text: String::new(), line: 1 });
    let header = Header::find(&head.text, columns).ok_or_else(|| {
        let cause =
            if head.text.trim().is_empty() { "the table is empty" } else { "the table has no header" };
        Error::new(cause, "start it with a row of column names").at(Place::Named(name.clone()))
    })?;
    let field = |(index, name): (usize, &String)| match name.as_str() {
        "" if index == 0 => Field::Index,
        "" => Field::Nameless,
        name if columns.text.contains(&name) => Field::Text(names(name)),
        _ => Field::Number,
    };
    let parser =
        Parser { name: &name, header: &header, fields: header.names.iter().enumerate().map(field).collect() };
    parser.check_header(&head)?;

    let mut all =
        parser.chunk(&head.text[header.end..], 1 + head.text[..header.end].matches('\n').count())?;
    parser.read_rest(&mut blocks, &mut all)?;
    all.columns.iter_mut().for_each(Column::shrink);
    let mut table: Table =
        header.names.iter().zip(all.columns).filter(|column| !column.0.is_empty()).collect();
    table.rows = all.rows;
    let ambiguity =
        all.marks.ambiguity(header.delimiter).map(|(row, field)| (row, header.names[field].clone()));
    let path = path.map(Path::to_owned);
    table.origin = Origin::Csv(Lines { name, path, head: Arc::new(head), header, jumps: all.jumps });
    let Some((row, column)) = ambiguity else { return Ok(table) };
    let cause = "the mark in this number could be a decimal mark or a thousands separator";
    let error = Error::new(cause, "use one decimal mark throughout, and no thousands separators");
    Err(table.locate(error, Spot::Cell(row, &column)))
}

impl Parser<'_> {
    fn check_header(&self, head: &Block) -> Result<(), Error> {
        let Header { names, line, .. } = self.header;
        let place =
            |field| self.header.place(self.name, head.line_numbered(*line).unwrap_or(""), *line, Some(field));
        let mut seen = Names::default();
        for (field, name) in names.iter().enumerate().filter(|name| !name.1.is_empty()) {
            if seen.insert(name).is_err() {
                let cause = format!("the column {} appears twice", quote(name));
                return Err(Error::new(cause, "remove or rename one").at(place(field)));
            }
            if seen.len() > MAX_COLUMNS {
                let cause = format!("the table has more than {MAX_COLUMNS} columns");
                return Err(Error::new(cause, "write one row on each line").at(place(field)));
            }
        }
        Ok(())
    }

    /// Parses each batch of blocks in parallel, while the batch before is stored and the next is read.
    fn read_rest(&self, blocks: &mut Blocks<impl Read + Send>, all: &mut Chunk) -> Result<(), Error> {
        const BATCH: usize = 8;
        let mut next_batch = || std::iter::from_fn(|| blocks.next().transpose()).take(BATCH).collect();
        let (mut batch, mut parsed): (Result<Vec<Block>, Error>, Vec<Chunk>) = (next_batch(), Vec::new());
        loop {
            let current = batch?;
            if current.is_empty() && parsed.is_empty() {
                return Ok(());
            }
            let store = || parsed.drain(..).for_each(|chunk| all.append(chunk));
            let parse =
                || current.par_iter().map(|block| self.chunk(&block.text, block.line)).collect::<Vec<_>>();
            let chunks;
            ((batch, ()), chunks) = rayon::join(|| rayon::join(&mut next_batch, store), parse);
            parsed = chunks.into_iter().collect::<Result<_, _>>()?;
            if all.rows > MAX_ROWS {
                let error =
                    Error::new(format!("the table has more than {MAX_ROWS} rows"), "use a smaller one");
                return Err(error.at(Place::Named(self.name.into())));
            }
        }
    }

    /// Parses the rows of `text`, which starts at line `first_line`.
    fn chunk(&self, text: &str, first_line: usize) -> Result<Chunk, Error> {
        let column = |field: &Field| {
            if let Field::Text(names) = field { Column::sharing(names) } else { Column::default() }
        };
        let columns = self.fields.iter().map(column).collect();
        let mut chunk = Chunk { columns, rows: 0, jumps: Vec::new(), marks: Marks::default() };
        let (mut reader, mut record) = (reader(text, self.header.delimiter), csv::StringRecord::new());
        let (mut next_line, mut pending) = (0, vec![Pending::default(); self.fields.len()]);
        // Reading cannot fail: the text is in memory and valid, and rows may differ in length.
        while reader.read_record(&mut record).unwrap_or(false) {
            let line = first_line + breaks_before(text, &record);
            let filled = self.row(&record, &mut chunk, &mut pending).map_err(|field| {
                let text = text.lines().nth(line - first_line).unwrap_or("");
                let remedy =
                    "name its column in the header, or put quotes around a cell that holds the delimiter";
                Error::new("this cell is under no column", remedy).at(self.header.place(
                    self.name,
                    text,
                    line,
                    Some(field),
                ))
            })?;
            if filled {
                if line != next_line {
                    chunk.jumps.push((chunk.rows, line));
                }
                (chunk.rows, next_line) = (chunk.rows + 1, line + 1);
            }
        }
        pending.iter().zip(&mut chunk.columns).for_each(|(pending, column)| pending.store(column));
        Ok(chunk)
    }

    /// Stores a record and tells whether it held anything. The error is a field that has no column.
    #[inline]
    fn row(
        &self,
        record: &csv::StringRecord,
        chunk: &mut Chunk,
        pending: &mut [Pending],
    ) -> Result<bool, usize> {
        let mut filled = false;
        for (index, text) in record.iter().map(trim).enumerate().filter(|field| !field.1.is_empty()) {
            match self.fields.get(index) {
                Some(Field::Index) => continue,
                Some(Field::Nameless) | None => return Err(index),
                Some(Field::Text(_)) => pending[index].push(chunk.rows, unguard(text)),
                Some(Field::Number) => {
                    let cell = chunk.marks.read(text, (chunk.rows, index)).map_or(text.into(), Cell::Number);
                    chunk.columns[index].set(chunk.rows, &cell);
                }
            }
            filled = true;
        }
        Ok(filled)
    }
}

/// Drops the apostrophe that keeps a spreadsheet from running a name as a formula.
fn unguard(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(text)
}

impl Chunk {
    fn append(&mut self, later: Self) {
        for (column, more) in self.columns.iter_mut().zip(&later.columns) {
            column.append(self.rows, more);
        }
        self.jumps.extend(later.jumps.iter().map(|(row, line)| (self.rows + row, *line)));
        self.marks.merge(later.marks, self.rows);
        self.rows += later.rows;
    }
}
