//! The vector instructions that the engines use, which are chosen when the program runs.
//!
//! Code under `dispatch!(*INSTRUCTIONS, …)` is compiled once for each set. It must give the same bytes on each, so
//! it may only do whole-number arithmetic, or floating-point arithmetic whose order the width does not change.

use fearless_simd::Level;
use std::sync::LazyLock;

/// The best vector instructions of this processor, or the lesser ones that `SPIKEWALK_VECTORS` names.
pub(crate) static INSTRUCTIONS: LazyLock<Level> = LazyLock::new(|| {
    let named = std::env::var("SPIKEWALK_VECTORS").ok();
    let found = instruction_sets().into_iter().find(|(name, _)| named.as_deref() == Some(name));
    found.map_or_else(Level::new, |(_, level)| level)
});

/// The lesser instruction sets that this processor can be held to, by name.
pub(crate) fn instruction_sets() -> Vec<(&'static str, Level)> {
    #[cfg(target_arch = "x86_64")]
    let extended = {
        let best = Level::new();
        [("sse4.2", best.as_sse4_2().map(Level::Sse4_2)), ("avx2", best.as_avx2().map(Level::Avx2))]
    };
    #[cfg(not(target_arch = "x86_64"))]
    let extended = [];
    let sets = [("baseline", Some(Level::baseline()))].into_iter().chain(extended);
    sets.filter_map(|(name, level)| Some((name, level?))).collect()
}
