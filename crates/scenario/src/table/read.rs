//! Reads a CSV file into a table, several blocks at a time.

use super::{
    chunk::{Chunk, Parser, Unfinished},
    column::Column,
    content::Table,
    header::{Columns, Header, HeaderRow},
    number::is_number,
    origin::{Lines, Origin},
    slips,
};
use crate::{
    error::{Error, Place, quote},
    text::{BLOCK, Block, Blocks},
};
use rayon::prelude::*;
use spikewalk_model::Names;
use std::{io::Read, path::Path, sync::Arc};

/// The most rows in a table.
pub const MAX_ROWS: usize = 100_000_000;
/// The most columns in a table.
pub const MAX_COLUMNS: usize = 10_000;

/// How many blocks are parsed at once. It bounds the text that is in memory.
const BATCH: usize = 8;

impl Table {
    /// Reads a CSV file with a header, as people and spreadsheets save one.
    ///
    /// # Errors
    /// If the file cannot be read, has no header, or is ambiguous.
    pub fn read(path: impl AsRef<Path>, columns: Columns) -> Result<Self, Error> {
        Self::read_with(path, columns, HeaderRow::Required)
    }

    /// Reads a CSV file that may have no header.
    ///
    /// # Errors
    /// As for [`Table::read`].
    pub fn read_with(path: impl AsRef<Path>, columns: Columns, header: HeaderRow) -> Result<Self, Error> {
        Self::read_sharing(path.as_ref(), columns, header, &|_| Arc::default())
    }

    /// Reads CSV text with a header. Errors call it `name`.
    ///
    /// # Errors
    /// As for [`Table::read`].
    pub fn parse(name: &str, text: &str, columns: Columns) -> Result<Self, Error> {
        read(Blocks::new(name.into(), text.as_bytes()), None, columns, HeaderRow::Required, &|_| {
            Arc::default()
        })
    }

    /// Reads a file whose text columns mostly hold the `names` given for them, which are not stored again.
    pub(crate) fn read_sharing(
        path: &Path,
        columns: Columns,
        header: HeaderRow,
        names: &dyn Fn(&str) -> Arc<Names>,
    ) -> Result<Self, Error> {
        read(Blocks::open(path)?, Some(path), columns, header, names)
    }
}

fn read(
    mut blocks: Blocks<impl Read + Send>,
    path: Option<&Path>,
    columns: Columns,
    header_row: HeaderRow,
    names: &dyn Fn(&str) -> Arc<Names>,
) -> Result<Table, Error> {
    let name = blocks.name().to_owned();
    let head = blocks.next()?.unwrap_or(Block { text: String::new(), line: 1 });
    let header = find_header(&name, &head, columns, header_row)?;
    let parser = Parser::new(&name, &header, columns, names);
    let mut all = parser.chunk(&head.text[header.body.byte..], header.body.line)?;
    read_rest(&parser, &mut blocks, &mut all)?;

    all.columns.iter_mut().flatten().for_each(Column::shrink);
    let named = header.names.iter().zip(all.columns).filter_map(|(name, column)| Some((name, column?)));
    let mut table: Table = named.collect();
    table.rows = all.rows;
    let path = path.map(Path::to_owned);
    table.origin =
        Origin::Csv(Lines { name, path, head: Arc::new(head), header: header.clone(), jumps: all.jumps });

    slips::check_repeated_header(&table, &header)?;
    if header_row == HeaderRow::Unstated {
        slips::check_header_is_no_data(&table, &header, columns)?;
    }
    if let Some((row, field)) = all.marks.ambiguity(header.delimiter) {
        let cause = "the mark in this number could be a decimal mark or a thousands separator";
        let remedy = "use one decimal mark throughout, and no thousands separators";
        return Err(table.error(row, &header.names[field], cause, remedy));
    }
    slips::check_comments(&table)?;
    slips::check_totals(&table)?;
    Ok(table)
}

/// The header in the first block of the file called `name`.
fn find_header(name: &str, head: &Block, columns: Columns, header_row: HeaderRow) -> Result<Header, Error> {
    let found = match header_row {
        HeaderRow::Absent => Header::numbered(&head.text),
        HeaderRow::Present => Header::find(&head.text, columns).or_else(|| Header::first_row(&head.text)),
        HeaderRow::Required | HeaderRow::Unstated => Header::find(&head.text, columns),
    };
    let Some(header) = found else {
        let error = match header_row {
            HeaderRow::Absent => Error::new("the table is empty", "give it at least one row"),
            _ if head.text.trim().is_empty() => HeaderRow::Required.refusal("the table is empty"),
            _ => header_row.refusal("the table has no header"),
        };
        return Err(error.at(Place::Named(name.into())));
    };
    let mut seen = Names::default();
    for (field, column) in header.names.iter().enumerate().filter(|(_, column)| !column.is_empty()) {
        let error = match seen.insert(column) {
            Err(_) if is_number(column) => header_row.refusal("the table has no header"),
            Err(_) => {
                Error::new(format!("the column {} appears twice", quote(column)), "remove or rename one")
            }
            Ok(_) if seen.len() > MAX_COLUMNS => Error::new(
                format!("the table has more than {MAX_COLUMNS} columns"),
                "write one row on each line",
            ),
            Ok(_) => continue,
        };
        let text = head.line_numbered(header.line).unwrap_or("");
        return Err(error.at(header.place(name, text, header.line, Some(field))));
    }
    Ok(header)
}

/// Adds the remaining blocks to `all`. While one batch of blocks is parsed in parallel, the batch before it
/// is stored and the next is read.
fn read_rest(parser: &Parser, blocks: &mut Blocks<impl Read + Send>, all: &mut Chunk) -> Result<(), Error> {
    let mut next_batch = || std::iter::from_fn(|| blocks.next().transpose()).take(BATCH).collect();
    let mut batch: Result<Vec<Block>, Error> = next_batch();
    let (mut parsed, mut unfinished) = (Vec::<Chunk>::new(), all.unfinished.take());
    loop {
        let current = batch?;
        if current.is_empty() && parsed.is_empty() {
            return unfinished.map_or(Ok(()), |row| Err(row.error));
        }
        let store = || parsed.drain(..).for_each(|chunk| all.append(chunk));
        let parse =
            || current.par_iter().map(|block| parser.chunk(&block.text, block.line)).collect::<Vec<_>>();
        let chunks;
        ((batch, ()), chunks) = rayon::join(|| rayon::join(&mut next_batch, store), parse);

        // Each block was parsed as if it started with a row. That is wrong only where the block before it
        // ended inside a quoted cell, and then it is parsed again from the start of that cell's row.
        for (block, chunk) in current.iter().zip(chunks) {
            let mut chunk = match unfinished {
                None => chunk?,
                Some(Unfinished { start, error }) if start.text.len() > BLOCK => return Err(error),
                Some(Unfinished { start, .. }) => parser.chunk(&(start.text + &block.text), start.line)?,
            };
            unfinished = chunk.unfinished.take();
            parsed.push(chunk);
        }
        if all.rows > MAX_ROWS {
            let error = Error::new(format!("the table has more than {MAX_ROWS} rows"), "use a smaller one");
            return Err(error.at(Place::Named(parser.name.into())));
        }
    }
}
