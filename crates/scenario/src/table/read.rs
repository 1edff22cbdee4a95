//! Reading a CSV file into a table, several blocks at a time.

use super::{
    Column, Origin, Table,
    chunk::{Chunk, Parser},
    header::Header,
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
    let parser = Parser::new(&name, &header, columns, names);
    parser.check_header(&head)?;

    let mut all =
        parser.chunk(&head.text[header.end..], 1 + head.text[..header.end].matches('\n').count())?;
    parser.read_rest(&mut blocks, &mut all)?;
    all.columns.iter_mut().flatten().for_each(Column::shrink);
    let mut table: Table =
        header.names.iter().zip(all.columns).filter_map(|(name, column)| Some((name, column?))).collect();
    table.rows = all.rows;
    let ambiguity =
        all.marks.ambiguity(header.delimiter).map(|(row, field)| (row, header.names[field].clone()));
    let path = path.map(Path::to_owned);
    table.origin = Origin::Csv(Lines { name, path, head: Arc::new(head), header, jumps: all.jumps });
    if let Some((row, column)) = ambiguity {
        let cause = "the mark in this number could be a decimal mark or a thousands separator";
        return Err(table.error(
            row,
            &column,
            cause,
            "use one decimal mark throughout, and no thousands separators",
        ));
    }
    [check_delimiter, check_comments, check_totals].iter().try_for_each(|check| check(&table))?;
    Ok(table)
}

/// Refuses columns that are separated by spaces, and so were read as one.
fn check_delimiter(table: &Table) -> Result<(), Error> {
    let words = |text: &str| text.split_whitespace().count();
    let is_unsplit = |(name, column): &(&str, &Column)| {
        table.columns.len() == 1 && words(name) > 1 && column.text(0).map(words) == Some(words(name))
    };
    let Some((name, _)) = table.columns().find(is_unsplit) else { return Ok(()) };
    Err(table.error(
        0,
        name,
        "the columns are separated by spaces",
        "put commas, semicolons or tabs between them",
    ))
}

/// Refuses a row that starts with `#` among others that do not. It may be commented out, or hold such a name.
fn check_comments(table: &Table) -> Result<(), Error> {
    let is_marked = |text: &str| text.starts_with('#');
    let Some((name, column)) = table.columns().next().filter(|first| first.1.vocabulary().any(is_marked))
    else {
        return Ok(());
    };
    let first = |marked| (0..table.rows).find(|&row| column.text(row).is_some_and(is_marked) == marked);
    let Some((row, _)) = first(true).zip(first(false)) else { return Ok(()) };
    let remedy = "delete it or, if it is data, put another column first";
    Err(table.error(
        row,
        name,
        "this row looks like a comment, which may stand only above the header",
        remedy,
    ))
}

/// Refuses a last row that is labelled as a total and holds the sums of the rows above it.
fn check_totals(table: &Table) -> Result<(), Error> {
    let last = table.rows.saturating_sub(1);
    let is_label = |text: &str| {
        matches!(text.trim_end_matches(['s', 'S', ':']).to_lowercase().as_str(), "total" | "grand total")
    };
    let Some((name, _)) = table.columns().find(|column| column.1.text(last).is_some_and(is_label)) else {
        return Ok(());
    };
    let is_sum = |column: &Column| {
        let (total, sum) =
            (column.number(last)?, (0..last).filter_map(|row| column.number(row)).sum::<f64>());
        Some((total - sum).abs() <= 0.01 * sum.abs())
    };
    if last < 2 || table.columns.iter().filter_map(is_sum).min() != Some(true) {
        return Ok(());
    }
    Err(table.error(
        last,
        name,
        "the last row holds the totals of the others",
        "delete it or, if it is data, move it up",
    ))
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
}
