//! The first record of a progress file, which says which sweep the file belongs to.
//!
//! It is a JSON object. Its keys and the form of its values are a stored format, and must not change. A
//! setting that is added later needs no care: a record that lacks a setting stands for its default.

use crate::scenario::fingerprint;
use crate::sweep::Sweep;
use crate::{FrontEnd, Settings, VERSION};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

/// All that makes two sweeps the same, and the version that began the file.
#[derive(Serialize, Deserialize)]
pub(super) struct Identity {
    #[serde(rename = "version of spikewalk")]
    pub(super) version: String,
    /// An option is stored under its flag, and anything else under the words that a message calls it.
    #[serde(flatten)]
    parts: Map<String, Value>,
}

fn by_flag(settings: &Settings) -> Map<String, Value> {
    let settings = json!(settings);
    let entries = settings.as_object().into_iter().flatten();
    entries.map(|(field, value)| (format!("--{}", field.replace('_', "-")), value.clone())).collect()
}

impl Identity {
    pub(super) fn of(sweep: &Sweep) -> Self {
        let overrides: BTreeMap<_, _> = sweep.plan.overrides.iter().cloned().collect();
        let parts = [
            ("scenario or table", json!(sweep.scenario.fingerprint())),
            ("--mode", json!(sweep.plan.mode)),
            ("--set", json!(overrides)),
            ("set of points", json!(fingerprint(&sweep.space))),
            ("--expect", json!(sweep.plan.expectation.as_ref().map(fingerprint))),
            ("--shard", json!(sweep.shard)),
        ];
        let parts = parts.into_iter().map(|(key, value)| (key.to_owned(), value));
        Self { version: VERSION.into(), parts: parts.chain(by_flag(&sweep.plan.settings)).collect() }
    }

    pub(super) fn seed(&self) -> Option<u64> {
        self.parts.get("--seed")?.as_u64()
    }

    /// The name of the first part in which the two differ. The version does not count.
    pub(super) fn difference(&self, other: &Self, front_end: FrontEnd) -> Option<String> {
        let defaults = by_flag(&Settings::default());
        let value = |identity: &Self, key: &str| {
            identity.parts.get(key).or(defaults.get(key)).cloned().unwrap_or_default()
        };
        let mut keys = self.parts.keys().chain(other.parts.keys());
        let key = keys.find(|key| value(self, key) != value(other, key))?;
        Some(key.strip_prefix("--").map_or(key.clone(), |flag| front_end.option(&flag.replace('-', "_"))))
    }
}
