//! Compiling a formula, or a root of a polynomial, into an Eisman net.

use crate::output::rounded;
use crate::{Cell, Error, Render};
use spikewalk_synthesis::compile::{self, Compiled, Reading};
use std::io::{self, Write};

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
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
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

/// The table is a summary, and the one row is the value.
impl Render for Compiled {
    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        let at = if self.variables.is_empty() { "" } else { " at the default parameters" };
        writeln!(out, "result: {} {}{at}", self.quantity.name(), rounded(self.value, 10))?;
        writeln!(out, "neurons: {}, axons: {}, rank: {}", self.neurons, self.axons, self.rank)?;
        writeln!(out, "settling time, in memories: {}", rounded(self.settling_time, 2))
    }

    fn header(&self) -> Vec<String> {
        ["name", "quantity", "theory"].map(String::from).into()
    }

    fn rows(&self) -> impl Iterator<Item = impl IntoIterator<Item = Cell<'_>>> {
        [[Cell::Text(compile::RESULT), Cell::Text(self.quantity.name()), Some(self.value).into()]].into_iter()
    }
}
