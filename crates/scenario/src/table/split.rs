//! Splits the text of a CSV file into rows and cells.
//!
//! A cell that starts with a double quote is read by `csv_core`. Any other cell ends at the next delimiter
//! or line break, and is used where it stands, without a copy. The `csv` crate's own
//! reader is not used because it cannot skip the spaces before a quote, as in `a, "b, c"`.

use csv_core::{ReadFieldResult, ReaderBuilder, Terminator};
use std::{borrow::Cow, ops::Range};

/// The delimiter that stands for any run of spaces.
pub(super) const SPACES: u8 = b' ';

/// Where a row starts.
#[derive(Debug, Clone, Copy)]
pub(super) struct Position {
    /// The offset in the text.
    pub(super) byte: usize,
    /// The line of the file, counting from 1.
    pub(super) line: usize,
}

/// A quoted cell that does not end as it should.
#[derive(Debug)]
pub(super) struct OpenQuote {
    pub(super) row: Position,
    /// The cell's index in its row.
    pub(super) field: usize,
    /// Whether the text ended inside the quotes, so that more text may yet close them.
    pub(super) may_continue: bool,
}

/// Reads the rows of a text that ends with a line break.
pub(super) struct Splitter<'a> {
    text: &'a str,
    delimiter: u8,
    /// Where the next cell starts.
    next: Position,
    /// The parser of quoted cells with its output buffer, made when the first such cell is met.
    quoted: Option<Box<(csv_core::Reader, Vec<u8>)>>,
}

impl<'a> Splitter<'a> {
    /// For a text that starts at line `line` of its file.
    pub(super) fn new(text: &'a str, delimiter: u8, line: usize) -> Self {
        debug_assert!(text.is_empty() || text.ends_with('\n'));
        Self { text, delimiter, next: Position { byte: 0, line }, quoted: None }
    }

    /// Where the next row starts.
    pub(super) fn position(&self) -> Position {
        self.next
    }

    /// Replaces `cells` by those of the next row, and returns where that starts; `None` at the end.
    #[inline]
    pub(super) fn next_row(&mut self, cells: &mut Vec<Cow<'a, str>>) -> Result<Option<Position>, OpenQuote> {
        let row = self.next;
        if row.byte == self.text.len() {
            return Ok(None);
        }
        cells.clear();
        loop {
            // Nearly every cell starts with a letter or a digit, and then needs none of the other cases.
            if matches!(self.text.as_bytes()[self.next.byte], b'#'..=b'z') {
                cells.push(Cow::Borrowed(self.cell_until(self.delimiter)));
            } else {
                let open = |may_continue| OpenQuote { row, field: cells.len(), may_continue };
                cells.extend(self.any_cell().map_err(open)?);
            }
            if self.text.as_bytes()[self.next.byte - 1] == b'\n' {
                self.next.line += 1;
                return Ok(Some(row));
            }
        }
    }

    /// Reads a cell, and the delimiter or line break after it. Where spaces are the delimiter, those at the
    /// end of a line give `None`. The error is [`OpenQuote::may_continue`].
    fn any_cell(&mut self) -> Result<Option<Cow<'a, str>>, bool> {
        self.skip_padding();
        let cell = match self.text.as_bytes()[self.next.byte] {
            b'"' => return self.quoted_cell().map(Some),
            // networkx ends each edge with a Python dict, such as `{'weight': 2}`, that holds spaces.
            b'{' if self.delimiter == SPACES => self.cell_until(b'\n'),
            _ => self.cell_until(self.delimiter),
        };
        Ok((self.delimiter != SPACES || !cell.is_empty()).then_some(Cow::Borrowed(cell)))
    }

    /// Reads a cell without quotes, and the `delimiter` or line break after it.
    #[inline(always)]
    fn cell_until(&mut self, delimiter: u8) -> &'a str {
        let (start, bytes) = (self.next.byte, self.text.as_bytes());
        // Cells are so short that this loop beats a call of `memchr`.
        let length = bytes[start..].iter().position(|&byte| byte == delimiter || byte == b'\n');
        let end = start + length.expect("a line break ends the text");
        self.next.byte = end + 1;
        trim(&self.text[start..end])
    }

    fn skip_padding(&mut self) {
        while let byte @ (b' ' | b'\t') = self.text.as_bytes()[self.next.byte]
            && (byte == b' ' || self.delimiter != b'\t')
        {
            self.next.byte += 1;
        }
    }

    /// Reads a cell that starts with a quote, and the delimiter or line break after it. The error is
    /// [`OpenQuote::may_continue`].
    fn quoted_cell(&mut self) -> Result<Cow<'a, str>, bool> {
        let rest = &self.text[self.next.byte..];
        let (parser, buffer) = &mut **self.quoted.get_or_insert_with(|| {
            let parser =
                ReaderBuilder::new().delimiter(self.delimiter).terminator(Terminator::Any(b'\n')).build();
            Box::new((parser, vec![0; rest.len()]))
        });
        let (ReadFieldResult::Field { .. }, read, length) = parser.read_field(rest.as_bytes(), buffer) else {
            return Err(true);
        };
        let (written, cell) = (&rest[..read - 1], &buffer[..length]);
        self.next.byte += read;
        if cell.contains(&b'\n') {
            // A quote that was opened by mistake ends at the next one, which is seldom at the end of a cell.
            let quotes = |text: &[u8]| memchr::memchr_iter(b'"', text).count();
            if !written.trim_end().ends_with('"') || quotes(written.as_bytes()) != 2 + 2 * quotes(cell) {
                return Err(false);
            }
            self.next.line += memchr::memchr_iter(b'\n', cell).count();
        }
        // Unless it holds doubled quotes, the cell stands in the text as it is and needs no copy.
        let cell = cell.trim_ascii_end();
        Ok(match written.get(1..=cell.len()).filter(|inside| inside.as_bytes() == cell) {
            Some(inside) => Cow::Borrowed(trim(inside)),
            None => Cow::Owned(trim(&String::from_utf8_lossy(cell)).to_owned()),
        })
    }
}

/// The bytes of one line that hold the cell of this index, if the line has so many.
pub(super) fn span_of(line: &str, delimiter: u8, field: usize) -> Option<Range<usize>> {
    let text = format!("{line}\n");
    let mut splitter = Splitter::new(&text, delimiter, 1);
    let mut spans = std::iter::from_fn(|| {
        if splitter.next.byte == text.len() {
            return None;
        }
        splitter.skip_padding();
        let start = splitter.next.byte;
        if splitter.any_cell().is_err() {
            splitter.next.byte = text.len();
        }
        Some(start..splitter.next.byte - 1)
    });
    spans.nth(field)
}

/// A cell without the space around it.
#[inline(always)]
pub(super) fn trim(cell: &str) -> &str {
    if let [first, .., last] | [first @ last] = cell.as_bytes()
        && first.is_ascii_graphic()
        && last.is_ascii_graphic()
    {
        return cell;
    }
    trim_unicode(cell)
}

/// Also drops the quotes that a no-break space or an invisible character hid from the splitter.
fn trim_unicode(cell: &str) -> &str {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn cells_are_those_of_the_csv_crate(text in "((\"[aé,\n]{0,3}(\"\")?\"|[aé][aé\"]{0,2}|)[,\n]){0,12}a\n") {
            let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
            let theirs = reader.records().map(|row| row.unwrap().iter().map(|cell| trim(cell).to_owned()).collect());
            let (mut splitter, mut cells, mut ours) = (Splitter::new(&text, b',', 1), Vec::new(), Vec::new());
            while let Some(row) = splitter.next_row(&mut cells).unwrap() {
                prop_assert_eq!(row.line, 1 + text[..row.byte].matches('\n').count());
                if !text[row.byte..].starts_with('\n') {
                    ours.push(cells.iter().map(ToString::to_string).collect::<Vec<_>>());
                }
            }
            prop_assert_eq!(ours, theirs.collect::<Vec<Vec<String>>>());
        }
    }
}
