//! Numbers as spreadsheets write them.
//!
//! `1,250` and `1.250` may each mean 1250 or 1.25. They are read as 1.25, and the table is refused afterwards
//! unless the rest of the file shows that their mark is the decimal one.

use crate::error::{Error, quote};
use spikewalk_model::formula::Formula;

/// What may stand between the thousands of a number.
const SEPARATORS: [char; 8] = [',', '.', ' ', '\u{a0}', '\u{2009}', '\u{202f}', '\'', '’'];

/// A row, and a field's index in it.
type At = (usize, usize);

/// What a file has shown of one decimal mark.
#[derive(Debug, Clone, Copy, Default)]
struct Mark {
    /// It stood where no thousands separator could, as in `0,125` or `2,5`.
    certain: bool,
    /// Its first use that could be either, as in `1,250`.
    doubtful: Option<At>,
}

impl Mark {
    /// Records how the number `text` uses this mark, which is the byte `mark`.
    #[inline]
    fn note(&mut self, text: &str, mark: u8, at: At) {
        let digits = |bytes: &[u8]| bytes.iter().all(u8::is_ascii_digit);
        match text.trim_start_matches(['+', '-']).as_bytes() {
            [b'1'..=b'9', whole @ .., found, a, b, c]
                if *found == mark && whole.len() < 3 && digits(&[*a, *b, *c]) =>
            {
                self.doubtful.get_or_insert(at);
            }
            bytes => self.certain = self.certain || bytes.contains(&mark),
        }
    }

    fn merge(&mut self, later: Self, first_row: usize) {
        self.certain |= later.certain;
        self.doubtful = self.doubtful.or(later.doubtful.map(|(row, field)| (first_row + row, field)));
    }
}

/// The decimal marks that a file has used.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Marks {
    point: Mark,
    comma: Mark,
}

impl Marks {
    /// The finite number that `text` spells, if any. Words such as `inf` and `nan` are not numbers.
    #[inline]
    pub(super) fn read(&mut self, text: &str, at: At) -> Option<f64> {
        if let [digit @ b'0'..=b'9'] = text.as_bytes() {
            return Some(f64::from(digit - b'0'));
        }
        let Ok(number) = text.parse::<f64>() else { return self.read_formatted(text, at) };
        self.point.note(text, b'.', at);
        number.is_finite().then_some(number)
    }

    /// Reads a decimal comma, thousands separators, a typeset minus sign and a percent sign.
    #[cold]
    fn read_formatted(&mut self, text: &str, at: At) -> Option<f64> {
        let (digits, exponent) =
            text.strip_suffix('%').map_or((text, ""), |digits| (digits.trim_end(), "e-2"));
        let digits = digits.replace('−', "-");
        let separator = separator(&digits);
        let digits = digits.replace(separator.as_slice(), "");
        let number = (digits.replace(',', ".") + exponent).parse::<f64>().ok().filter(|n| n.is_finite())?;
        self.point.certain |= separator == Some(',');
        self.comma.certain |= separator == Some('.');
        self.point.note(&digits, b'.', at);
        self.comma.note(&digits, b',', at);
        Some(number)
    }

    /// Adds what the rows from `first_row` on have shown.
    pub(super) fn merge(&mut self, later: Self, first_row: usize) {
        self.point.merge(later.point, first_row);
        self.comma.merge(later.comma, first_row);
    }

    /// A number whose mark the rest of the file does not show to be decimal. Semicolons between the
    /// fields speak for decimal commas.
    pub(super) fn ambiguity(&self, delimiter: u8) -> Option<At> {
        let Self { point, comma } = self;
        let decimal_comma = !point.certain && (comma.certain || delimiter == b';');
        let commas = decimal_comma || comma.certain || comma.doubtful.is_some();
        comma.doubtful.filter(|_| !decimal_comma).or(point.doubtful.filter(|_| commas))
    }
}

/// Whether a cell spells a number, with either decimal mark.
pub(super) fn is_number(text: &str) -> bool {
    Marks::default().read(text, (0, 0)).is_some()
}

/// The value of a formula that has no variables.
pub(crate) fn constant(text: &str) -> Option<f64> {
    let formula: Formula = text.parse().ok()?;
    Some(formula.evaluate(&|_| f64::NAN)).filter(|value| value.is_finite())
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The thousands separator of a number in which it cannot be a decimal mark: `1,250.5`, `1.250.000`, `1 250`.
fn separator(text: &str) -> Option<char> {
    let separator = text.chars().find(|c| SEPARATORS.contains(c))?;
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let whole = unsigned.split(|c| c != separator && matches!(c, '.' | ',')).next()?;
    let (first, rest) = whole.split_once(separator)?;
    let is_grouped = is_digits(first)
        && first.len() <= 3
        && !first.starts_with('0')
        && rest.split(separator).all(|group| group.len() == 3 && is_digits(group))
        && !unsigned[whole.len()..].contains(separator);
    let could_be_decimal = matches!(separator, '.' | ',') && whole == unsigned && rest.len() == 3;
    (is_grouped && !could_be_decimal).then_some(separator)
}

/// Refuses a cell that reads as a formula, but by which a spreadsheet means something else.
pub(super) fn check_formula(text: &str) -> Result<(), Error> {
    let parts = |sign| if text.split(sign).all(is_digits) { text.split(sign).count() } else { 0 };
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let (look, remedy) = if parts('-') >= 2 || parts('/') >= 3 {
        ("a date or a range", "write one number or, if it is a formula, put spaces around its operators")
    } else if bracketed.is_some_and(|inner| inner.trim().parse::<f64>().is_ok_and(|number| number > 0.0)) {
        ("an accountant's negative number", "drop the brackets, and write a minus sign if it is negative")
    } else {
        return Ok(());
    };
    Err(Error::new(format!("{} looks like {look}", quote(text)), remedy))
}
