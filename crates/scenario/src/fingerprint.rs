//! Digests that are the same on every platform, to tell whether content has changed.

use std::io::Write;

/// The 128-bit FNV-1a hash, which guards against accidents but not against forgery.
struct Fnv(u128);

impl Write for Fnv {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        const PRIME: u128 = (1 << 88) + 0x13b;
        self.0 = bytes.iter().fold(self.0, |hash, &byte| (hash ^ u128::from(byte)).wrapping_mul(PRIME));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// A digest of a value's JSON form, in 32 hexadecimal digits.
///
/// # Panics
/// If the value has no JSON form, as when a map's keys are not text.
pub fn fingerprint(value: &impl serde::Serialize) -> String {
    let mut hash = Fnv(0x6c62_272e_07bb_0142_62b8_2175_6295_c58d);
    serde_json::to_writer(&mut hash, value).expect("the value has a JSON form");
    format!("{:032x}", hash.0)
}
