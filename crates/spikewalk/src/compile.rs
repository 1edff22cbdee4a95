//! Compiling a formula, or a root of a polynomial, into an Eisman net.

use crate::Error;
use spikewalk_synthesis::compile::{self, Compiled, Reading};

/// What to compile: either a formula or a root.
#[derive(Debug, Clone, Default, serde::Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct CompileOptions {
    /// Variables and rational numbers under + * / ^ and sqrt; constants may be subtracted too
    #[arg(required_unless_present = "root")]
    pub formula: Option<String>,
    /// Read the variables and the result as frequencies, not as ratios
    #[arg(long)]
    pub frequency: bool,
    /// In place of a formula: settle on a positive root of this polynomial
    #[arg(long, value_name = "POLYNOMIAL", allow_hyphen_values = true)]
    pub root: Option<String>,
    /// Choose the root nearest to this number
    #[arg(long, value_name = "X")]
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
            let forms = "give either a formula, with --frequency if wanted, or --root with --near";
            return Err(Error::refused(forms));
        }
    };
    compiled.map_err(Error::refused)
}
