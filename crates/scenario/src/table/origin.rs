//! Where a table came from, so that an error can show the line.

use super::header::Header;
use crate::{
    error::Place,
    text::{Block, Blocks},
};
use spikewalk_model::Names;
use std::{ops::Range, path::PathBuf, sync::Arc};

/// A part of a table.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Spot<'a> {
    /// A column's name, or the header as a whole.
    Header(Option<&'a str>),
    /// A row's cell in the named column; the row, if it has no such cell.
    Cell(usize, &'a str),
}

/// A scenario's name and text.
#[derive(Debug)]
pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) text: String,
}

impl Source {
    pub(crate) fn place(&self, span: Range<usize>) -> Place {
        Place::within(&self.name, &self.text, 1, span)
    }
}

/// The byte ranges of a table that is written in a scenario.
#[derive(Debug, Clone)]
pub(crate) struct Spans {
    pub(crate) source: Arc<Source>,
    pub(crate) whole: Range<usize>,
    pub(crate) rows: Vec<Range<usize>>,
    /// The first use of each column's key.
    pub(crate) keys: Vec<Range<usize>>,
    /// Each cell, with its row and column.
    pub(crate) cells: Vec<((usize, usize), Range<usize>)>,
}

/// The lines of a table that a CSV file holds.
#[derive(Debug, Clone)]
pub(crate) struct Lines {
    pub(super) name: String,
    /// Lets the lines past `head` be read again.
    pub(super) path: Option<PathBuf>,
    /// The first block of the file.
    pub(super) head: Arc<Block>,
    pub(super) header: Header,
    /// (row, line) for each row that is not on the line after the row before it.
    pub(super) jumps: Vec<(usize, usize)>,
}

/// Where a table was written.
#[derive(Debug, Clone, Default)]
pub(crate) enum Origin {
    /// Built in memory, and in no scenario.
    #[default]
    Nameless,
    /// Built in memory, as this part of a scenario.
    Memory(String),
    Toml(Spans),
    Csv(Lines),
}

impl Origin {
    pub(super) fn place(&self, header: &Names, spot: Spot) -> Place {
        let index = |name: &str| header.find(name).map(|index| index as usize);
        match (self, spot) {
            (Self::Nameless, Spot::Header(_)) => Place::Nowhere,
            (Self::Nameless, Spot::Cell(row, _)) => Place::Named(format!("row {}", row + 1)),
            (Self::Memory(name), Spot::Header(_)) => Place::Named(name.clone()),
            (Self::Memory(name), Spot::Cell(row, _)) => Place::Named(format!("{name}, row {}", row + 1)),
            (Self::Toml(spans), Spot::Header(name)) => {
                let key = name.and_then(index).and_then(|index| spans.keys.get(index));
                spans.source.place(key.unwrap_or(&spans.whole).clone())
            }
            (Self::Toml(spans), Spot::Cell(row, name)) => {
                let cell =
                    index(name).and_then(|index| spans.cells.iter().find(|cell| cell.0 == (row, index)));
                let cell = cell.map(|cell| &cell.1);
                spans.source.place(cell.or(spans.rows.get(row)).unwrap_or(&spans.whole).clone())
            }
            (Self::Csv(lines), Spot::Header(name)) => lines.place(lines.header.line, name),
            (Self::Csv(lines), Spot::Cell(row, name)) => {
                let before = lines.jumps[..lines.jumps.partition_point(|jump| jump.0 <= row)].last();
                lines.place(before.map_or(lines.header.line, |(first, line)| line + row - first), Some(name))
            }
        }
    }
}

impl Lines {
    fn place(&self, line: usize, column: Option<&str>) -> Place {
        let field = column.and_then(|column| self.header.names.iter().position(|name| name == column));
        match self.head.line_numbered(line).map(str::to_owned).or_else(|| self.reread(line)) {
            Some(text) => self.header.place(&self.name, &text, line, field),
            None => Place::Named(format!("{}:{line}", self.name)),
        }
    }

    fn reread(&self, line: usize) -> Option<String> {
        // Opening a pipe a second time would wait for ever.
        let mut blocks = Blocks::open(self.path.as_ref().filter(|path| path.is_file())?).ok()?;
        std::iter::from_fn(|| blocks.next().ok()?)
            .find_map(|block| block.line_numbered(line).map(str::to_owned))
    }
}
