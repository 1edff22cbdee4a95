//! Compiling a formula, or a root of a polynomial, into an Eisman net.

use crate::{Error, RefusalKind, Remedy};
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
    /// With 2.17: build the paper's own net for the polynomial, in which a root may be unstable
    #[cfg_attr(feature = "cli", arg(long, value_name = "2.17"))]
    pub theorem: Option<f64>,
}

/// Builds an Eisman net whose last neuron, `result`, settles on the value asked for.
///
/// # Errors
/// The options conflict, the text is wrong, or no net can compute it.
pub fn compile(options: &CompileOptions) -> Result<Compiled, Error> {
    let reading = if options.frequency { Reading::Frequency } else { Reading::Ratio };
    let compiled = match options {
        CompileOptions { formula: Some(formula), root: None, near: None, theorem: None, .. } => {
            compile::formula(formula, reading)
        }
        CompileOptions { formula: None, root: Some(root), frequency: false, near, theorem } => {
            match theorem {
                None => compile::root(root, *near),
                Some(2.17) => compile::theorem_2_17(root, *near),
                Some(other) => {
                    let cause = format!("there is no construction for Theorem {other:?}");
                    return Err(Error::bad_setting(cause, Remedy::assign("theorem", 2.17)));
                }
            }
        }
        CompileOptions { formula: None, root: None, .. } => {
            let remedy = Remedy::adjust("give a formula, or a polynomial with", "root");
            return Err(Error::bad_setting("there is nothing to compile", remedy));
        }
        CompileOptions { formula: None, .. } => {
            let remedy = Remedy::adjust("leave out", "frequency");
            return Err(Error::bad_setting("a polynomial's root is always a ratio", remedy));
        }
        CompileOptions { root, near, .. } => {
            let option = root.as_ref().map(|_| "root").or(near.map(|_| "near")).unwrap_or("theorem");
            let remedy = Remedy::adjust("leave out either the formula or", option);
            return Err(Error::bad_setting(
                "a formula takes none of the options for a polynomial's root",
                remedy,
            ));
        }
    };
    compiled.map_err(|error| Error::refused(RefusalKind::Unsupported, &error, error.remedy()))
}
