//! Compiling a formula, or a root of a polynomial, into an Eisman net.

use crate::{Error, RefusalKind};
use spikewalk_synthesis::compile::{self, Compiled, Reading};

/// What to compile: either a formula or a root.
#[derive(Debug, Clone, Default, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct CompileOptions {
    /// Variables and rational numbers under + * / ^ and sqrt; constants may be subtracted too
    #[cfg_attr(feature = "cli", arg(required_unless_present = "root"))]
    pub formula: Option<String>,
    /// Read the variables and the result as frequencies, not as ratios
    #[cfg_attr(feature = "cli", arg(long))]
    pub frequency: bool,
    /// In place of a formula: settle on a positive root of this polynomial
    #[cfg_attr(feature = "cli", arg(long, value_name = "POLYNOMIAL", allow_hyphen_values = true))]
    pub root: Option<String>,
    /// Choose the root nearest to this number
    #[cfg_attr(feature = "cli", arg(long, value_name = "X", allow_negative_numbers = true))]
    pub near: Option<f64>,
}

/// Builds an Eisman net whose last neuron, `result`, settles on the value asked for.
///
/// # Errors
/// The options conflict, the text is wrong, or no net can compute it.
pub fn compile(options: &CompileOptions) -> Result<Compiled, Error> {
    let reading = if options.frequency { Reading::Frequency } else { Reading::Ratio };
    let compiled = match options {
        CompileOptions { formula: Some(formula), root: None, near: None, .. } => {
            compile::formula(formula, reading)
        }
        CompileOptions { formula: None, root: Some(root), frequency: false, near } => {
            compile::root(root, *near)
        }
        _ => {
            let remedy = "give either a formula, read as frequencies if wanted, or a polynomial and the root to be near";
            return Err(Error::bad_setting("these options do not go together", remedy));
        }
    };
    compiled.map_err(|error| Error::refused(RefusalKind::Unsupported, error, None))
}
