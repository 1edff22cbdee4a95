//! The `example` command.

use super::options::print;
use super::status::{Status, tell};
use crate::{Destination, Error, examples};
use spikewalk_report::columns;
use std::path::PathBuf;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The scenario to print; without it, they are listed
    name: Option<String>,
    /// Write the scenario and its tables into this folder
    #[arg(long, value_name = "FOLDER", requires = "name")]
    into: Option<PathBuf>,
}

impl Args {
    pub(super) fn execute(self) -> Result<Status, Error> {
        let Some(name) = self.name else {
            let rows =
                examples::ALL.iter().map(|example| vec![example.name.into(), example.summary().into()]);
            return print(columns(&["name", "what it shows"], |_| false, rows) + "\n");
        };
        let example = examples::find(&name)?;
        let Some(folder) = self.into else { return print(example.standalone()) };

        let files: Vec<_> = example.files().map(|(name, text)| (folder.join(name), text)).collect();
        let edited =
            |(path, text): &&(PathBuf, &str)| std::fs::read(path).is_ok_and(|old| old != text.as_bytes());
        if let Some((path, _)) = files.iter().find(edited) {
            return Err(Error::conflict(
                format!("{} exists and differs", path.display()),
                "choose another folder",
            ));
        }
        std::fs::create_dir_all(&folder).map_err(|source| Error::Write { path: folder, source })?;
        for (path, text) in files {
            Destination::open(Some(&path), &[])?.write(|out| out.write_all(text.as_bytes()))?;
            tell(&format!("wrote {}", path.display()));
        }
        Ok(Status::Done)
    }
}
