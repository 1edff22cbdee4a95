//! What `[wiring]` says about the columns of an edge list. It is needed before that list can be read.

use super::content::Document;
use crate::{error::Error, remedy::Remedy};

impl Document {
    /// The value of a key of `[wiring]` that is `true` or `false`, if it is given.
    pub(crate) fn wiring_switch(&self, key: &str) -> Option<bool> {
        self.table("wiring").column(key)?.text(0)?.to_lowercase().parse().ok()
    }

    /// The column of `edges` that `[wiring]` names under `key`.
    pub(crate) fn edge_column(&self, key: &str) -> Option<&str> {
        self.table("wiring").column(key)?.text(0)
    }

    /// The columns of `edges` that hold the sources and the targets.
    pub(crate) fn edge_ends(&self) -> [&str; 2] {
        let [from, to] =
            if self.wiring_switch("header") == Some(false) { ["1", "2"] } else { ["from", "to"] };
        [self.edge_column("from").unwrap_or(from), self.edge_column("to").unwrap_or(to)]
    }

    /// The columns of `edges` that hold names and labels.
    pub(crate) fn edge_labels(&self) -> Vec<&str> {
        let named = self.edge_ends().into_iter().chain(self.edge_column("sign"));
        named.chain(self.table("wiring.keep").header()).collect()
    }

    /// The columns of `edges` that `[wiring]` does not name.
    pub(crate) fn unused_edge_columns(&self) -> impl Iterator<Item = &str> {
        let used: Vec<_> = self.edge_labels().into_iter().chain(self.edge_column("weight")).collect();
        self.table("edges").header().filter(move |name| !used.contains(name))
    }
}

/// Rewords the advice to set the option `header`, which for an edge list is a key of the scenario.
pub(crate) fn with_wiring_remedy(error: Error) -> Error {
    if !matches!(error.remedy(), Remedy::Adjust { option: "header", .. }) {
        return error;
    }
    let remedy = "if the list has no header, put `header = false` under `[wiring]` and refer to its columns by \
                  number, from 1; if it has one, put `header = true`";
    error.with_remedy(remedy.into())
}
