//! Cells that people and spreadsheets put where a number should stand, each with its own explanation.

use super::number::is_number;
use crate::error::{Error, quote};

/// What spreadsheets write in a cell whose formula has failed.
const SPREADSHEET_ERRORS: [&str; 10] =
    ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!", "#ERROR!"];
/// Marks for a value that is not known, in lower case.
const MISSING: [&str; 10] = ["na", "n/a", "n.a.", "null", "none", "-", "--", "–", "—", "?"];

/// The error for a cell in which a spreadsheet reports that its formula has failed; `None` for any other.
pub(crate) fn spreadsheet_error(text: &str) -> Option<Error> {
    SPREADSHEET_ERRORS.contains(&text).then(|| {
        let cause = format!("{} is a spreadsheet's error, not a value", quote(text));
        Error::new(cause, "mend the formula of that cell, and save the table again")
    })
}

/// Says why a cell that could not be read as a number or a formula is none, if the reason is a common one.
/// A parser's own message would speak of operators or unknown parameters.
pub(crate) fn explain_non_number(text: &str) -> Option<Error> {
    let (what, remedy) = if MISSING.contains(&text.to_lowercase().as_str()) {
        ("marks a missing value", "write a number, or leave the cell empty if its column has a default")
    } else if text.contains(|c| matches!(c, '０'..='９')) {
        ("has full-width digits", "type it with the ordinary digits 0 to 9")
    } else if text.strip_suffix(['-', '−']).is_some_and(is_number) {
        ("has its minus sign at the end", "put the sign first")
    } else {
        return spreadsheet_error(text);
    };
    Some(Error::new(format!("{} is not a number: it {what}", quote(text)), remedy))
}
