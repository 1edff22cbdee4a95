//! Numbers cut to the digits that are worth writing.

/// A number to so many significant digits, of which there must be at least one.
pub fn round(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// A number to so many significant digits, in the shorter of the usual forms.
pub fn rounded(value: f64, digits: usize) -> String {
    let value = round(value, digits);
    if value == 0.0 || (1e-4..1e6).contains(&value.abs()) { format!("{value}") } else { format!("{value:e}") }
}

#[test]
fn rounding_keeps_significant_digits() {
    let shown = [0.0, 0.43094548, -1234.5, 2.04e9, 9.96e-7].map(|value| rounded(value, 2));
    assert_eq!(shown, ["0", "0.43", "-1200", "2e9", "1e-6"]);
}
