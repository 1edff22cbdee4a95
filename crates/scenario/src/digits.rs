//! Numbers cut to the digits that are worth writing.

/// A number to so many significant digits, of which there must be at least one.
pub fn round(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}
