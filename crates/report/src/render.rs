//! Results as text: tables for people, and JSON and CSV for programs.

use crate::Sheet;
use spikewalk_study::{Cell, Error};
use std::io::{self, Write};
use std::path::Path;

/// A form of output.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Format {
    /// For people: rounded, and summarized if long
    #[default]
    Table,
    /// Everything, in full precision
    Json,
    /// The rows, in full precision
    Csv,
}

impl Format {
    /// The format that a file's extension stands for.
    pub fn of(path: &Path) -> Self {
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "json" => Self::Json,
            Some(extension) if extension == "csv" => Self::Csv,
            _ => Self::Table,
        }
    }

    /// The format of an output: the one that was `asked` for, or else that of its extension.
    ///
    /// # Errors
    /// The extension promises a format that is not written. A long run would otherwise leave just a
    /// rounded summary under that name.
    pub fn choose(asked: Option<Self>, output: Option<&Path>) -> Result<Self, Error> {
        const OTHERS: [&str; 9] = ["tsv", "xlsx", "xls", "ods", "parquet", "jsonl", "gz", "html", "toml"];
        let (None, Some(output)) = (asked, output) else { return Ok(asked.unwrap_or_default()) };
        let extension = output.extension().unwrap_or_default();
        match OTHERS.iter().find(|other| extension.eq_ignore_ascii_case(other)) {
            Some(other) => Err(Error::bad_setting(
                format!("results cannot be written as .{other}"),
                "end the output's name in .csv, .json or .txt",
            )),
            None => Ok(Self::of(output)),
        }
    }
}

/// A result that can be written in every [`Format`]. Its JSON is its `Serialize` form.
pub trait Render: serde::Serialize {
    /// Writes it for people.
    ///
    /// # Errors
    /// Those of `out`.
    fn table(&self, out: &mut dyn Write) -> io::Result<()>;

    /// The names of the columns of its rows.
    fn header(&self) -> Vec<String>;

    /// Its rows, each with one cell per column.
    fn rows(&self) -> impl Iterator<Item = impl IntoIterator<Item = Cell<'_>>>;

    /// Writes its rows as CSV.
    ///
    /// # Errors
    /// Those of `out`.
    fn csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut sheet = Sheet::new(out, self.header())?;
        self.rows().try_for_each(|row| sheet.row(row))?;
        sheet.finish()
    }

    /// Writes it in a format.
    ///
    /// # Errors
    /// Those of `out`.
    fn render(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Table => self.table(out),
            Format::Csv => self.csv(out),
            Format::Json => {
                // The serializer makes many tiny writes, which a concrete buffer inlines.
                let mut out = io::BufWriter::with_capacity(1 << 16, out);
                serde_json::to_writer_pretty(&mut out, self)?;
                writeln!(out)?;
                out.flush()
            }
        }
    }
}
