//! Digests that are the same on every platform. They guard against accidents, not against forgery.

use std::io::{self, BufWriter, Write};
use twox_hash::XxHash3_128;

struct Sink(XxHash3_128);

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A digest of some bytes, in 32 hexadecimal digits.
pub fn digest(bytes: &[u8]) -> String {
    format!("{:032x}", XxHash3_128::oneshot(bytes))
}

/// The [`digest`] of a value's JSON form, which is never held in memory.
///
/// # Panics
/// If the value has no JSON form, as when a map's keys are not text.
pub fn fingerprint(value: &impl serde::Serialize) -> String {
    let mut sink = Sink(XxHash3_128::new());
    serde_json::to_writer(BufWriter::new(&mut sink), value).expect("the value has a JSON form");
    format!("{:032x}", sink.0.finish_128())
}
