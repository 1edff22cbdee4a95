//! The `inspect` and `compile` commands.

use super::Status;
use super::options::Source;
use crate::{CompileOptions, Destination, Drawing, Error, Format, InspectOptions, Render};
use std::path::{Path, PathBuf};

/// The usual formats, and a drawing.
#[derive(Clone, Copy, clap::ValueEnum)]
enum View {
    /// For people
    Table,
    /// Everything
    Json,
    /// Each neuron's section, layer and rank
    Csv,
    /// A Graphviz drawing
    Dot,
}

impl View {
    /// `None` for the drawing.
    fn format(view: Option<Self>, output: Option<&Path>) -> Option<Format> {
        let extension = output.and_then(Path::extension).unwrap_or_default();
        match view {
            Some(Self::Table) => Some(Format::Table),
            Some(Self::Json) => Some(Format::Json),
            Some(Self::Csv) => Some(Format::Csv),
            Some(Self::Dot) => None,
            None if ["dot", "gv"].iter().any(|known| extension.eq_ignore_ascii_case(known)) => None,
            None => Some(output.map(Format::of).unwrap_or_default()),
        }
    }
}

#[derive(clap::Args)]
pub(super) struct Inspect {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    options: InspectOptions,
    /// The form of the results (default: by the extension of --output, or else a table)
    #[arg(long)]
    format: Option<View>,
    /// Write the results to this file in place of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Inspect {
    pub(super) fn execute(self) -> Result<Status, Error> {
        let scenario = self.source.load()?;
        let destination = Destination::open(self.output.as_deref(), scenario.files())?;
        let instance = scenario.into_instance(&self.source.set)?;
        match View::format(self.format, self.output.as_deref()) {
            Some(format) => {
                let inspection = crate::inspect(&instance, &self.options)?;
                destination.write(|out| inspection.render(format, out))?;
            }
            None => destination.write(|out| write!(out, "{}", Drawing(&instance.network)))?,
        }
        Ok(Status::Done)
    }
}

#[derive(clap::Args)]
pub(super) struct Compile {
    #[command(flatten)]
    options: CompileOptions,
    /// Write the scenario to this file in place of standard output
    #[arg(long, short, value_name = "FILE.toml")]
    output: Option<PathBuf>,
}

impl Compile {
    pub(super) fn execute(self) -> Result<Status, Error> {
        let net = crate::compile(&self.options)?;
        Destination::open(self.output.as_deref(), &[])?
            .write(|out| out.write_all(net.document.to_toml().as_bytes()))?;
        // If standard error is closed, nobody is left to tell.
        let _ = net.table(&mut std::io::stderr());
        Ok(Status::Done)
    }
}
