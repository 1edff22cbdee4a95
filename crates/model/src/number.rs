//! Numbers as files and messages spell them.

use std::fmt;

/// Displays a number with the fewest digits that read back as the same number, and with an exponent where
/// it is very large or very small. Rust's own `{}` would print `1e300` as 301 digits.
///
/// ```
/// use spikewalk_model::Shortest;
///
/// assert_eq!([3.0, 0.25, -1e300].map(|number| Shortest(number).to_string()), ["3", "0.25", "-1e300"]);
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Shortest(pub f64);

impl fmt::Display for Shortest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(number) = *self;
        // A negative zero keeps its `.0`, since TOML would read `-0` as the integer 0.
        let is_negative_zero = number == 0.0 && number.is_sign_negative();
        if number.fract() == 0.0 && number.abs() < 9e15 && !is_negative_zero {
            write!(f, "{number}")
        } else {
            write!(f, "{number:?}")
        }
    }
}
