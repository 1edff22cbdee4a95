//! Applies a remedy to the settings of a run, so that a program can try again.

use crate::{
    remedy::{Amount, Remedy},
    settings::Settings,
};

impl Remedy {
    /// The settings with this remedy applied; `None` if it needs a decision from the user.
    pub fn apply(&self, settings: &Settings) -> Option<Settings> {
        match *self {
            Self::Set { setting, value } => Some(setting.set(settings, Some(value))),
            Self::Automate { setting } => Some(setting.set(settings, None)),
            Self::AnyOf { ref remedies } => remedies.iter().find_map(|remedy| remedy.apply(settings)),
            Self::Adjust { .. } | Self::Assign { .. } | Self::Simulate | Self::Other { .. } => None,
        }
    }
}

impl Amount {
    /// A copy of `settings` in which this setting has `value`.
    fn set(self, settings: &Settings, value: Option<f64>) -> Settings {
        let mut changed = settings.clone();
        match self {
            Self::Time => changed.time = value,
            Self::Warmup => changed.warmup = value,
            Self::Budget => changed.budget = value,
            Self::Replicas => changed.replicas = value.map(|count| count as usize),
        }
        changed
    }
}
