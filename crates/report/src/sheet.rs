//! CSV output that is safe to open in a spreadsheet.

use spikewalk_study::{Cell, text::printable};
use std::io::{self, Write};

/// A CSV writer whose numbers read back exactly, and whose text stays text.
pub struct Sheet<W: Write> {
    writer: csv::Writer<W>,
}

impl<W: Write> Sheet<W> {
    /// Writes the header.
    ///
    /// # Errors
    /// Those of the output.
    pub fn new(out: W, columns: impl IntoIterator<Item: AsRef<str>>) -> io::Result<Self> {
        let mut sheet = Self { writer: csv::WriterBuilder::new().flexible(true).from_writer(out) };
        columns.into_iter().try_for_each(|column| sheet.cell(Cell::Text(column.as_ref())))?;
        sheet.row([])?;
        Ok(sheet)
    }

    fn cell(&mut self, cell: Cell) -> io::Result<()> {
        let written = match cell {
            Cell::Empty => self.writer.write_field(""),
            Cell::Number(number) => self.writer.write_field(zmij::Buffer::new().format(number)),
            Cell::Whole(number) => self.writer.write_field(number.to_string()),
            // A spreadsheet would run these as formulas; a leading apostrophe makes them text.
            Cell::Text(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => {
                self.writer.write_field(format!("'{}", printable(text)))
            }
            Cell::Text(text) => self.writer.write_field(printable(text)),
        };
        written.map_err(cause)
    }

    /// Writes a row.
    ///
    /// # Errors
    /// Those of the output.
    pub fn row<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> io::Result<()> {
        cells.into_iter().try_for_each(|cell| self.cell(cell))?;
        self.writer.write_record(None::<&[u8]>).map_err(cause)
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }

    /// Passes on the last rows.
    ///
    /// # Errors
    /// Those of the output.
    pub fn finish(mut self) -> io::Result<()> {
        self.flush()
    }
}

/// The system's own error behind a failed write. The conversion that `csv` offers would hide its kind,
/// which tells a closed pipe from a full disk.
fn cause(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

#[test]
fn formulas_stay_text_and_numbers_stay_numbers() {
    let mut bytes = Vec::new();
    let mut sheet = Sheet::new(&mut bytes, ["a", "b", "c", "d"]).unwrap();
    sheet.row([Cell::Text("=1,2"), Cell::Number(-0.1), Cell::Empty, Cell::Text("\u{1b}[2J")]).unwrap();
    sheet.finish().unwrap();
    assert_eq!(String::from_utf8(bytes).unwrap(), "a,b,c,d\n\"'=1,2\",-0.1,,\u{fffd}[2J\n");
}
